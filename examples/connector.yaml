# Two subnet routers for the cluster's Service range. Approve the route in the
# admin console, or with autoApprovers.
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata:
  name: cluster
spec:
  replicas: 2
  hostnamePrefix: cluster-router
  subnetRouter:
    advertiseRoutes: [10.96.0.0/12]
