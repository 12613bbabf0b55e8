# A backend that ends TLS itself gets the name's certificate, and no port is opened for it.
- core
- group ingress
- service db
- expect ready service/db

# The name stays served while it waits.
- hold certificates
- annotate service/db "tailsyncer.dev/certificate-secret= DB-tls "
- expect proxies ingress:
    serves: {db: !only {Web: {"db.example.ts.net:443": {Handlers: null}}}}
- stays proxies ingress:
    advertises: [db]
    maps: {db: !not null}
- stays gone secret/db-tls
- release certificates
- expect secret/tailscale/db.example.ts.net:
    data: {tls.crt: !capture first, tls.key: !capture key}
- expect secret/db-tls:
    type: kubernetes.io/tls
    data: !only {tls.crt: $first, tls.key: $key}

# The copy follows a new certificate.
- delete secret/tailscale/db.example.ts.net
- expect tailnet:
    certificates: {db: 2}
- expect secret/tailscale/db.example.ts.net:
    data: {tls.crt: !capture second}
- expect secret/db-tls:
    data: {tls.crt: $second}

# Someone else's Secret is left alone.
- apply:
    kind: Secret
    metadata: {name: theirs}
    stringData: {password: secret}
- annotate service/db tailsyncer.dev/certificate-secret=theirs
- expect problem service/db CertificateSecretTaken default/theirs
- stays secret/theirs:
    data: !only {password: secret}
- annotate service/db tailsyncer.dev/certificate-secret=true
- expect problem service/db IngressSvcInvalid "such as db-tls"

# It works with forwarding too, and goes with the annotation.
- annotate service/db tailsyncer.dev/certificate-secret=db-tls tailsyncer.dev/tcp-forward=true
- expect proxies ingress:
    serves: {db: {TCP: !only {"80": {TerminateTLS: null}}, Web: !not null}}
- expect secret/db-tls:
    data: {tls.crt: $second}
- annotate service/db tailsyncer.dev/certificate-secret-
- expect gone secret/db-tls
