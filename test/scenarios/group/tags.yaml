# Editing spec.tags retags the devices, or a condition says why not.
- tailnet allow-tags tag:k8s tag:edge
- group ingress
- expect ready proxygroup/ingress

- group ingress:
    spec: {tags: [tag:nope]}
- expect proxygroup/ingress:
    status:
      conditions:
        DevicesTagged: {status: "False", reason: TailscaleAPIRefused, message: !contains '"tagOwners": {"tag:nope": ["tag:k8s-operator"]}'}
        Ready: {status: "True"}

- group ingress:
    spec: {tags: [tag:edge]}
- expect tailnet:
    devices: !only {ingress-0: {tags: [tag:edge]}, ingress-1: {tags: [tag:edge]}}
    keysMinted: 2
- expect proxygroup/ingress:
    status: {conditions: {DevicesTagged: {status: "True"}}}

# A renamed and retagged device is still known for ours when the group goes.
- group ingress:
    spec: {tags: [tag:edge], hostnamePrefix: edge}
- expect proxygroup/ingress:
    status: {devices: [{hostname: edge-0}, {hostname: edge-1}]}
