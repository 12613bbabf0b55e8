# Lets Pods resolve the ts.net names of egress targets and exposed Services.
# Have the cluster's DNS forward ts.net to the address in `kubectl get dnsconfig`.
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata:
  name: ts-dns
spec:
  nameserver:
    replicas: 2
