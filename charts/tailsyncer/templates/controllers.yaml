{{- /* The files are written for the default installation, and adjusted here. */}}
{{- range $path, $_ := .Files.Glob "files/controllers/*.yaml" }}
  {{- $text := $.Files.Get $path | replace "tailsyncer.tailsyncer.svc" (printf "tailsyncer.%s.svc" $.Release.Namespace) }}
  {{- if $.Values.besideStock }}
    {{- $text = replace "tailscale.com/v1alpha1" "tailsyncer.dev/v1alpha1" $text }}
  {{- end }}
  {{- $controller := fromYaml $text }}

  {{- range $controller.spec.endpointConfigs }}
    {{- $_ := set .caBundle.secretRef "namespace" $.Release.Namespace }}
    {{- $_ := set .authorization.secretRef "namespace" $.Release.Namespace }}
  {{- end }}

  {{- $field := eq $controller.kind "DecoratorController" | ternary "attachments" "childResources" }}
  {{- $children := list }}
  {{- range index $controller.spec $field }}
    {{- if or $.Values.events (ne .resource "events") }}
      {{- $children = append $children . }}
    {{- end }}
  {{- end }}
  {{- if and $.Values.proxies.serviceMonitors (eq $controller.metadata.name "tailsyncer-proxygroup") }}
    {{- $children = append $children (dict "apiVersion" "monitoring.coreos.com/v1" "resource" "servicemonitors" "updateStrategy" (dict "method" "InPlace")) }}
  {{- end }}
  {{- if $children }}
    {{- $_ := set $controller.spec $field $children }}
  {{- else }}
    {{- $_ := unset $controller.spec $field }}
  {{- end }}
---
{{ toYaml $controller }}
{{- end }}
