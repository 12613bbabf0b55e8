# The class of every group and dedicated proxy that names none. A Connector or a PeerRelay has to name it for the tolerations.
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata:
  name: platform
spec:
  statefulSet:
    pod:
      imagePullSecrets: [{name: registry}]
      tolerations: [{key: dedicated, value: platform, effect: NoSchedule}]
