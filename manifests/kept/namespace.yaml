apiVersion: v1
kind: Namespace
metadata:
  name: tailsyncer
  labels:
    pod-security.kubernetes.io/enforce: restricted
