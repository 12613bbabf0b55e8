# An own domain does not wait for the certificate of the name on the tailnet. A name with neither is not advertised.
- flags --allow-own-certificates
- group ingress --router
- backend web
- hold certificates
- ingress wiki:
    spec: {tls: [{hosts: [wiki.example.com], secretName: wiki-tls}]}
- expect problem ingress/wiki CertificateNotFound
- stays proxies ingress: {advertises: null}
- certificate wiki-tls wiki.example.com
- expect proxies ingress: {advertises: [wiki]}
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{ip: !not null}, {ip: !not null}]}}}
- release certificates
- expect router ingress: {certificates: 2}

# Another controller's Ingress keeps none of our addresses.
- patch ingress/wiki: {spec: {ingressClassName: nginx}}
- expect ingress/wiki: {status: {loadBalancer: {ingress: null}}}
- expect router ingress: !only {certificates: 0}
