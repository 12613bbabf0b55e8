# A namespace that has its fill of claims makes no more, and holds up no other.
- flags --max-claims-per-namespace=2
- group ingress
- backend web
- ingress one
- ingress two
- expect ready ingress/one ingress/two
- ingress three
- service other/db
- expect problem ingress/three TooManyClaims "the 2 claims"
- expect ready service/other/db
- expect exposure --namespace=default: !len 2

- ingress two --host=renamed
- expect ingress/two:
    status: {loadBalancer: {ingress: [{hostname: renamed.example.ts.net}]}}
- delete ingress/one
- expect ready ingress/three
