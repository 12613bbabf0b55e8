{{- define "tailsyncer.metacontrollerLabels" -}}
app.kubernetes.io/name: metacontroller
app.kubernetes.io/component: controller
{{- end }}

{{- if include "tailsyncer.bringsMetacontroller" . }}
{{- /* Once it runs, only a namespace that is no tenant's may hold an upgrade up. */}}
{{- $running := include "tailsyncer.hasMetacontroller" . }}
{{- range $other, $runsAll := include "tailsyncer.otherMetacontrollers" . | fromYaml }}
  {{- if and $runsAll (or (not $running) (contains " metacontroller/" $other)) (ne $other (printf "Deployment %s/metacontroller" $.Release.Namespace)) }}
    {{- fail (printf "the cluster has %s, and two would both act on every object: set metacontroller.install=false, or uninstall that one and keep its CRDs" $other) }}
  {{- end }}
{{- end }}
{{- if include "tailsyncer.declaresKinds" . }}
{{- $crds := list }}
{{- range .Files.Get "files/metacontroller-crds.yaml" | splitList "\n---\n" | rest }}{{ $crds = append $crds (fromYaml .) }}{{ end }}
{{ include "tailsyncer.hook" (list "metacontroller-crds" "pre-install" "hook-failed" $crds) }}
---
{{- end }}
{{- $own := .Values.metacontroller }}
{{- $shipped := .Files.Get "files/metacontroller.yaml" | fromYaml }}
{{- $selector := include "tailsyncer.metacontrollerLabels" . }}
{{- $image := required "metacontroller.image is empty; if you upgrade with --reuse-values, use --reset-then-reuse-values" $own.image }}
{{- $resources := mergeOverwrite $shipped.resources ($own.resources | default dict) }}
{{- $variables := dict }}
{{- range concat $shipped.env ($own.extraEnv | default list) }}
  {{- $_ := set $variables .name . }}
{{- end }}
{{- $syncer := list .Values.image (include "tailsyncer.settings" .) .Values.ingressClass.name .Values.proxies.namespace .Chart.AppVersion }}
# Metacontroller's published image, with the flags and rights of manifests/metacontroller/values.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: metacontroller
  namespace: {{ .Release.Namespace | quote }}
  {{- include "tailsyncer.labels" (list . (fromYaml $selector)) | nindent 2 }}
spec:
  replicas: {{ int $own.replicas }}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      {{- include "tailsyncer.labels" (list . (fromYaml $selector) $own.podLabels) | nindent 6 }}
      annotations:
        # Restarts it when the syncer changes, since it caches customize answers.
        tailsyncer.dev/syncer: {{ toJson $syncer | sha256sum | trunc 16 | quote }}
        {{- with $own.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: tailsyncer-metacontroller
      {{- include "tailsyncer.pod" (list . $own) | nindent 6 }}
      {{- include "tailsyncer.spread" (list $own.topologySpreadConstraints (fromYaml $selector)) | nindent 6 }}
      containers:
        - name: metacontroller
          {{- include "tailsyncer.container" (list . "metacontroller.image" $image) | nindent 10 }}
          command: [/usr/bin/metacontroller]
          args:
            {{- range concat $shipped.commandArgs ($own.extraArgs | default list) }}
            - {{ regexReplaceAll "^(--leader-election-namespace=).*" . (print "${1}" $.Release.Namespace) | quote }}
            {{- end }}
          env:
            {{- range $variables }}
            {{- list . | toYaml | nindent 12 }}
            {{- end }}
          ports:
            - {name: health, containerPort: 8081}
            - {name: metrics, containerPort: 9999}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml $resources | nindent 12 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tailsyncer.named" (list . "metacontroller" .Release.Namespace) | nindent 2 }}
spec:
  {{- include "tailsyncer.budget" $selector | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-metacontroller" .Release.Namespace) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-metacontroller") | nindent 2 }}
rules:
  {{- toYaml $shipped.clusterRole.rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-metacontroller") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tailsyncer-metacontroller}
subjects:
  - {kind: ServiceAccount, name: tailsyncer-metacontroller, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
