# What the doctor and a tenant need, beyond the shipped manifests. No controller acts on Deployments here.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: metacontroller
  namespace: metacontroller
  labels: {app.kubernetes.io/name: metacontroller}
spec:
  replicas: 2
  selector: {matchLabels: {app: metacontroller}}
  template:
    metadata: {labels: {app: metacontroller}}
    spec:
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]
      containers:
        - name: metacontroller
          image: metacontroller:v4.17.2
          args: [--apply-strategy=server-side-apply, --client-go-qps=200, --client-go-burst=400, --workers=20, --leader-election]
---
apiVersion: v1
kind: Secret
metadata: {name: operator-oauth, namespace: tailsyncer}
stringData: {client_id: test-client, client_secret: "test-secret\n"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: tenant, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: tenant, namespace: shop}]
