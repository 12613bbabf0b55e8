{{- define "tailsyncer.monitoringMetadata" -}}
name: tailsyncer
namespace: {{ .Release.Namespace | quote }}
{{ include "tailsyncer.labels" (list . .Values.monitoring.labels (dict "app.kubernetes.io/name" "tailsyncer")) }}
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
      app.kubernetes.io/name: tailsyncer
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
