{{/* What the Pods have in common. Takes the root, and the component's own values, which win. */}}
{{- define "tailsyncer.pod" -}}
{{- $values := (first .).Values }}
{{- $own := last . }}
{{- $global := $values.global | default dict }}
{{- $context := $values.podSecurityContext | default dict }}
{{- /* OpenShift gives each Pod a user from its namespace's range, and refuses the default one. */}}
{{- if include "tailsyncer.onOpenShift" (first .) }}
  {{- range $field := list "runAsUser" "runAsGroup" }}
    {{- if eq (get $context $field | toString) "65532" }}{{ $context = omit $context $field }}{{ end }}
  {{- end }}
{{- end }}
{{- $fields := dict "securityContext" $context "imagePullSecrets" (include "tailsyncer.pullSecrets" (first .) | fromYamlArray) }}
{{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
  {{- $_ := set $fields $field (coalesce (index $own $field) (index $values $field) (index $global $field)) }}
{{- end }}
{{- $_ := set $fields "nodeSelector" ($fields.nodeSelector | default (dict "kubernetes.io/os" "linux")) }}
{{- include "tailsyncer.optional" $fields | trim }}
{{- end }}

{{/* The references to pull secrets, each once. */}}
{{- define "tailsyncer.pullSecrets" -}}
{{- $secrets := list }}
{{- range concat (.Values.imagePullSecrets | default list) ((.Values.global).imagePullSecrets | default list) }}
  {{- $secrets = append $secrets (kindIs "string" . | ternary (dict "name" .) .) }}
{{- end }}
{{- uniq $secrets | toYaml }}
{{- end }}

{{/* Not empty if the cluster has OpenShift's SecurityContextConstraints. */}}
{{- define "tailsyncer.onOpenShift" -}}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{/* Takes constraints, and the labels of the Pods for those that select none. */}}
{{- define "tailsyncer.spread" -}}
{{- $selector := dict "labelSelector" (dict "matchLabels" (last .)) -}}
topologySpreadConstraints:
{{- range first . | default (list (dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway")) }}
  {{- $constraint := . }}
  {{- if not .labelSelector }}{{ $constraint = merge dict . $selector }}{{ end }}
  {{- list $constraint | toYaml | nindent 2 }}
{{- end }}
{{- end }}

{{/* Takes the root, the name of an image's values, and those values. */}}
{{- define "tailsyncer.image" -}}
{{- $root := first . }}
{{- $image := last . }}
{{- $tag := include "tailsyncer.text" (list (print (index . 1) ".tag") $image.tag) | default $root.Chart.AppVersion }}
{{- $reference := print $image.repository (empty $image.digest | ternary (print ":" $tag) (print "@" $image.digest)) -}}
{{ include "tailsyncer.inRegistry" (list $root $reference) }}
{{- end }}

{{/* Takes the same. */}}
{{- define "tailsyncer.container" -}}
{{- $root := first . }}
{{- $image := last . -}}
image: {{ include "tailsyncer.image" . | quote }}
imagePullPolicy: {{ $image.pullPolicy | default $root.Values.image.pullPolicy | default "IfNotPresent" }}
securityContext:
  {{- $confined := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) }}
  {{- mergeOverwrite $confined ($root.Values.containerSecurityContext | default dict) | toYaml | nindent 2 }}
{{- end }}

{{/* Takes the root and an image, whose host gives way to global.imageRegistry. */}}
{{- define "tailsyncer.inRegistry" -}}
{{- $registry := ((first .).Values.global).imageRegistry | default "" | trim | trimSuffix "/" }}
{{- if or (not $registry) (hasPrefix (print $registry "/") (last .)) }}
  {{- last . }}
{{- else }}
  {{- $registry }}/{{ regexReplaceAll "^(localhost|[^/]*[.:][^/]*)/" (last .) "" }}
{{- end }}
{{- end }}

{{/* A budget for the Pods with some labels, which lets drains take one at a time. */}}
{{- define "tailsyncer.budget" -}}
maxUnavailable: 1
unhealthyPodEvictionPolicy: AlwaysAllow
selector:
  matchLabels:
    {{- . | nindent 4 }}
{{- end }}
