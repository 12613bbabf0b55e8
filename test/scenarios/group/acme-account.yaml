# Ingress groups may share an ACME account for each tailnet, in a Secret that outlives them.
- group ingress --replicas=1
- expect pod/tailscale/ingress-0:
    spec: {containers: [{env: {TS_DEBUG_ACME_FORCE_RENEWAL: {value: "true"}, TS_ACME_ACCOUNT_SECRET_NAME: null}}]}
- stays gone secret/tailscale/tailscale-acme-accounts

- annotate proxygroup/ingress tailscale.com/share-acme-account=true
- expect pod/tailscale/ingress-0:
    spec:
      containers:
        - env:
            TS_DEBUG_ACME_FORCE_RENEWAL: null
            TS_ACME_ACCOUNT_SECRET_NAME: {value: tailscale-acme-accounts}
            TS_ACME_ACCOUNT_FIELD: {value: _default.acme-account.key.pem}
- expect role/tailscale/ingress:
    rules: !contains [{resourceNames: [ingress-0, tailscale-acme-accounts], verbs: [get, patch, update]}]
- expect secret/tailscale/tailscale-acme-accounts:
    data: null
- expect proxygroup/ingress:
    status: {conditions: {Ready: {status: "True", message: !lacks annotation}}}
- patch secret/tailscale/tailscale-acme-accounts:
    stringData: {_default.acme-account.key.pem: key}

# The flag is the default, and only ingress groups share.
- reconfigure --share-acme-account
- tailnet-resource partner
- group far --replicas=1:
    spec: {tailnet: partner}
- group egress --replicas=1:
    metadata: {annotations: {tailscale.com/share-acme-account: "true"}}
- annotate proxygroup/ingress tailscale.com/share-acme-account=false
- expect pod/tailscale/far-0:
    spec: {containers: [{env: {TS_ACME_ACCOUNT_FIELD: {value: partner.acme-account.key.pem}}}]}
- expect pod/tailscale/ingress-0:
    spec: {containers: [{env: {TS_DEBUG_ACME_FORCE_RENEWAL: {value: "true"}, TS_ACME_ACCOUNT_SECRET_NAME: null}}]}
- expect events proxygroup/egress: !contains [{reason: UnsupportedAnnotation, message: !contains "of type ingress"}]
- expect role/tailscale/egress:
    rules: [{resources: [events]}, {resourceNames: [egress-0]}]

# An image that cannot share goes on renewing as one with an account of its own must.
- reconfigure --share-acme-account --proxy-image=tailscale/tailscale:v1.102.5
- expect pod/tailscale/far-0:
    spec: {containers: [{env: {TS_DEBUG_ACME_FORCE_RENEWAL: {value: "true"}, TS_ACME_ACCOUNT_SECRET_NAME: null}}]}
- expect events proxygroup/far: !contains [{reason: ProxyImageTooOld, message: !contains "account of its own"}]

- delete proxygroup/far
- expect gone proxygroup/far
- stays secret/tailscale/tailscale-acme-accounts:
    data: {_default.acme-account.key.pem: key}
- delete secret/tailscale/tailscale-acme-accounts
