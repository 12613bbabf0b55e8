# A rival does not get a device's name while its DedicatedProxy is being made again.
- group ingress --replicas=1
- backend web
- backend other/web
- ingress web --group=none
- expect ready ingress/web
- ingress other/web
- expect problem ingress/other/web DeviceHasName
- expect dedicatedproxy: [{metadata: {uid: !capture first}}]
- delete dedicatedproxy
- expect dedicatedproxy: [{metadata: {uid: !not $first}}]
- expect ready ingress/web
- stays vipservice/web:
    spec: {phase: Unbound, withdrawnAt: null}
- annotate ingress/web tailscale.com/proxy-group=ingress
- expect vipservice/web:
    spec: {phase: Bound, holder: {namespace: default}}
