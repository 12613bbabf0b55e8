# Trouble on one tailnet holds up nothing on another, and takes no name down.
- only offline
- tailnet-resource partner
- group ingress
- group partner:
    spec: {tailnet: partner}
- service away --group=partner
- expect ready service/away

- on partner
- tailnet fail revoked
- service waits --group=partner
- expect problem service/waits TailscaleAPIRefused "kubectl describe tailnet partner"
- service home
- expect ready service/home
- wait drift
- expect problem tailnet/partner InvalidOAuth
- stays ready service/away proxygroup/partner
- expect binder/tailsyncer:
    status: {conditions: {TailscaleAPIReady: null, Ready: {status: True}}}
- tailnet fail odd-404 list_services
- expect problem tailnet/partner InvalidOAuth "the scope services"
- tailnet recover
- expect ready tailnet/partner service/waits

- on
- tailnet fail hang
- service stuck
- expect problem service/stuck TailscaleAPIUnavailable
- service flows --group=partner
- expect ready service/flows
