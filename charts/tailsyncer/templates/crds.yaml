{{- /* Templates, because Helm neither upgrades nor chooses among the files of crds/. */}}
{{- if .Values.crds.install }}
  {{- $groups := .Values.besideStock | ternary "files/beside-crds/*.yaml" "files/crds/tailscale.com_*.yaml" }}
  {{- range $pattern := list "files/crds/tailsyncer.dev_*.yaml" $groups }}
    {{- range $path, $_ := $.Files.Glob $pattern }}
      {{- $crd := $.Files.Get $path | fromYaml }}
      {{- $_ := merge $crd.metadata (dict "annotations" (include "tailsyncer.keep" $ | fromYaml)) (include "tailsyncer.labels" (list $) | fromYaml) }}
---
{{ toYaml $crd }}
    {{- end }}
  {{- end }}
{{- end }}
