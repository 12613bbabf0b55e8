# Records the tailnet's sessions in a bucket, and plays them at https://recorder-0.<tailnet>.ts.net.
apiVersion: tailscale.com/v1alpha1
kind: Recorder
metadata:
  name: recorder
spec:
  enableUI: true
  tags: [tag:k8s-recorder]
  storage:
    s3:
      endpoint: s3.us-east-1.amazonaws.com
      bucket: recordings
      credentials:
        secret: {name: s3-auth}
