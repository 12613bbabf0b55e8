# Shards, NameLists and Answers are made again, and meanwhile no name goes dark.
- core
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- settle
- snapshot

- delete namelist
- settle
- delete answer
- settle
- delete shard
- expect shard/17:
    status: {tally: !contains default}
- settle
- expect unchanged ingress/web service/db configmap/tailscale/ingress-ingress-config secret/tailscale/ingress-0-config
- expect answer: !len 2

# Changes flow again.
- backend other
- ingress web --backend=other
- delete service/db
- expect gone service/db
- expect proxies ingress: {advertises: [web]}
