# Funnel opens only on the exact text, and never for an app that asks for a login.
- backend web
- ingress web --group=none:
    metadata: {annotations: {tailscale.com/funnel: "true", nginx.ingress.kubernetes.io/auth-url: "https://login.example.com/check"}}
- expect problem ingress/web UnsupportedProtection auth-url
- stays gone dedicatedproxy

# The tailnet's policy does not cover the internet.
- annotate ingress/web tailsyncer.dev/tailnet-policy-replaces=nginx.ingress.kubernetes.io/auth-url
- expect ready ingress/web
- expect problem ingress/web FunnelRefused auth-url
- stays dedicatedproxy: [{spec: {device: {funnel: null}}}]

- annotate ingress/web nginx.ingress.kubernetes.io/auth-url-
- expect dedicatedproxy: [{spec: {device: {funnel: true}}}]
- annotate ingress/web tailscale.com/funnel=True
- expect problem ingress/web FunnelRefused "write exactly"
- expect dedicatedproxy: [{spec: {device: {funnel: null}}}]
- stays ready ingress/web
