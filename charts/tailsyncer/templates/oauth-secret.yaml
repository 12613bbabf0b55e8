{{- if .Values.oauth.clientSecret }}
{{- if .Values.oauth.audience }}
  {{- fail "set oauth.clientSecret for an OAuth client or oauth.audience for workload identity, not both" }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "tailsyncer.named" (list . .Values.oauth.secretName .Release.Namespace) | nindent 2 }}
data:
  client_id: {{ required "oauth.clientSecret needs oauth.clientId" .Values.oauth.clientId | b64enc | quote }}
  client_secret: {{ .Values.oauth.clientSecret | b64enc | quote }}
{{- else if and .Values.oauth.clientId (not .Values.oauth.audience) }}
  {{- fail "oauth.clientId needs oauth.clientSecret, or oauth.audience for workload identity" }}
{{- end }}
