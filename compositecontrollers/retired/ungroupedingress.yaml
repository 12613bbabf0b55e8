# Only for an upgrade from a release that had this controller. It selects nothing and has no
# hooks, so all that Metacontroller does for it is to take its old finalizer off.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-ungroupedingress
spec:
  resources:
    - apiVersion: networking.k8s.io/v1
      resource: ingresses
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/retired, operator: Exists}
  hooks: {}
