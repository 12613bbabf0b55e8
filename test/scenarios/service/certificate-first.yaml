# The certificate does not wait for a backend, whose Pods cannot start without it.
- only offline
- group ingress
- service db:
    metadata: {annotations: {tailsyncer.dev/certificate-secret: db-tls}}
- endpoints db none
- expect secret/db-tls:
    data: {tls.crt: !not null}
- expect problem service/db NoReadyEndpoints
- endpoints db ready
- expect ready service/db

- deny secret
- delete secret/db-tls
- expect problem service/db CertificateSecretNotWritten default/db-tls
- allow secret
- wait 1m
- expect events service/db: null

# The copy comes back with a VIPService that was deleted by mistake.
- delete vipservice/db
- settle
- expect ready service/db vipservice/db
- expect secret/db-tls:
    data: {tls.crt: !not null}
- expect tailnet:
    certificates: {db: 1}
