# A name is not ready until the tailnet has approved a host, and warns until it has approved all.
- group ingress
- tailnet approval db not-approved not-approved
- service db
- expect problem service/db HostsNotApproved "ProxyGroup ingress as hosts of svc:db"
- expect vipservice/db:
    status:
      conditions:
        Ready: {status: False, message: !contains '"autoApprovers": {"services": {"tag:k8s": ["tag:k8s"]}}'}
- expect service/db:
    status: {loadBalancer: {ingress: null}, conditions: !not {TailscaleIngressSvcConfigured: {status: True}}}
- tailnet approval db approved:manual not-approved
- wait drift
- expect ready vipservice/db
- expect problem service/db SomeHostsNotApproved
- tailnet approval db approved:manual approved:manual
- wait drift
- expect vipservice/db:
    status: {approval: Manual, warnings: null}
