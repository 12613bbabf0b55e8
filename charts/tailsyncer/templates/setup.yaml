{{- define "tailsyncer.setupPod" -}}
metadata:
  labels:
    {{- include "tailsyncer.labels" . | nindent 4 }}
    app.kubernetes.io/component: setup
spec:
  serviceAccountName: tailsyncer-setup
  restartPolicy: OnFailure
  {{- include "tailsyncer.pod" . | nindent 2 }}
  containers:
    - name: setup
      {{- include "tailsyncer.container" . | nindent 6 }}
      args: [setup, --namespace={{ .Release.Namespace }}]
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 128Mi}
{{- end }}

{{- if .Values.setup.enabled }}
{{- $pod := include "tailsyncer.setupPod" . }}
# Creates the hook Secret and the Binder if they are absent. It can read nothing.
apiVersion: batch/v1
kind: Job
metadata:
  {{- if .Values.setup.ttlSecondsAfterFinished }}
  name: tailsyncer-setup
  {{- else }}
  {{- /* A Job is immutable, so each change needs a new name. `helm template` always has revision 1. */}}
  name: tailsyncer-setup-{{ print $pod .Release.Revision | sha256sum | trunc 8 }}
  {{- end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tailsyncer.labels" . | nindent 4 }}
spec:
  {{- with .Values.setup.ttlSecondsAfterFinished }}
  ttlSecondsAfterFinished: {{ . }}
  {{- end }}
  template:
    {{- $pod | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tailsyncer-setup
  namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tailsyncer-setup
  namespace: {{ .Release.Namespace | quote }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tailsyncer-setup
  namespace: {{ .Release.Namespace | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tailsyncer-setup}
subjects:
  - {kind: ServiceAccount, name: tailsyncer-setup, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tailsyncer-setup
rules:
  - apiGroups: [tailsyncer.dev]
    resources: [binders]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tailsyncer-setup
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tailsyncer-setup}
subjects:
  - {kind: ServiceAccount, name: tailsyncer-setup, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
