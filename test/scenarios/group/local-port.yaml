# A class that moves the health check gets a warning, and no probe or hook that cannot work.
- apply:
    kind: ProxyClass
    metadata: {name: moved}
    spec:
      statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_LOCAL_ADDR_PORT, value: "[::]:9100"}]}}}
- expect events proxyclass/moved: [{type: Warning, reason: CustomTSEnvVar, message: !contains TS_LOCAL_ADDR_PORT}]
- group egress --replicas=1:
    spec: {proxyClass: moved}
- expect pod/tailscale/egress-0:
    spec:
      containers:
        - readinessProbe: {httpGet: {port: 9100}}
          lifecycle: {preStop: {httpGet: {port: 9100}}}
- expect ready proxygroup/egress

- patch proxyclass/moved:
    spec:
      statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_LOCAL_ADDR_PORT, value: "127.0.0.1:9100"}]}}}
- expect problem proxyclass/moved ProxyClassValid "no readiness probe"
- expect pod/tailscale/egress-0:
    spec:
      containers: [{readinessProbe: null, lifecycle: null}]
- expect ready proxygroup/egress
