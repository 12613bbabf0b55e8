# No accident and no bad edit costs the address, and what both versions ask for goes on.
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- backend web
- route web
- expect ready gateway/edge httproute/web
- expect tailnet:
    services: {edge: {addrs: !capture address}}
- expect routepart: [{metadata: {name: !capture part, uid: !capture uid}}]
- expect gatewaynotice: [{metadata: {name: !capture notice}}]

- settle
- snapshot
- delete gatewaynotice/$notice
- expect ready httproute/web
- settle
- expect unchanged routepart secret/tailscale/ingress-router
- delete routepart/$part
- expect routepart: [{metadata: {uid: !not $uid}}]
- settle
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: !len 1}}}}

- delete gatewayclass/tailscale
- expect problem gateway/edge InvalidGatewayClass "does not exist"
- stays proxies ingress:
    advertises: [edge]
- stays router ingress:
    edge: {"80": {listeners: {"*": {rules: !len 1}}}}
- gatewayclass tailscale
- expect ready gateway/edge

- gateway edge:
    metadata: {annotations: {tailsyncer.dev/retain: soon}}
- expect problem gateway/edge InvalidGateway retain
- route new --path=/new
- settle
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: !contains [{match: {path: /}, backends: [{host: !not null}]}]}}}}
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: !lacks [{match: {path: /new}, backends: [{host: !not null}]}]}}}}
- delete service/web
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: !lacks [{backends: [{host: !not null}]}]}}}}
- backend web

- gateway edge --host=not_a_name
- expect problem gateway/edge InvalidGateway tailscale.com/hostname
- expect vipservice/edge:
    spec: {phase: Retained}
- gateway edge:
    spec: {addresses: [{value: 100.64.0.1}]}
- expect problem gateway/edge UnsupportedAddress
- gateway edge:
    spec: {addresses: [{type: IPAddress}]}
- expect ready gateway/edge httproute
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{match: {path: /new}}, {backends: [{host: !not null}]}]}}}}

- delete httproute/new --cascade=orphan
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: !len 1}}}}
- expect routepart: !len 1
- stays tailnet:
    services: !only {edge: {addrs: $address}}
