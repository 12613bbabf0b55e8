# A Tailnet that is deleted in the foreground gets its copy back. If one is forced
# away, its names stay up and follow their backends, and none is let go.
- only offline
- tailnet-resource partner
- group partner --replicas=1:
    spec: {tailnet: partner}
- service db --group=partner
- service old --group=partner
- expect ready service/db service/old
- delete tailnet/partner --cascade=foreground
- expect problem tailnet/partner TailnetInUse
- expect secret/kube-system/tailsyncer-tailnet-partner:
    data: {client_id: id}

- strip-finalizers tailnet/partner
- expect problem proxygroup/partner ProxyGroupTailnetUnavailable
- wait drift
- expect proxies partner:
    advertises: [db, old]
- delete service/old
- expect problem service/old TailscaleAPIRefused "describe tailnet partner"
- expect proxies partner:
    advertises: [db]
    config: {ServerURL: $api/tailnets/partner}

- tailnet-resource partner
- expect gone service/old
- on partner
- expect tailnet:
    services: !only {db: {}}
