# What cannot be served gets an error and a warning, and the rest is served.
- group ingress
- backend web
- backend other
- ingress web:
    metadata:
      annotations: {tailscale.com/funnel: "true"}
    spec:
      rules:
        - http:
            paths:
              - {path: /exact/, pathType: Exact, backend: {service: {name: other, port: {number: 80}}}}
              - {pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}
              - {path: /later, pathType: Prefix, backend: {service: {name: later, port: {name: http}}}}
              - {path: /port, pathType: Prefix, backend: {service: {name: web, port: {number: 81}}}}
              - {path: /bucket, pathType: Prefix, backend: {resource: {kind: Bucket, name: assets}}}
        - host: other.example.com
- expect ready ingress/web
- expect events ingress/web: !contains
    - {type: Warning, reason: UnsupportedAnnotation, message: !contains Funnel}
    - {type: Warning, reason: UnsupportedPathTypeExact}
    - {type: Warning, reason: PathUndefined}
    - {type: Warning, reason: InvalidIngressBackend, message: !contains 'no Service "later"'}
    - {type: Warning, reason: InvalidIngressBackend, message: !contains no TCP port 81}
    - {type: Warning, reason: InvalidIngressBackend, message: !contains only a Service}
    - {type: Warning, reason: InvalidIngressBackend, message: !contains "spec.rules[1].host"}

- backend later
- expect proxies ingress:
    serves:
      web:
        Web:
          web.example.ts.net:443:
            Handlers: !only
              /: {Proxy: !not null}
              /exact: {Proxy: !not null}
              /exact/: {Proxy: null}
              /later: {Proxy: !not null}
              /port: {Proxy: null}
              /bucket: {Proxy: null}

# A warning goes with its cause.
- ingress web
- expect events ingress/web: null
- expect ingress/web:
    metadata: {annotations: !lacks tailsyncer.dev/status}
