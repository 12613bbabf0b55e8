# A class that turns the kernel's networking on gets root, as under the stock operator, if it grants the right to use it.
- apply:
    kind: ProxyClass
    metadata: {name: kernel}
    spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_USERSPACE, value: "false"}]}}}}
- backend web
- ingress charts --group=none:
    metadata: {annotations: {tailscale.com/proxy-class: kernel}}
- expect problem ingress/charts ProxyInvalid NET_ADMIN
- stays statefulset: null

- patch proxyclass/kernel:
    spec: {statefulSet: {pod: {tailscaleContainer: {securityContext: {privileged: true}}}}}
- expect ready ingress/charts
- expect statefulset:
    - spec:
        template:
          spec:
            securityContext: null
            containers:
              - securityContext: !only {privileged: true}
                env: {TS_USERSPACE: {value: "false"}, TS_DEBUG_FIREWALL_MODE: {value: auto}}

# Privileges that a userspace proxy does not need leave it its user.
- patch proxyclass/kernel:
    spec: {statefulSet: {pod: {tailscaleContainer: {env: null}}}}
- expect statefulset:
    - spec: {template: {spec: {securityContext: {runAsUser: 65532}}}}
