# Two peer relays, each behind a public load balancer. The tailnet's policy must
# grant tailscale.com/cap/relay on their tag.
apiVersion: tailscale.com/v1alpha1
kind: PeerRelay
metadata:
  name: relay
spec:
  replicas: 2
