# Credentials without the scope get a 404 for every call about Tailscale Services.
# Only a name that is known never to have had an address is let go on that answer.
- group ingress
- service old
- service remade
- expect ready service/old service/remade
- tailnet fail odd-404 get_service list_services put_service delete_service

- service new
- expect problem service/new TailscaleAPIRefused "the scope services"
- delete service/new
- expect gone service/new vipservice/new

- delete vipservice/remade
- expect vipservice/remade:
    spec: {inherited: true}
    status: {addresses: null, failure: {reason: TailscaleAPIRefused}}
- delete service/old service/remade
- expect problem service/old TailscaleAPIRefused "cannot be released yet"
- expect problem service/remade TailscaleAPIRefused "cannot be released yet"
- tailnet recover
- wait drift
- expect gone service/old service/remade
- expect tailnet: {services: null}
