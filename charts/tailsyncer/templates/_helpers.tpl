{{/*
`helm upgrade --reuse-values` gives these templates the defaults of the chart
that was installed. So a value that a release did not have may be absent, and
is read as in (.Values.serviceAccount).annotations.
*/}}

{{/* The user's labels for every object. */}}
{{- define "tailsyncer.commonLabels" -}}
{{- merge dict (.Values.commonLabels | default dict) ((.Values.global).commonLabels | default dict) | toYaml }}
{{- end }}

{{/* The labels field, if there are any. Takes the root, then maps of which the first wins. */}}
{{- define "tailsyncer.labels" -}}
{{- $labels := dict }}
{{- range append (rest .) (include "tailsyncer.commonLabels" (first .) | fromYaml) }}
  {{- $labels = merge $labels (. | default dict) }}
{{- end }}
{{- with $labels }}{{ dict "labels" . | toYaml }}{{ end }}
{{- end }}

{{/* A cluster has one installation, so no name or label depends on the release's name. */}}
{{- define "tailsyncer.syncerLabels" -}}
app.kubernetes.io/name: tailsyncer
app.kubernetes.io/component: syncer
{{- end }}

{{/* The name, namespace and labels of most objects. */}}
{{- define "tailsyncer.metadata" -}}
name: tailsyncer
namespace: {{ .Release.Namespace | quote }}
{{ include "tailsyncer.labels" (list . (dict "app.kubernetes.io/name" "tailsyncer")) }}
{{- end }}

{{/* The name and labels of any other object. Takes the root, the name and, if it has one, the namespace. */}}
{{- define "tailsyncer.named" -}}
name: {{ index . 1 | quote }}
{{- range slice . 2 }}
namespace: {{ quote . }}
{{- end }}
{{- with include "tailsyncer.labels" (list (first .)) }}
{{ . }}
{{- end }}
{{- end }}

{{/* Those of a map's fields that are not empty. */}}
{{- define "tailsyncer.optional" -}}
{{- range $field, $value := . }}
{{- with $value }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* Annotations that stop Helm, Argo CD and Flux from deleting an object. */}}
{{- define "tailsyncer.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}

{{/* A value that has to be text. Takes its name and the value. */}}
{{- define "tailsyncer.text" -}}
{{- if kindIs "float64" (last .) }}
  {{- fail (printf "put %s in quotes: YAML has read it as a number, and may have changed it" (first .)) }}
{{- end }}
{{- if not (kindIs "invalid" (last .)) }}{{ last . | toString | trim }}{{ end }}
{{- end }}

{{/* The admission webhook's port, or nothing if it is off. `helm upgrade --reuse-values` may leave the whole value out. */}}
{{- define "tailsyncer.admissionPort" -}}
{{- $webhook := .Values.admissionWebhook | default dict }}
{{- if dig "enabled" true $webhook }}{{ dig "port" 10250 $webhook | int }}{{ end }}
{{- end }}
