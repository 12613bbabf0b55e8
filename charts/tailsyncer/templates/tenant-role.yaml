# Whoever may view a namespace may read its claims. Nobody is given the right to
# write them: a forged Exposure could point a hostname at any address.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tailsyncer-view
  {{- include "tailsyncer.labels" (list . (dict "app.kubernetes.io/name" "tailsyncer" "rbac.authorization.k8s.io/aggregate-to-view" "true")) | nindent 2 }}
rules:
  - apiGroups: [tailsyncer.dev]
    resources: [exposures]
    verbs: [get, list, watch]
