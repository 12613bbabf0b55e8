{{- $name := .Values.proxies.namespace }}
{{- if eq $name .Release.Namespace }}
  {{- fail (printf "proxies.namespace is %q, the namespace of the release. Proxies can read every Secret in theirs, so install the chart in another, such as tailsyncer" $name) }}
{{- end }}
{{- /* A namespace that is known to be someone else's must not be made privileged. */}}
{{- $foreign := or .Values.besideStock (eq $name "default" (.Values.metacontroller.namespace | default "metacontroller")) (hasPrefix "kube-" $name) }}
{{- if and .Values.proxies.createNamespace (not $foreign) }}
{{- /* Helm refuses to install over any other that exists. With no cluster to ask, this finds none. */}}
{{- $existing := lookup "v1" "Namespace" "" $name }}
{{- if or (not $existing) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) .Release.Name) }}
# Privileged, because ingress and egress proxies program the firewall of their Pod.
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $name }}
  {{- include "tailsyncer.labels" (list . (dict "pod-security.kubernetes.io/enforce" "privileged")) | nindent 2 }}
  annotations:
    {{- include "tailsyncer.keep" . | nindent 4 }}
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
{{- if include "tailsyncer.onOpenShift" . }}
---
# OpenShift admits a Pod by the constraints that its ServiceAccount may use, and each set of proxies has one of its own.
# Userspace proxies need nonroot-v2 for their fixed user, and those that run as root with no privileges need anyuid.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-constraints" $name) | nindent 2 }}
  annotations:
    {{- include "tailsyncer.keep" . | nindent 4 }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [anyuid, nonroot-v2, privileged]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-constraints" $name) | nindent 2 }}
  annotations:
    {{- include "tailsyncer.keep" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tailsyncer-constraints}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ print "system:serviceaccounts:" $name | quote }}}
{{- end }}
{{- end }}
{{- end }}
