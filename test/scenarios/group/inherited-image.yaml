# A StatefulSet that the stock operator made, and which so records no class, never moves to an image that may be older.
- flags --proxy-image=tailscale/tailscale:v1.110.2
- group ingress --replicas=1
- expect ready proxygroup/ingress
- settle

- stop
- annotate statefulset/tailscale/ingress tailsyncer.dev/applied-class-
- reconfigure --proxy-image=tailscale/tailscale:v1.110.1
- expect problem proxygroup/ingress ProxyGroupReady "keep the stock operator's image tailscale/tailscale:v1.110.2"
- expect events proxygroup/ingress: !contains [{type: Warning, reason: ImageKept}]
- reconfigure --proxy-image=registry.example/proxy:unknown
- expect problem proxygroup/ingress ProxyGroupReady "registry.example/proxy:unknown may be older"
- stays statefulset/tailscale/ingress:
    spec: {template: {spec: {containers: [{image: &kept "tailscale/tailscale:v1.110.2"}], initContainers: [{image: *kept}]}}}

# A newer image ends that, and from then on the setting alone decides.
- reconfigure --proxy-image=tailscale/tailscale:v1.112.0
- expect pod/tailscale/ingress-0:
    spec: {containers: [{image: "tailscale/tailscale:v1.112.0"}]}
- reconfigure --proxy-image=tailscale/tailscale:stable
- expect pod/tailscale/ingress-0:
    spec: {containers: [{image: "tailscale/tailscale:stable"}]}
- expect ready proxygroup/ingress
- settle

# Under a tag that gives no version, a replica that reports the newest capability may have a later patch.
- stop
- freeze ingress-0
- patch secret/tailscale/ingress-0:
    stringData: {tailscale_capver: "152"}
- annotate statefulset/tailscale/ingress tailsyncer.dev/applied-class-
- reconfigure
- expect problem proxygroup/ingress ProxyGroupReady "keep the stock operator's image tailscale/tailscale:stable"
- patch secret/tailscale/ingress-0:
    stringData: {tailscale_capver: "142"}
- expect statefulset/tailscale/ingress:
    metadata: {annotations: {tailsyncer.dev/inherited-image: null}}
    spec: {template: {spec: {containers: [{image: !contains "tailscale:v1."}]}}}
- thaw ingress-0

# A Recorder's image is kept too, until its owner says otherwise.
- apply:
    kind: Recorder
    metadata: {name: audit}
    spec:
      storage: {s3: {endpoint: s3.example, bucket: audit}}
      statefulSet: {pod: {container: {image: "tailscale/tsrecorder:v1.110.2"}}}
- expect ready recorder/audit
- settle
- stop
- annotate statefulset/tailscale/audit tailsyncer.dev/pod-spec-
- patch recorder/audit:
    spec: {statefulSet: null}
- start
- expect events recorder/audit: !contains [{reason: ImageKept, message: !contains "-n tailscale audit tailsyncer.dev/inherited-image-"}]
- stays pod/tailscale/audit-0:
    spec: {containers: [{image: "tailscale/tsrecorder:v1.110.2"}]}
- annotate statefulset/tailscale/audit tailsyncer.dev/inherited-image-
- expect pod/tailscale/audit-0:
    spec: {containers: [{image: !lacks v1.110.2}]}
