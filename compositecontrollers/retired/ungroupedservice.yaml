# Only for an upgrade from a release that had this controller. It selects nothing and has no
# finalize hook, so all that Metacontroller does for it is to take its old finalizer off.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-ungroupedservice
spec:
  resources:
    - apiVersion: v1
      resource: services
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/retired, operator: Exists}
          - {key: tailsyncer.dev/retired, operator: DoesNotExist}
  # Never called. A server-side apply would turn an empty map into null, which the CRD refuses.
  hooks:
    sync:
      version: v2
      webhook: {url: "https://retired.invalid"}
