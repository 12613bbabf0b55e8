# Every field of a ProxyClass takes effect, and is undone when the class is dropped.
- core

- apply:
    kind: ProxyClass
    metadata: {name: tuned}
    spec:
      tailscale: {acceptRoutes: true}
      useLetsEncryptStagingEnvironment: true
      statefulSet:
        labels: {team: edge, tailscale.com/parent-resource: other}
        annotations: {note: set}
        pod:
          labels: {team: edge, tailscale.com/managed: "false"}
          annotations: {note: pod}
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - {weight: 1, preference: {matchExpressions: [{key: edge, operator: Exists}]}}
          securityContext: {fsGroup: 2000}
          imagePullSecrets: [{name: registry}]
          nodeName: simulated
          nodeSelector: {pool: edge}
          tolerations: [{key: edge, operator: Exists}]
          topologySpreadConstraints: [{maxSkew: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
          priorityClassName: system-cluster-critical
          dnsPolicy: None
          dnsConfig: {nameservers: [192.0.2.53]}
          tailscaleContainer:
            image: registry.example/tailscale:v1.102.5
            imagePullPolicy: Always
            resources: {requests: {cpu: 100m}, limits: {memory: 256Mi}}
            securityContext: {capabilities: {add: [NET_ADMIN]}}
            env: [{name: GOMAXPROCS, value: "2"}]
            debug: {enable: true}
          tailscaleInitContainer:
            image: registry.example/busybox:1
            env: [{name: LANG, value: C}]
- expect ready proxyclass/tuned
- group ingress --replicas=1:
    spec: {proxyClass: tuned}
- expect statefulset/tailscale/ingress:
    metadata:
      labels: {team: edge, tailscale.com/parent-resource: ingress}
      annotations: {note: set}
    spec:
      template:
        metadata:
          labels: {team: edge, tailscale.com/managed: "true"}
          annotations: {note: pod}
        spec:
          affinity: {nodeAffinity: !not null}
          securityContext: {fsGroup: 2000}
          imagePullSecrets: [{name: registry}]
          nodeName: simulated
          nodeSelector: {pool: edge}
          tolerations: [{key: edge}]
          topologySpreadConstraints: [{topologyKey: zone}]
          priorityClassName: system-cluster-critical
          dnsPolicy: None
          dnsConfig: {nameservers: [192.0.2.53]}
          initContainers: [{image: "registry.example/busybox:1", env: [{name: LANG, value: C}]}]
          containers:
            - image: registry.example/tailscale:v1.102.5
              imagePullPolicy: Always
              resources: {requests: !only {cpu: 100m}, limits: {memory: 256Mi}}
              securityContext: !only {capabilities: {add: [NET_ADMIN]}}
              ports: [{name: debug, containerPort: 9001}]
              env:
                GOMAXPROCS: {value: "2"}
                TS_TAILSCALED_EXTRA_ARGS: {value: "--debug=[$$(POD_IP)]:9001"}
                TS_DEBUG_ACME_DIRECTORY_URL: {value: !contains staging}
- expect proxies ingress:
    config: {acceptRoutes: true}
- expect ready proxygroup/ingress

- group ingress --replicas=1
- expect pod/tailscale/ingress-0:
    metadata: {labels: !lacks team}
    spec:
      affinity: !only {podAntiAffinity: {}}
      nodeSelector: null
      dnsConfig: null
      containers:
        - image: tailscale/tailscale:v1.106.5
          securityContext: {privileged: true}
          ports: null
          env: {GOMAXPROCS: null}
- expect proxies ingress:
    config: {acceptRoutes: false}
- expect ready proxygroup/ingress
