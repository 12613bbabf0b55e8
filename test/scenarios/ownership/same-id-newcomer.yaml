# A cluster that was given another's operator ID stops serving its name once that cluster has shown that it runs.
- group ingress --replicas=1
- tailnet join db $us
- tailnet put db:
    annotations:
      tailsyncer.dev/instances: '[{"operatorID":"$us","id":"production","seen":"2099-01-01T00:00:00Z"}]'
- service db
- expect problem service/db InvalidTailscaleService "the cluster production"
- stays proxies ingress: {advertises: null}
- delete service/db
- expect gone service/db vipservice
- expect tailnet:
    services: {db: {owners: [$us]}}
- tailnet delete db
