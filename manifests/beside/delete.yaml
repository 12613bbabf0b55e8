# A patch that drops whatever it targets.
$patch: delete
apiVersion: v1
kind: Any
metadata:
  name: any
