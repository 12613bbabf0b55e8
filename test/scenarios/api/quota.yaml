# A Tailscale Service past the plan's quota is refused in the API's words, and asked for less and less often.
- only offline
- tailnet quota 1
- group ingress
- service first
- expect ready service/first
- service second
- expect problem service/second TailscaleAPIRefused "the plan allows no more than 1 services"
- stays ready service/first

# Each of the two syncers tries about once an hour. Every 2 minutes would be 180 tries each.
- wait 6h
- expect tailnet:
    writes: !max 32

# A name that is given up makes room, so the wait is cut short.
- delete service/first
- wait 6m
- expect ready service/second

# A refused name holds up no deletion, and can be tried at once by hand.
- service third
- service fourth
- expect problem service/third TailscaleAPIRefused "kubectl delete vipservice third"
- wait 3h
- delete service/fourth
- expect gone service/fourth
- tailnet quota 0
- delete vipservice/third
- expect ready service/third
