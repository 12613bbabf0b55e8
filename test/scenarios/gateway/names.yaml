# A Gateway gets its name and its group as an Ingress does, and competes with Ingresses for it.
- gateway-api
- flags --hostname-suffix=eu --ungrouped=ignore
- group ingress --router --replicas=1
- group other --router --replicas=1:
    metadata: {annotations: {tailsyncer.dev/default: "true"}}
- group plain --replicas=1
- gatewayclass tailscale
- gatewayclass any:
    spec: {parametersRef: null}
- gateway short:
    metadata: {annotations: null}
    spec: {gatewayClassName: any}
- gateway a-very-long-name-that-leaves-no-room-for-the-namespace:
    metadata: {annotations: null}
- expect ready gateway
- expect vipservice:
    - {metadata: {name: !regexp '^default-a-very-long-name-that-leaves-no-room-for-th-[0-9a-f]{8}-eu$$'}, spec: {proxyGroup: ingress}}
    - {metadata: {name: default-short-gateway-eu}, spec: {proxyGroup: other}}

- gateway edge:
    metadata: {annotations: {tailscale.com/proxy-group: plain}}
- expect problem gateway/edge ProxyGroupHasNoRouter
- expect gateway/edge:
    status: {conditions: {Accepted: {status: "True"}, Programmed: {status: "False"}}, addresses: null}
- gateway edge:
    metadata: {annotations: {tailscale.com/tags: tag:edge, tailsyncer.dev/failover: "true"}}
- expect ready gateway/edge
- expect problem gateway/edge UnsupportedAnnotation failover
- expect vipservice/edge:
    spec: {offer: {exclusive: true}}
- expect tailnet:
    services: {edge: {tags: [tag:edge]}}

- backend web
- ingress web
- expect ready ingress/web
- gateway edge --host=web
- expect problem gateway/edge HostnameTaken "Ingress default/web"
- gateway edge --host=renamed
- expect ready gateway/edge
- expect tailnet:
    services: !lacks [edge]
