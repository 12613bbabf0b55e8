# An unused key lasts an hour, and is renewed for as long as its Pod cannot start.
- only offline

- hold pods
- group ingress --replicas=1
- wait 59m
- expect tailnet:
    keysMinted: 1
- wait 2m
- expect tailnet:
    keysMinted: 2
    liveKeys: 1
- release pods
- expect ready proxygroup/ingress
- expect tailnet:
    keysMinted: 2
