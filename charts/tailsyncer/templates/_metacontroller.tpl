{{/*
Whether the release runs Metacontroller: "true", or nothing. Unless metacontroller.install
says, an upgrade keeps what the release has, and a first install brings one if it can see
that the cluster has none. With no cluster to ask, lookup finds nothing, not even kube-system.
*/}}
{{- define "tailsyncer.bringsMetacontroller" -}}
{{- $own := .Values.metacontroller }}
{{- if kindIs "bool" $own.install }}
  {{- if $own.install }}true{{ end }}
{{- else if .Release.IsUpgrade }}
  {{- include "tailsyncer.hasMetacontroller" . }}
{{- else if and (lookup "v1" "Namespace" "" "kube-system") (eq ($own.namespace | default .Release.Namespace) .Release.Namespace) }}
  {{- if not (or (include "tailsyncer.otherMetacontrollerCRDs" .) (include "tailsyncer.otherMetacontrollers" . | fromYaml)) }}true{{ end }}
{{- end }}
{{- end }}

{{/* "true" if the release has a Metacontroller already. It goes by the ServiceAccount, which nobody deletes to restart it. */}}
{{- define "tailsyncer.hasMetacontroller" -}}
{{- $account := lookup "v1" "ServiceAccount" .Release.Namespace "tailsyncer-metacontroller" }}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $account) .Release.Name }}true{{ end }}
{{- end }}

{{/* "true" if Metacontroller's own CRDs are installed. Unlike the chart's, which an uninstall leaves, they describe fields. */}}
{{- define "tailsyncer.otherMetacontrollerCRDs" -}}
{{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "compositecontrollers.metacontroller.k8s.io" }}
{{- range dig "spec" "versions" list $crd }}
  {{- if dig "schema" "openAPIV3Schema" "properties" "spec" "properties" "" . }}true{{ end }}
{{- end }}
{{- end }}

{{/* The workloads that run Metacontroller, by label or image, each with whether it runs every controller. */}}
{{- define "tailsyncer.otherMetacontrollers" -}}
{{- $found := dict }}
{{- range $kind := list "StatefulSet" "Deployment" }}
  {{- range $workload := (lookup "apps/v1" $kind "" "").items }}
    {{- $labelled := eq (dig "metadata" "labels" "app.kubernetes.io/name" "" $workload) "metacontroller" }}
    {{- range $workload.spec.template.spec.containers }}
      {{- if or $labelled (regexMatch "(^|/)metacontroller([:@][^/]*)?$" (.image | default "")) }}
        {{- $name := printf "%s %s/%s" $kind $workload.metadata.namespace $workload.metadata.name }}
        {{- $_ := set $found $name (not (contains "target-label-selector" (toJson $workload.spec.template.spec.containers))) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toYaml $found }}
{{- end }}

{{/*
"true" if Metacontroller's kinds have yet to be declared, and crds/ has not done it. That
folder can't depend on what the cluster has, and Helm 4 and Argo CD would apply it over
Metacontroller's own CRDs. So hooks declare the kinds, and then make the controllers.
*/}}
{{- define "tailsyncer.declaresKinds" -}}
{{- if not (or (kindIs "bool" .Values.metacontroller.install) (.Capabilities.APIVersions.Has "metacontroller.k8s.io/v1alpha1/DecoratorController")) }}
  {{- include "tailsyncer.bringsMetacontroller" . }}
{{- end }}
{{- end }}

{{/* A Helm hook. Takes its name, its events, its delete policy and its objects. */}}
{{- define "tailsyncer.hook" -}}
apiVersion: v1
kind: List
metadata:
  name: {{ index . 0 }}
  annotations:
    helm.sh/hook: {{ index . 1 }}
    helm.sh/hook-delete-policy: {{ index . 2 }}
items:
  {{- index . 3 | toYaml | nindent 2 }}
{{- end }}
