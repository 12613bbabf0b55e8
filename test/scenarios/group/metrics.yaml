# Metrics get a Service with the stock labels. Asking for a ServiceMonitor breaks no cluster that lacks them.
- apply:
    kind: ProxyClass
    metadata: {name: watched}
    spec: {metrics: {enable: true, serviceMonitor: {enable: true}}}
- group ingress --replicas=1:
    spec: {proxyClass: watched}
- expect ready proxygroup/ingress
- expect service/tailscale/ingress-metrics:
    metadata:
      labels:
        tailscale.com/managed: "true"
        tailscale.com/metrics-target: ingress
        ts_proxy_type: proxygroup
        ts_proxy_parent_name: ingress
        ts_prom_job: ts_proxygroup_ingress
    spec:
      selector: {tailscale.com/parent-resource: ingress}
      ports: [{name: metrics, port: 9002, targetPort: 9002}]
- expect pod/tailscale/ingress-0:
    spec:
      containers:
        - env: {TS_ENABLE_METRICS: {value: "true"}}
          ports: [{name: metrics}, {name: debug}]
- expect events proxygroup/ingress: !contains [{type: Warning, reason: ServiceMonitorsOff}]

- patch proxyclass/watched:
    spec: {metrics: null}
- expect gone service/tailscale/ingress-metrics
