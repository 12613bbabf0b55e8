# A group on a second tailnet. First store an OAuth client of that tailnet:
#
#   kubectl -n tailsyncer create secret generic partner-oauth \
#     --from-literal=client_id=... --from-literal=client_secret=...
apiVersion: tailscale.com/v1alpha1
kind: Tailnet
metadata:
  name: partner
spec:
  credentials:
    secretName: partner-oauth
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: partner
spec:
  type: ingress
  tailnet: partner
