# A certificate that is missing, damaged, expired or for another name harms only its own host, and says why.
- flags --allow-own-certificates
- group ingress --router
- backend web
- certificate good-tls good.example.com
- ingress good:
    spec: {tls: [{hosts: [good.example.com], secretName: good-tls}]}
- ingress wiki:
    spec: {tls: [{hosts: [wiki.example.com], secretName: wiki-tls}]}
- expect problem ingress/wiki CertificateNotFound "Secret default/wiki-tls does not exist"
- expect proxies ingress: {advertises: [good, wiki]}
- expect router ingress:
    wiki: {"443": {listeners: {wiki.example.com: {certificates: null}, wiki.example.ts.net: {certificates: !len 1}}}}

- certificate wiki-tls wiki.example.com:
    stringData: {tls.key: "a password"}
- expect problem ingress/wiki CertificateInvalid "Secret default/wiki-tls"
- expect secret/tailscale/ingress-router: {data: {table.json: !lacks "a password"}}
- certificate wiki-tls wiki.example.com --padding=20000
- expect problem ingress/wiki CertificateInvalid "more than 16 KiB"
- certificate wiki-tls other.example.com
- expect problem ingress/wiki CertificateMismatch "is not for wiki.example.com"
- certificate wiki-tls wiki.example.com --expired
- expect problem ingress/wiki OwnCertificateExpired "expired at 2001-01-01"
- certificate wiki-tls wiki.example.com
- expect ingress/wiki: {metadata: {annotations: {tailsyncer.dev/status: null}}}
- expect router ingress:
    wiki: {"443": {listeners: {wiki.example.com: {certificates: [{id: !capture last}]}}}}

# The last good certificate outlasts a bad edit, but not its Secret.
- patch secret/wiki-tls: {stringData: {tls.crt: damaged}}
- expect problem ingress/wiki CertificateInvalid
- stays router ingress:
    wiki: {"443": {listeners: {wiki.example.com: {certificates: [{id: $last}]}}}}
- delete secret/wiki-tls
- expect router ingress:
    certificates: 3
    wiki: {"443": {listeners: {wiki.example.com: {certificates: null}}}}
    good: {"443": {listeners: {good.example.com: {certificates: !len 1}}}}
- stays ingress/good: {metadata: {annotations: {tailsyncer.dev/status: null}}}

# A Secret of that name in another namespace is not the Ingress's.
- certificate other/wiki-tls wiki.example.com
- stays router ingress: {certificates: 3}
