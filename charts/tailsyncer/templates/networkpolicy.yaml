{{- if .Values.networkPolicy.enabled }}
{{- $namespace := .Values.metacontroller.namespace | default "metacontroller" }}
{{- /* The default is here, since Helm would merge one in values.yaml into the user's. */}}
{{- $labels := dict }}
{{- range $key, $value := .Values.metacontroller.podLabels }}
  {{- if kindIs "string" $value }}{{ $_ := set $labels $key $value }}{{ end }}
{{- end }}
{{- if include "tailsyncer.bringsMetacontroller" . }}
  {{- $namespace = .Release.Namespace }}
  {{- $labels = include "tailsyncer.metacontrollerLabels" . | fromYaml }}
{{- end }}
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
              kubernetes.io/metadata.name: {{ quote $namespace }}
          podSelector:
            matchLabels:
              {{- $labels | default (dict "app.kubernetes.io/name" "metacontroller") | toYaml | nindent 14 }}
    {{- if include "tailsyncer.admissionPort" . }}
    # Open to all, since no selector matches the API server. The hooks are not on this port.
    - ports:
        - {port: admission, protocol: TCP}
    {{- end }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- with .Values.networkPolicy.scrapers }}
    - ports:
        - {port: metrics, protocol: TCP}
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
