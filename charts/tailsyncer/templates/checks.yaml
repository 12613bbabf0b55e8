{{- /* Refuses values that the schema can't judge alone. It renders no object. */}}
{{- $flags := .Files.Get "flags.yaml" | fromYaml }}
{{- $fixed := include "tailsyncer.fixedFlags" . | fromYaml }}
{{- $settings := include "tailsyncer.settings" . | fromYaml }}

{{- range $variable := .Values.extraEnv }}
  {{- range $name, $flag := $flags }}
    {{- if ne $flag.variable $variable.name }}
    {{- else if hasKey $fixed $name }}
      {{- fail (printf "extraEnv has %s, which is the chart's to set: %s" $variable.name (get $fixed $name)) }}
    {{- else if hasKey $settings $name }}
      {{- fail (printf "extraEnv has %s, which the flag --%s would override: set only settings.%[2]s" $variable.name $name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- with get $settings "max-body-size" | default (get $flags "max-body-size").default }}
  {{- $total := get $settings "max-bytes-in-flight" | default (get $flags "max-bytes-in-flight").default }}
  {{- if gt (include "tailsyncer.bytes" . | int64) (include "tailsyncer.bytes" $total | int64) }}
    {{- fail (printf "settings.max-bytes-in-flight is %s, and must be at least settings.max-body-size, which is %s" $total .) }}
  {{- end }}
{{- end }}

{{- $selecting := dict "commonLabels" (include "tailsyncer.commonLabels" . | fromYaml) "podLabels" .Values.podLabels "setup.podLabels" .Values.setup.podLabels }}
{{- if include "tailsyncer.bringsMetacontroller" . }}
  {{- $_ := set $selecting "metacontroller.podLabels" .Values.metacontroller.podLabels }}
{{- end }}
{{- range $value, $labels := $selecting }}
  {{- range keys (pick ($labels | default dict) "app.kubernetes.io/name" "app.kubernetes.io/component") }}
    {{- fail (printf "%s has %s, which the chart selects its Pods by: leave it out" $value .) }}
  {{- end }}
{{- end }}

{{- range $prefix, $pod := dict "" .Values "setup." .Values.setup }}
  {{- $volumes := list }}
  {{- range $pod.extraVolumes }}
    {{- if and (not $prefix) (has .name (list "hook" "oauth" "identity")) }}
      {{- fail (printf "extraVolumes has %s, which is a volume of the chart's: give it another name" .name) }}
    {{- end }}
    {{- $volumes = append $volumes .name }}
  {{- end }}
  {{- range $pod.extraVolumeMounts }}
    {{- if not (has .name $volumes) }}
      {{- fail (printf "%sextraVolumeMounts has %s, which %[1]sextraVolumes lacks" $prefix .name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- with .Values.oauth }}
  {{- if and .volume (or .clientSecret .audience) }}
    {{- fail "oauth.volume takes the place of oauth.clientSecret and oauth.audience: set only one" }}
  {{- else if eq .secretName "tailsyncer-hook" }}
    {{- fail "oauth.secretName is tailsyncer-hook, which holds the hook token: choose another" }}
  {{- end }}
{{- end }}

{{- with .Values.metacontroller }}
  {{- if and .install .namespace (ne .namespace $.Release.Namespace) }}
    {{- fail "metacontroller.install runs it in the release's namespace: leave metacontroller.namespace empty" }}
  {{- end }}
{{- end }}

{{- if and .Values.besideStock (has (include "tailsyncer.ungrouped" .) (list "dedicated" "group")) }}
  {{- fail "with besideStock, the stock operator serves the objects that name no group: leave settings.ungrouped empty" }}
{{- end }}
