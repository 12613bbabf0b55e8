# Bound to no role. It is the subject of the token that workload identity presents.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
  {{- include "tailsyncer.optional" (dict "annotations" (.Values.serviceAccount).annotations) | indent 2 }}
automountServiceAccountToken: false
