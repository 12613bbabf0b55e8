# A long wait for a certificate points at approval and at the tags. An expired certificate is not ready.
- only offline
- group ingress:
    spec: {tags: [tag:proxy]}
- backend web
- hold certificates
- ingress web
- expect problem ingress/web WaitingForCertificate
- wait 10m
- expect problem ingress/web CertificateOverdue "the proxies of ProxyGroup ingress"
- expect vipservice/web:
    status: {conditions: {Ready: {message: !contains '"autoApprovers": {"services": {"tag:k8s": ["tag:proxy"]}}'}}}
- release certificates
- expect ready ingress/web vipservice/web

- patch secret/tailscale/web.example.ts.net:
    stringData:
      tls.crt: |
        -----BEGIN CERTIFICATE-----
        MIHSMIGFoAMCAQICAQEwBQYDK2VwMAAwHhcNMjAwMTAxMDAwMDAwWhcNMjAwNDAx
        MDAwMDAwWjAAMCowBQYDK2VwAyEAyt5qVKtDmOhDJjNT1Z6JMgVIVoIUdUqYmLDJ
        TnHgrhujJDAiMCAGA1UdEQEB/wQWMBSCEndlYi5leGFtcGxlLnRzLm5ldDAFBgMr
        ZXADQQBYSldi3qx30oM/GJ2BkoRpdWTcuYSJZxodpwVm0usIlywBOu18PEU+CTIg
        sCh2WqTaq8ZR22IWiLZSkJLYoIoL
        -----END CERTIFICATE-----
- expect problem ingress/web CertificateExpired
- expect vipservice/web:
    status: {conditions: {Ready: {status: False}}}
