# A class chooses the probes of a group, unless the image cannot answer them.
- apply:
    kind: ProxyClass
    metadata: {name: probed}
    spec: {statefulSet: {pod: {tailscaleContainer: {readinessProbe: {}, livenessProbe: {initialDelaySeconds: 7, failureThreshold: 9}}}}}
- group ingress --replicas=1:
    spec: {proxyClass: probed}
- expect ready proxygroup/ingress
- expect pod/tailscale/ingress-0:
    spec:
      containers:
        - readinessProbe: {httpGet: {path: /readyz, port: 9002}, periodSeconds: 10, timeoutSeconds: 1, failureThreshold: 3}
          livenessProbe: {httpGet: {path: /livez, port: 9002}, initialDelaySeconds: 7, timeoutSeconds: 5, failureThreshold: 9}
          startupProbe: {httpGet: {path: /healthz}}

- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true, proxyClass: probed}}
- expect problem connector/exit ConnectorCreated "only a ProxyGroup takes its probes from a class"
- expect pod --namespace=tailscale --selector=tailscale.com/parent-resource=exit:
    - spec: {containers: [{readinessProbe: {httpGet: {path: /healthz}}, livenessProbe: null}]}

- reconfigure --proxy-image=tailscale/tailscale:v1.102.5
- expect pod/tailscale/ingress-0:
    spec: {containers: [{readinessProbe: {httpGet: {path: /healthz}}, livenessProbe: null}]}
- expect events proxygroup/ingress: !contains [{type: Warning, reason: ProxyImageTooOld, message: !contains "without the probes"}]
