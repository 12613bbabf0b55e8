# The stock operator's manifests say "externalName: placeholder", and work as they are written.
- core
- group egress
- egress db
- expect service/db:
    metadata: {annotations: !lacks [tailsyncer.dev/status, tailsyncer.dev/readmit]}
    spec: {externalName: ts-db-e8853f44e6.tailscale.svc.cluster.local}
    status: {conditions: {TailscaleEgressSvcReady: {status: "True"}}}
- expect events service/db: !lacks {reason: ExternalNameMismatch}

# Applying it again never shows the placeholder.
- stop metacontroller
- egress db
- expect service/db:
    spec: {externalName: ts-db-e8853f44e6.tailscale.svc.cluster.local}

# Writes go on while the syncer is down, and are corrected when it is back.
- stop
- egress db
- egress cache
- expect service/db:
    spec: {externalName: placeholder}
- start
- expect service/db:
    spec: {externalName: ts-db-e8853f44e6.tailscale.svc.cluster.local}
- expect service/cache:
    metadata: {annotations: !lacks [tailsyncer.dev/readmit]}
    spec: {externalName: !contains ts-cache-}
- stays
