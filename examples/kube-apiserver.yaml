# The cluster's API server at https://kube.<tailnet>.ts.net, for callers with a tailnet identity.
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: kube
spec:
  type: kube-apiserver
  kubeAPIServer:
    mode: auth
