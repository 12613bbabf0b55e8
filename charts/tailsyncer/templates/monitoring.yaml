{{- define "tailsyncer.monitoringMetadata" -}}
{{ include "tailsyncer.metadata" . }}
  {{- with .Values.monitoring.labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tailsyncer.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "tailsyncer.labels" . | nindent 6 }}
  endpoints:
    - port: metrics
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tailsyncer.monitoringMetadata" . | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tailsyncer.monitoringMetadata" . | nindent 2 }}
    grafana_dashboard: "1"
data:
  tailsyncer.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
