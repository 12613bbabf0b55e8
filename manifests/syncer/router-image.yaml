# Has an overlay's `images` also replace the image in TAILSYNCER_ROUTER_IMAGE.
images:
  - {kind: Deployment, path: "spec/template/spec/containers[]/env[]/value"}
