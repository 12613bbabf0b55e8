# Each replica is a device, and takes its device with it. None means no Pod.
- apply:
    kind: Connector
    metadata: {name: exit.eu}
    spec: {exitNode: true, replicas: 2, hostnamePrefix: exit}
- expect ready connector/exit.eu
- expect connector/exit.eu:
    status:
      hostname: exit-0.example.ts.net
      devices: [{hostname: exit-0.example.ts.net}, {hostname: exit-1.example.ts.net}]
- expect poddisruptionbudget --namespace=tailscale: !len 1

- patch connector/exit.eu:
    spec: {replicas: 1}
- expect tailnet:
    devices: !only {exit-0: {}}
- patch connector/exit.eu:
    spec: {replicas: 0}
- expect gone pod secret --namespace=tailscale
- expect tailnet:
    devices: null

# With no prefix they ask for one name, and are deleted all the same.
- patch connector/exit.eu:
    spec: {replicas: 2, hostnamePrefix: null}
- expect connector/exit.eu:
    status: {devices: !len 2}
- tailnet fail down
- delete connector/exit.eu --cascade=foreground
- expect problem connector/exit.eu TailscaleAPIUnavailable
- tailnet recover
- expect nothing left
