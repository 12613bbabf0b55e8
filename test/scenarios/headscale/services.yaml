# A server without Tailscale Services gives each name one reason, stops nothing else, and holds up no deletion.
- only offline
- tailnet headscale
- group ingress
- group api --type=kube-apiserver:
    spec: {kubeAPIServer: {mode: noauth}}
- backend web
- ingress web
- service db
- service cache
- expect problem ingress/web TailscaleServicesNotOffered "can have a dedicated proxy"
- expect problem service/db TailscaleServicesNotOffered
- expect problem proxygroup/api TailscaleServicesNotOffered
- stays ingress/web:
    metadata: {annotations: {tailsyncer.dev/status: !lacks HTTPSNotEnabled}}
- stays binder/tailsyncer:
    status: {conditions: {TailscaleAPIReady: null, Ready: {status: True}}}

- service own --group=none
- expect ready service/own
- delete ingress/web service/db service/cache proxygroup/api
- expect gone ingress/web service/db service/cache proxygroup/api vipservice

# Following the advice gets a name served.
- service late
- expect problem service/late TailscaleServicesNotOffered
- annotate service/late tailscale.com/proxy-group-
- expect ready service/late
- expect gone vipservice
- expect tailnet:
    devices: {late: {}}
