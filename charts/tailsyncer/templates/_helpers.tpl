{{/* A cluster has one installation, so no name or label depends on the release's name. */}}
{{- define "tailsyncer.labels" -}}
app.kubernetes.io/name: tailsyncer
{{- end }}

{{- define "tailsyncer.syncerLabels" -}}
app.kubernetes.io/name: tailsyncer
app.kubernetes.io/component: syncer
{{- end }}

{{/* The name, namespace and labels of most objects. */}}
{{- define "tailsyncer.metadata" -}}
name: tailsyncer
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "tailsyncer.labels" . | nindent 2 }}
{{- end }}

{{/* Annotations that stop Helm, Argo CD and Flux from deleting an object. */}}
{{- define "tailsyncer.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}

{{/* What the syncer's Pods and the setup Pod have in common. */}}
{{- define "tailsyncer.pod" -}}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with index $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "tailsyncer.container" -}}
{{- $image := .Values.image -}}
{{- if $image.digest -}}
image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
{{- else -}}
image: {{ printf "%s:%v" $image.repository ($image.tag | default .Chart.AppVersion) | quote }}
{{- end }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}
