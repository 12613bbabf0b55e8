{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tailsyncer.syncerLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: hooks, protocol: TCP}
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Values.metacontroller.namespace | quote }}
          podSelector:
            matchLabels:
              {{- toYaml .Values.metacontroller.podLabels | nindent 14 }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- with .Values.networkPolicy.scrapers }}
    - ports:
        - {port: metrics, protocol: TCP}
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
