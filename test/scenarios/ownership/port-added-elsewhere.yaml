# A cluster that lacks a listed port gets no traffic, and so is not ready. A new
# operator ID is no edit, and leaves the shared settings alone.
- group ingress
- backend web
- ingress web:
    metadata: {annotations: {tailsyncer.dev/exclusive: "false"}}
- expect ready ingress/web
- tailnet join web east
- tailnet put web:
    ports: [tcp:443, tcp:80]
    tags: [tag:east]
- wait drift
- expect problem ingress/web OwnersDisagree "lacks tcp:80"
- expect vipservice/web:
    status: {conditions: {Ready: {status: False, reason: OwnersDisagree}}}

- reconfigure --operator-id=west
- expect tailnet:
    services: {web: {owners: [east, west], ports: [tcp:443, tcp:80], tags: [tag:east]}}
- annotate ingress/web tailscale.com/http-endpoint=enabled
- expect ready vipservice/web
- tailnet leave web east
