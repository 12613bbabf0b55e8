# The key Secret of the Recorder kube has the name of a state Secret of the group kube-auth. The later one is refused.
- group kube-auth --replicas=1
- expect ready proxygroup/kube-auth
- apply: {kind: Recorder, metadata: {name: kube}, spec: {enableUI: true}}
- expect problem recorder/kube NameCollision "Secret tailscale/kube-auth-0"
- stays ready proxygroup/kube-auth

- delete proxygroup/kube-auth
- expect ready recorder/kube
- group kube-auth --replicas=1
- expect problem proxygroup/kube-auth NameCollision "Secret tailscale/kube-auth-0"
- stays ready recorder/kube
