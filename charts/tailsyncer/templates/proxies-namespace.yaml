{{- if eq .Values.proxies.namespace .Release.Namespace }}
  {{- fail (printf "proxies.namespace is %q, the namespace of the release. Proxies can read every Secret in theirs, so install the chart in another, such as tailsyncer" .Release.Namespace) }}
{{- end }}
{{- /* Helm refuses to install over a namespace that someone else made. */}}
{{- $existing := lookup "v1" "Namespace" "" .Values.proxies.namespace }}
{{- $foreign := and $existing (ne (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) .Release.Name) }}
{{- if and .Values.proxies.createNamespace (not .Values.besideStock) (not $foreign) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.proxies.namespace | quote }}
  labels:
    # Ingress and egress proxies program the firewall of their Pod.
    pod-security.kubernetes.io/enforce: privileged
  annotations:
    {{- include "tailsyncer.keep" . | nindent 4 }}
{{- end }}
