# Every kind that has a spec.tailnet joins it, and holds it until its devices are deleted.
- only offline
- tailnet-resource partner
- apply:
    - {kind: Connector, metadata: {name: exit}, spec: {tailnet: partner, exitNode: true}}
    - {kind: PeerRelay, metadata: {name: relay}, spec: {tailnet: partner}}
    - {kind: Recorder, metadata: {name: audit}, spec: {tailnet: partner, enableUI: true}}
- on partner
- expect tailnet:
    devices: !len 3
- delete tailnet/partner
- expect problem tailnet/partner TailnetInUse "Connector exit, PeerRelay relay, Recorder audit"
- on
- expect tailnet:
    keysMinted: 0
