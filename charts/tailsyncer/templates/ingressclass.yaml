{{- if and .Values.ingressClass.create (not .Values.besideStock) }}
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  {{- include "tailsyncer.named" (list . .Values.ingressClass.name) | nindent 2 }}
  # An uninstaller would delete the class while the controllers still run.
  annotations:
    {{- include "tailsyncer.keep" . | nindent 4 }}
spec:
  controller: tailscale.com/ts-ingress
{{- end }}
