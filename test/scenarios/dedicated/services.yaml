# Each sort of Service that names no group gets a privileged proxy with its target.
- core
- flags --allow-external-name-backends
- service db --group=none
- egress out --group=none --fqdn=Host.example.ts.net.:
    spec: {ports: null}
- apply:
    kind: Service
    metadata:
      name: ext
      annotations: {tailscale.com/expose: "true"}
    spec: {type: ExternalName, externalName: db.example.com}

- expect tailnet:
    devices: !only {db: {addresses: [!capture address, !not null]}, default-out: {id: !capture out}, default-ext: {}}
- expect service/db:
    spec: {clusterIP: !capture target}
    status:
      loadBalancer: {ingress: [!only {hostname: db.example.ts.net}, {ip: $address}]}
      conditions: {TailscaleProxyReady: {status: True, reason: ProxyCreated}}
- expect pod/tailscale/ts-db-6485ac45a1-0:
    spec: {containers: [{env: {TS_DEST_IP: {value: $target}}}]}
- expect pod/tailscale/ts-ext-a7745f135e-0:
    spec: {containers: [{env: {TS_EXPERIMENTAL_DEST_DNS_NAME: {value: db.example.com}}}]}
- expect service/ext:
    status: {loadBalancer: {ingress: null}, conditions: {TailscaleProxyReady: {status: True}}}
- expect pod/tailscale/ts-out-7218765988-0:
    spec: {containers: [{readinessProbe: null, env: {TS_TAILNET_TARGET_FQDN: {value: host.example.ts.net.}}}]}

# An egress Service leads to its proxy.
- expect service/out:
    spec: {externalName: ts-out-7218765988.tailscale.svc.cluster.local}
    status: {conditions: {TailscaleProxyReady: {status: True}}}
- patch service/out:
    metadata: {annotations: {tailscale.com/tailnet-fqdn: null, tailscale.com/ts-tailnet-target-ip: 100.64.0.9}}
- expect pod/tailscale/ts-out-7218765988-0:
    spec: {containers: [{env: {TS_TAILNET_TARGET_IP: {value: 100.64.0.9}, TS_TAILNET_TARGET_FQDN: null}}]}
- expect service/out:
    metadata: {annotations: !lacks tailsyncer.dev/status}
    status: {conditions: {TailscaleProxyReady: {status: True}}}
- stays tailnet:
    devices: {default-out: {id: $out}}

- annotate service/ext tailscale.com/expose-
- expect service/ext:
    metadata: {labels: null, finalizers: null, annotations: !lacks tailsyncer.dev/status}
    status: {conditions: null}
- expect tailnet:
    devices: !only {db: {}, default-out: {}}
