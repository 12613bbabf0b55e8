# A restored Gateway has the same addresses, although its class and its routes come last.
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- gateway apps:
    metadata: {annotations: {tailscale.com/hostname: null, tailsyncer.dev/service-per-hostname: "true"}}
- backend web
- route web
- route wiki --gateway=apps:
    spec: {hostnames: [wiki.example.com]}
- expect ready gateway httproute vipservice/edge vipservice/wiki
- expect tailnet:
    services: {edge: {addrs: !capture edge}, wiki: {addrs: !capture wiki}}

- backup
- lose cluster
- restore secret configmap binder ingressclass vipservice proxygroup gateway
- start
- expect problem gateway/edge InvalidGatewayClass
- restore gatewayclass
- expect ready gateway
- stays tailnet:
    services: !only {edge: {addrs: $edge}, wiki: {addrs: $wiki}}
- restore
- expect ready gateway httproute vipservice/edge vipservice/wiki
- expect service/web:
    spec: {clusterIP: !capture web}
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{backends: [{host: $web}]}]}}}}
    wiki: {"80": {listeners: {wiki.example.com: {rules: !len 1}}}}
- stays tailnet:
    services: !only {edge: {addrs: $edge}, wiki: {addrs: $wiki}}
- reconfigure --lost-clusters=$us
