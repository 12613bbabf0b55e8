# A group that cannot work is refused with the reason, and nothing is created.
- core

- group a-name-of-fifty-three-characters-is-one-too-many-here
- expect problem proxygroup/a-name-of-fifty-three-characters-is-one-too-many-here ProxyGroupInvalid "has 53 characters"

- group elsewhere:
    spec: {tailnet: other}
- expect problem proxygroup/elsewhere ProxyGroupTailnetUnavailable "does not exist"

- apply:
    kind: Secret
    metadata: {name: taken-1, namespace: tailscale}
    stringData: {password: theirs}
- group taken
- expect problem proxygroup/taken NameCollision "Secret tailscale/taken-1 exists"
- expect events proxygroup/taken: !contains [{type: Warning, reason: NameCollision}]

- stays statefulset: null
- stays secret --namespace=tailscale:
    - {metadata: {name: taken-1, ownerReferences: null}, data: !only {password: theirs}}
- expect tailnet:
    keysMinted: 0

# A group that is running stops short of the name, and carries on.
- group taken --replicas=1
- expect ready proxygroup/taken
- group taken --replicas=2
- expect problem proxygroup/taken NameCollision "Secret tailscale/taken-1 exists"
- stays secret/tailscale/taken-1:
    metadata: {ownerReferences: null}
- expect role/tailscale/taken:
    rules: !contains [{resourceNames: [taken-0]}]
- expect statefulset/tailscale/taken:
    spec: {replicas: 1}

- delete secret/tailscale/taken-1
- expect ready proxygroup/taken
