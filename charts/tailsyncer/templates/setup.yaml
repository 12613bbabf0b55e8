{{- define "tailsyncer.setupPod" -}}
{{- $own := .Values.setup }}
{{- $labels := dict "app.kubernetes.io/name" "tailsyncer" "app.kubernetes.io/component" "setup" -}}
metadata:
  {{- include "tailsyncer.labels" (list . $labels $own.podLabels) | nindent 2 }}
  {{- include "tailsyncer.optional" (dict "annotations" $own.podAnnotations) | indent 2 }}
spec:
  serviceAccountName: tailsyncer-setup
  restartPolicy: OnFailure
  {{- include "tailsyncer.pod" (list . $own) | nindent 2 }}
  {{- with $own.topologySpreadConstraints }}
  {{- include "tailsyncer.spread" (list . $labels) | nindent 2 }}
  {{- end }}
  containers:
    - name: setup
      {{- include "tailsyncer.container" (list . "image" .Values.image) | nindent 6 }}
      args: [setup, --namespace={{ .Release.Namespace }}]
      resources:
        {{- $own.resources | default (fromYaml "{requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 128Mi}}") | toYaml | nindent 8 }}
      {{- include "tailsyncer.optional" (dict "env" $own.extraEnv "volumeMounts" $own.extraVolumeMounts) | indent 6 }}
  {{- include "tailsyncer.optional" (dict "volumes" $own.extraVolumes) | indent 2 }}
{{- end }}

{{- if .Values.setup.enabled }}
{{- $pod := include "tailsyncer.setupPod" . }}
# Creates the hook Secret and the Binder if they are absent. It can read nothing.
apiVersion: batch/v1
kind: Job
metadata:
  {{- if or .Values.setup.fixedName .Values.setup.ttlSecondsAfterFinished }}
  name: tailsyncer-setup
  # A Job is immutable. These let Argo CD and Flux replace it.
  annotations:
    argocd.argoproj.io/sync-options: Force=true,Replace=true
    kustomize.toolkit.fluxcd.io/force: enabled
  {{- else }}
  {{- /* A Job is immutable, so each change needs a new name. `helm template` always has revision 1. */}}
  name: tailsyncer-setup-{{ print $pod .Release.Revision | sha256sum | trunc 8 }}
  {{- end }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "tailsyncer.labels" (list . (dict "app.kubernetes.io/name" "tailsyncer")) | nindent 2 }}
spec:
  {{- with .Values.setup.ttlSecondsAfterFinished }}
  ttlSecondsAfterFinished: {{ int . }}
  {{- end }}
  template:
    {{- $pod | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-setup" .Release.Namespace) | nindent 2 }}
  {{- include "tailsyncer.optional" (dict "annotations" (.Values.setup.serviceAccount).annotations) | indent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-setup" .Release.Namespace) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-setup" .Release.Namespace) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tailsyncer-setup}
subjects:
  - {kind: ServiceAccount, name: tailsyncer-setup, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-setup") | nindent 2 }}
rules:
  - apiGroups: [tailsyncer.dev]
    resources: [binders]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-setup") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tailsyncer-setup}
subjects:
  - {kind: ServiceAccount, name: tailsyncer-setup, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
