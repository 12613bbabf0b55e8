{{/* The flags that other objects of the chart depend on, and what to do in place of setting them. */}}
{{- define "tailsyncer.fixedFlags" -}}
operator-namespace: set proxies.namespace
credentials-namespace: it is the release's namespace
tailnet-token-dir: set oauth.tailnetAudiences
ingress-class: set ingressClass.name
api-group: set besideStock
client-id: set oauth.clientId and oauth.audience
identity-token-file: set oauth.clientId and oauth.audience
client-id-file: set oauth.secretName or oauth.volume
client-secret-file: set oauth.secretName or oauth.volume
allow-missing-credentials: it lets the Secret come after the chart
listen: the Service and the controllers use port 8443
admission-listen: set admissionWebhook.enabled and admissionWebhook.port
metrics-listen: the Service and the probes use port 9090
hook-token-file: put your own token in the Secret tailsyncer-hook
tls-cert-file: put your own certificate in the Secret tailsyncer-hook
tls-key-file: put your own certificate in the Secret tailsyncer-hook
dev: it is for trying the hooks with no cluster
{{- end }}

{{/* The settings that are not empty, as text, checked against flags.yaml. */}}
{{- define "tailsyncer.settings" -}}
{{- $flags := .Files.Get "flags.yaml" | fromYaml }}
{{- $fixed := include "tailsyncer.fixedFlags" . | fromYaml }}
{{- $settings := dict }}
{{- range $name, $value := .Values.settings }}
  {{- $flag := get $flags $name }}
  {{- if not $flag }}
    {{- fail (printf "settings.%s is not a flag of syncer serve; values.yaml lists them" $name) }}
  {{- else if kindIs "slice" $value }}
    {{- $value = join "," $value }}
  {{- else if and (kindIs "float64" $value) (has $flag.type (list "int" "size" "duration")) }}
    {{- $value = toJson $value }}
  {{- else if and (kindIs "bool" $value) (ne $flag.type "bool") }}
    {{- fail (printf "put settings.%s in quotes: YAML has read it as %t" $name $value) }}
  {{- end }}
  {{- with include "tailsyncer.text" (list (print "settings." $name) $value) }}
    {{- if hasKey $fixed $name }}
      {{- fail (printf "settings.%s is the chart's to set: %s" $name (get $fixed $name)) }}
    {{- else if not (regexMatch $flag.pattern .) }}
      {{- fail (printf "settings.%s is %q: %s" $name . $flag.want) }}
    {{- end }}
    {{- $_ := set $settings $name . }}
  {{- end }}
{{- end }}

{{- if (.Values.global).imageRegistry }}
  {{- range $name := list "proxy-image" "k8s-proxy-image" }}
    {{- $image := get $settings $name | default (get $flags $name).default }}
    {{- $_ := set $settings $name (include "tailsyncer.inRegistry" (list $ $image)) }}
  {{- end }}
  {{- with get $settings "router-image" }}
    {{- $_ := set $settings "router-image" (include "tailsyncer.inRegistry" (list $ .)) }}
  {{- end }}
{{- end }}
{{- $secrets := list }}
{{- range include "tailsyncer.pullSecrets" . | fromYamlArray }}{{ $secrets = append $secrets .name }}{{ end }}
{{- with $secrets }}{{ $settings = merge $settings (dict "proxy-image-pull-secrets" (join "," .)) }}{{ end }}
{{- toYaml $settings }}
{{- end }}

{{/* The number of bytes in a size such as 128Mi. */}}
{{- define "tailsyncer.bytes" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 }}
{{- mulf (regexFind "[0-9.]+" .) (get $units (regexFind "[kKMG]i?" .)) | int64 }}
{{- end }}
