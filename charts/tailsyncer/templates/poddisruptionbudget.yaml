apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tailsyncer.syncerLabels" . | nindent 6 }}
