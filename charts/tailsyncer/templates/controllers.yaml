{{- /* The value of --ungrouped, or nothing if it comes from a valueFrom. */}}
{{- define "tailsyncer.ungrouped" -}}
{{- $mode := (include "tailsyncer.settings" . | fromYaml).ungrouped | default (ternary "ignore" "dedicated" .Values.besideStock) }}
{{- range .Values.extraEnv }}
  {{- if eq .name "TAILSYNCER_UNGROUPED" }}{{ $mode = .value | default "" }}{{ end }}
{{- end }}
{{- $mode | trim | lower }}
{{- end }}

{{- /*
"true" if a retired controller is needed. It replaces the one that an earlier release installed,
and goes with the first upgrade after its finalizers have. Takes the root and the controller.
*/}}
{{- define "tailsyncer.retires" -}}
{{- $retired := index . 1 }}
{{- if (index . 0).Capabilities.APIVersions.Has $retired.apiVersion }}
  {{- with lookup $retired.apiVersion $retired.kind "" $retired.metadata.name }}
    {{- $parent := first .spec.resources }}
    {{- $needed := hasKey .spec.hooks "finalize" }}
    {{- range (lookup $parent.apiVersion (eq $parent.resource "services" | ternary "Service" "Ingress") "" "").items }}
      {{- $needed = or $needed (has (print "metacontroller.io/decoratorcontroller-" $retired.metadata.name) .metadata.finalizers) }}
    {{- end }}
    {{- if $needed }}true{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{- $controllers := list }}
{{- $gatewayAPI := .Values.gatewayAPI | default dict }}
{{- /* The files are written for the default installation, and adjusted here. */}}
{{- range $path, $_ := .Files.Glob "files/{controllers,gateway,retired}/*.yaml" }}
  {{- if and (hasPrefix "files/gateway/" $path) (not $gatewayAPI.enabled) }}
    {{- continue }}
  {{- end }}
  {{- if and (hasPrefix "files/retired/" $path) (not (include "tailsyncer.retires" (list $ ($.Files.Get $path | fromYaml)))) }}
    {{- continue }}
  {{- end }}
  {{- if and (eq (base $path) "admission.yaml") (not (include "tailsyncer.admissionPort" $)) }}
    {{- continue }}
  {{- end }}
  {{- $text := $.Files.Get $path | replace "tailsyncer.tailsyncer.svc" (printf "tailsyncer.%s.svc" $.Release.Namespace) }}
  {{- if $.Values.besideStock }}
    {{- $text = regexReplaceAll `tailscale\.com(/v1alpha1\s+resource: proxy(groups|classes)\s)` $text "tailsyncer.dev${1}" }}
  {{- end }}
  {{- $controller := fromYaml $text }}
  {{- if and $.Values.besideStock (dig "metadata" "annotations" "tailsyncer.dev/not-beside-stock" "" $controller) }}
    {{- continue }}
  {{- end }}
  {{- $_ := merge $controller.metadata (include "tailsyncer.labels" (list $) | fromYaml) }}

  {{- range $controller.spec.endpointConfigs }}
    {{- $_ := set .caBundle.secretRef "namespace" $.Release.Namespace }}
    {{- $_ := set .authorization.secretRef "namespace" $.Release.Namespace }}
  {{- end }}

  {{- $field := eq $controller.kind "DecoratorController" | ternary "attachments" "childResources" }}
  {{- $children := list }}
  {{- $runsProxies := false }}
  {{- range index $controller.spec $field }}
    {{- if or $.Values.events (ne .resource "events") }}
      {{- $children = append $children . }}
    {{- end }}
    {{- $runsProxies = or $runsProxies (eq .resource "statefulsets") }}
  {{- end }}
  {{- if and $.Values.proxies.serviceMonitors $runsProxies }}
    {{- $children = append $children (dict "apiVersion" "monitoring.coreos.com/v1" "resource" "servicemonitors" "updateStrategy" (dict "method" "InPlace")) }}
  {{- end }}
  {{- if and $gatewayAPI.dnsEndpoints (eq $controller.metadata.name "tailsyncer-gateway") }}
    {{- $children = append $children (dict "apiVersion" "externaldns.k8s.io/v1alpha1" "resource" "dnsendpoints" "updateStrategy" (dict "method" "InPlace")) }}
  {{- end }}
  {{- if $children }}
    {{- $_ := set $controller.spec $field $children }}
  {{- else }}
    {{- $_ := unset $controller.spec $field }}
  {{- end }}
  {{- $controllers = append $controllers $controller }}
{{- end }}

{{- if include "tailsyncer.declaresKinds" . }}
  {{- /* With these marks the next upgrade adopts them. Until then, the second hook has an uninstall delete them. */}}
  {{- range $controllers }}
    {{- $annotations := dict "meta.helm.sh/release-name" $.Release.Name "meta.helm.sh/release-namespace" $.Release.Namespace }}
    {{- $_ := merge .metadata (dict "labels" (dict "app.kubernetes.io/managed-by" "Helm") "annotations" $annotations) }}
  {{- end }}
---
{{ include "tailsyncer.hook" (list "make-controllers" "post-install,post-rollback" "before-hook-creation" $controllers) }}
---
{{ include "tailsyncer.hook" (list "delete-controllers" "post-delete" "before-hook-creation,hook-succeeded" $controllers) }}
{{- else }}
  {{- range $controllers }}
---
{{ toYaml . }}
  {{- end }}
{{- end }}
