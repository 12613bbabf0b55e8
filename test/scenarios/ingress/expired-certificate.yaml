# A name whose certificate has expired is not ready until it has another.
- group ingress
- backend web
- ingress web
- expect ready ingress/web

# It expired at the start of 2001.
- patch secret/tailscale/web.example.ts.net:
    stringData:
      tls.crt: |
        -----BEGIN CERTIFICATE-----
        MIHKMH4CAQEwBQYDK2VwMBIxEDAOBgNVBAMMB2V4cGlyZWQwHhcNMDAxMDAxMDAw
        MDAwWhcNMDEwMTAxMDAwMDAwWjASMRAwDgYDVQQDDAdleHBpcmVkMCowBQYDK2Vw
        AyEAXV/6jO+Ao15+IfvGnMWIPJ5INepxZBGjXBdiedceQa0wBQYDK2VwA0EA05Tc
        7aMFGe/n/gY8I/fE4jRuoM0E+99X33MDEdxY8flT2sW0YqlcZ9kRU9jC7oYxmp8N
        qJSBpmW/9QEPUXIJAQ==
        -----END CERTIFICATE-----
- expect problem ingress/web CertificateExpired 2001-01-01
- expect events ingress/web: [{type: Warning, reason: CertificateExpired}]
- expect exposure: [{conditions: [{reason: CertificateExpired}]}]
- expect ingress/web:
    status: {loadBalancer: {ingress: null}}

- delete secret/tailscale/web.example.ts.net
- expect ready ingress/web
- expect events ingress/web: null
