# The class of every group that names none. Any other class needs these fields too.
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata:
  name: platform
spec:
  statefulSet:
    pod:
      imagePullSecrets: [{name: registry}]
      tolerations: [{key: dedicated, value: platform, effect: NoSchedule}]
