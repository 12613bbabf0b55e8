# An image that predates the config is warned of, by its tag or by what it reports, and still runs.
- flags --proxy-image=mirror.example.com:5000/tailscale/tailscale:v1.90.6
- group ingress --replicas=1
- group egress --replicas=1
- expect ready proxygroup/ingress proxygroup/egress
- expect events proxygroup/ingress: !contains [{type: Warning, reason: ProxyImageTooOld, message: !contains "older than Tailscale v1.92"}]
- expect proxygroup/egress:
    status: {conditions: {Ready: {message: !lacks older}}}

# This tag is not Tailscale's version.
- apply:
    kind: ProxyClass
    metadata: {name: own}
    spec: {statefulSet: {pod: {tailscaleContainer: {image: "example.com/proxy:v1.2"}}}}
- patch proxygroup/ingress:
    spec: {proxyClass: own}
- expect pod/tailscale/ingress-0:
    spec: {containers: [{image: "example.com/proxy:v1.2"}]}
- expect proxygroup/ingress:
    status: {conditions: {Ready: {status: True, message: !lacks older}}}

- settle
- freeze ingress-0
- patch secret/tailscale/ingress-0:
    stringData: {tailscale_capver: "130"}
- expect proxygroup/ingress:
    status: {conditions: {Ready: {status: True, message: !contains "example.com/proxy:v1.2 is older"}}}
- thaw ingress-0

- group peer-relay --replicas=1
- expect proxygroup/peer-relay:
    status: {conditions: {Ready: {message: !contains "older than Tailscale v1.102"}}}
