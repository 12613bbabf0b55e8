# The stock operator takes Exact for Prefix, so an Exact path is warned of while no rule serves the paths under it.
- group ingress
- backend web
- ingress site:
    spec:
      defaultBackend: null
      rules:
        - http:
            paths:
              - {path: /, pathType: Exact, backend: {service: {name: web, port: {name: http}}}}
              - {path: /api, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
              - {path: /api/health, pathType: Exact, backend: {service: {name: web, port: {name: http}}}}
- ingress own --group=none:
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /app, pathType: Exact, backend: {service: {name: web, port: {name: http}}}}]}}]
- expect ready ingress/site ingress/own
- expect events ingress/site:
    - {type: Warning, reason: ExactPathOnly, message: !contains ["spec.rules[0].http.paths[0]", Prefix]}
- expect problem ingress/own ExactPathOnly /app

- ingress site:
    spec:
      rules: [{http: {paths: [{path: /, pathType: Exact, backend: {service: {name: web, port: {name: http}}}}]}}]
- expect events ingress/site: null
