{{- $selector := include "tailsyncer.syncerLabels" . | fromYaml }}
{{- $extraVariables := list }}
{{- range .Values.extraEnv }}{{ $extraVariables = append $extraVariables .name }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
  {{- include "tailsyncer.optional" (dict "annotations" .Values.deploymentAnnotations) | indent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      {{- include "tailsyncer.labels" (list . $selector .Values.podLabels) | nindent 6 }}
      {{- include "tailsyncer.optional" (dict "annotations" .Values.podAnnotations) | indent 6 }}
    spec:
      serviceAccountName: tailsyncer
      automountServiceAccountToken: false
      # The variables for a Service called tailsyncer would look like settings.
      enableServiceLinks: false
      {{- include "tailsyncer.pod" (list . dict) | nindent 6 }}
      {{- include "tailsyncer.spread" (list .Values.topologySpreadConstraints $selector) | nindent 6 }}
      containers:
        - name: syncer
          {{- include "tailsyncer.container" (list . "image" .Values.image) | nindent 10 }}
          args:
            - serve
            - --listen=:8443
            - --metrics-listen=:9090
            - --hook-token-file=/hook/accepted-tokens
            - --tls-cert-file=/hook/tls.crt
            - --tls-key-file=/hook/tls.key
            {{- with include "tailsyncer.admissionPort" . }}
            - --admission-listen=:{{ . }}
            {{- end }}
            {{- if .Values.besideStock }}
            - --api-group=tailsyncer.dev
            {{- end }}
            {{- range $flag, $value := include "tailsyncer.settings" . | fromYaml }}
            - {{ printf "--%s=%s" $flag $value | quote }}
            {{- end }}
          env:
            - name: OPERATOR_NAMESPACE
              value: {{ .Values.proxies.namespace | quote }}
            - name: TAILSYNCER_CREDENTIALS_NAMESPACE
              value: {{ .Release.Namespace | quote }}
            - name: OPERATOR_INGRESS_CLASS_NAME
              value: {{ .Values.ingressClass.name | quote }}
            {{- if not (has "TAILSYNCER_ROUTER_IMAGE" $extraVariables) }}
            - name: TAILSYNCER_ROUTER_IMAGE
              value: {{ include "tailsyncer.image" (list . "image" .Values.image) | quote }}
            {{- end }}
            {{- if .Values.oauth.audience }}
            - name: CLIENT_ID
              value: {{ required "oauth.audience needs oauth.clientId" .Values.oauth.clientId | quote }}
            {{- else }}
            - name: CLIENT_ID_FILE
              value: /oauth/client_id
            - name: CLIENT_SECRET_FILE
              value: /oauth/client_secret
            - name: TAILSYNCER_ALLOW_MISSING_CREDENTIALS
              value: {{ not .Values.oauth.volume | quote }}
            {{- end }}
            {{- if not (has "GOMEMLIMIT" $extraVariables) }}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: hooks, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
            {{- with include "tailsyncer.admissionPort" . }}
            - {name: admission, containerPort: {{ . }}}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: hook, mountPath: /hook, readOnly: true}
            {{- if .Values.oauth.audience }}
            - {name: identity, mountPath: /var/run/secrets/tailscale/serviceaccount, readOnly: true}
            {{- else }}
            - {name: oauth, mountPath: /oauth, readOnly: true}
            {{- end }}
            {{- if .Values.oauth.tailnetAudiences }}
            - {name: tailnets, mountPath: /var/run/secrets/tailsyncer/tailnets, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: hook
          secret: {secretName: tailsyncer-hook}
        {{- if .Values.oauth.audience }}
        - name: identity
          projected:
            sources:
              - serviceAccountToken:
                  audience: {{ .Values.oauth.audience | quote }}
                  expirationSeconds: 3600
                  path: token
        {{- else if .Values.oauth.volume }}
        {{- merge (dict "name" "oauth") .Values.oauth.volume | list | toYaml | nindent 8 }}
        {{- else }}
        # Optional, since the kubelet retries a failed mount only every two minutes,
        # and Metacontroller backs off for as long as the hooks do not answer.
        - name: oauth
          secret: {secretName: {{ .Values.oauth.secretName | quote }}, optional: true}
        {{- end }}
        {{- with .Values.oauth.tailnetAudiences }}
        - name: tailnets
          projected:
            sources:
              {{- range $tailnet, $audience := . }}
              - serviceAccountToken: {audience: {{ quote $audience }}, expirationSeconds: 3600, path: {{ quote $tailnet }}}
              {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
