# Another running cluster has our operator ID. We say so, and leave it the name.
- group ingress
- service db
- expect ready service/db
- tailnet put db:
    annotations:
      tailsyncer.dev/instances: '[{"operatorID":"$us","id":"copy","seen":"2099-01-01T00:00:00Z"}]'
- wait drift
- expect problem service/db DuplicateOperatorID "UID copy"
- expect ready service/db
- delete service/db
- expect gone service/db vipservice
- expect tailnet:
    services: {db: {owners: [$us]}}
- tailnet delete db
