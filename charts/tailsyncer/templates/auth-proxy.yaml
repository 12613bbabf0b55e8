{{- if .Values.authProxy.enabled }}
# The identity of kube-apiserver groups in auth mode. It may act as any user or group.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tailsyncer.named" (list . "kube-apiserver-auth-proxy" .Values.proxies.namespace) | nindent 2 }}
{{- with get (include "tailsyncer.settings" . | fromYaml) "proxy-image-pull-secrets" }}
imagePullSecrets:
  {{- range regexFindAll "[^,\\s]+" (lower .) -1 }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-auth-proxy") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [users, groups]
    verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-auth-proxy") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tailsyncer-auth-proxy}
subjects:
  - {kind: ServiceAccount, name: kube-apiserver-auth-proxy, namespace: {{ .Values.proxies.namespace | quote }}}
{{- end }}
