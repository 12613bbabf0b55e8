# The default apply cannot take orphans back, so the group says how to hand them over.
- only default-apply
- group ingress --replicas=1
- expect ready proxygroup/ingress
- delete proxygroup/ingress --cascade=orphan
- expect gone proxygroup
- group ingress --replicas=1
- expect problem proxygroup/ingress NameCollision "kubectl label --overwrite -n tailscale"
- expect proxygroup/ingress:
    metadata: {uid: !capture uid}
- label secret/tailscale/ingress-0 controller-uid=$uid
- label secret/tailscale/ingress-0-config controller-uid=$uid
- label configmap/tailscale/ingress-ingress-config controller-uid=$uid
- label serviceaccount/tailscale/ingress controller-uid=$uid
- label role/tailscale/ingress controller-uid=$uid
- label rolebinding/tailscale/ingress controller-uid=$uid
- label poddisruptionbudget/tailscale/ingress controller-uid=$uid
- label statefulset/tailscale/ingress controller-uid=$uid
- expect ready proxygroup/ingress
- expect tailnet:
    keysMinted: 1
