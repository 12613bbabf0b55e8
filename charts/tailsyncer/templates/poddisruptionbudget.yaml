apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
spec:
  {{- include "tailsyncer.budget" (include "tailsyncer.syncerLabels" .) | nindent 2 }}
