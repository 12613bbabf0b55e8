# Credentials of another tailnet do not replace those in use, until an administrator says so.
- tailnet-resource partner
- tailnet-resource other
- group partner --replicas=1:
    spec: {tailnet: partner}
- service db --group=partner
- expect ready service/db
- patch tailnet/partner:
    spec: {loginUrl: $api/tailnets/other, credentials: {secretName: other-oauth}}
- expect problem tailnet/partner CredentialsOfOtherTailnet "a tailnet that has no devices, and the proxies and names are on partner.ts.net"
- restart
- wait drift
- service new --group=partner
- expect ready service/db service/new
- on other
- stays tailnet: {services: null, keysMinted: 0}

# Nor does the loss of the copy let them in.
- delete secret/kube-system/tailsyncer-tailnet-partner
- wait drift
- stays tailnet: {services: null, keysMinted: 0}
- tailnet-resource partner
- expect ready tailnet/partner

# Once nothing is left on the old tailnet, they take over by themselves.
- patch tailnet/partner:
    spec: {loginUrl: $api/tailnets/other, credentials: {secretName: other-oauth}}
- expect problem tailnet/partner CredentialsOfOtherTailnet "kubectl annotate --overwrite tailnet partner tailsyncer.dev/accept-credentials="
- delete service/db service/new proxygroup/partner
- expect ready tailnet/partner
- expect secret/kube-system/tailsyncer-tailnet-partner:
    data: {login_url: $api/tailnets/other}
