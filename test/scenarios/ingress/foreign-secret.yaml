# Someone else's Secret that has the certificate's name is left alone.
- group ingress
- backend web
- apply:
    kind: Secret
    metadata: {namespace: tailscale, name: web.example.ts.net}
    stringData: {password: theirs}
- ingress web
- expect problem ingress/web CertificateSecretTaken
- stays secret/tailscale/web.example.ts.net:
    metadata: {ownerReferences: null, labels: null}
- delete secret/tailscale/web.example.ts.net
- expect ready ingress/web
