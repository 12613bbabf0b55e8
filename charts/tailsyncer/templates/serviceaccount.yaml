# Bound to no role. It is the subject of the token that workload identity presents.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
automountServiceAccountToken: false
