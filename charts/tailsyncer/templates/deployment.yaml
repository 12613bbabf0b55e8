apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tailsyncer.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "tailsyncer.syncerLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tailsyncer.syncerLabels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: tailsyncer
      automountServiceAccountToken: false
      # The variables for a Service called tailsyncer would look like settings.
      enableServiceLinks: false
      {{- include "tailsyncer.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "tailsyncer.syncerLabels" . | nindent 14 }}
      containers:
        - name: syncer
          {{- include "tailsyncer.container" . | nindent 10 }}
          args:
            - serve
            - --listen=:8443
            - --metrics-listen=:9090
            - --hook-token-file=/hook/accepted-tokens
            - --tls-cert-file=/hook/tls.crt
            - --tls-key-file=/hook/tls.key
            {{- if .Values.besideStock }}
            - --api-group=tailsyncer.dev
            {{- end }}
            {{- range $flag, $value := .Values.settings }}
              {{- if kindIs "slice" $value }}
                {{- $value = join "," $value }}
              {{- else if or (kindIs "bool" $value) (kindIs "float64" $value) (kindIs "int64" $value) }}
                {{- $value = toJson $value }}
              {{- end }}
              {{- if $value }}
            - {{ printf "--%s=%s" $flag $value | quote }}
              {{- end }}
            {{- end }}
          env:
            - name: OPERATOR_NAMESPACE
              value: {{ .Values.proxies.namespace | quote }}
            - name: OPERATOR_INGRESS_CLASS_NAME
              value: {{ .Values.ingressClass.name | quote }}
            {{- if .Values.oauth.audience }}
            - name: CLIENT_ID
              value: {{ required "oauth.audience needs oauth.clientId" .Values.oauth.clientId | quote }}
            {{- else }}
            - name: CLIENT_ID_FILE
              value: /oauth/client_id
            - name: CLIENT_SECRET_FILE
              value: /oauth/client_secret
            {{- end }}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: hooks, containerPort: 8443}
            - {name: metrics, containerPort: 9090}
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
        {{- else }}
        - name: oauth
          secret: {secretName: {{ .Values.oauth.secretName | quote }}}
        {{- end }}
