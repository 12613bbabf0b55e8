# The owner of every VIPService. Keep it when you uninstall.
apiVersion: tailsyncer.dev/v1alpha1
kind: Binder
metadata:
  name: tailsyncer
spec:
  selector:
    matchLabels:
      tailsyncer.dev/binder: tailsyncer
