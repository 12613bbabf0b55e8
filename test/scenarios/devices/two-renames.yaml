# A device that followed one rename and missed the next is still deleted.
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true, hostname: first}}
- tailnet add-device second tag:other
- expect ready connector/exit
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true, hostname: second}}
- expect tailnet:
    devices: {second-1: {}}
- hold pods
- delete pod --namespace=tailscale
- settle
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true, hostname: sec}}
- settle
- delete connector/exit
- expect tailnet:
    devices: !only {second: {}}
