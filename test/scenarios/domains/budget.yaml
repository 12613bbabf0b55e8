# A namespace's certificates count against its room. The one that does not fit harms no other.
- only offline
- flags --allow-own-certificates --max-claims-per-namespace=10
- group ingress --router
- backend web
- backend other/web
- certificate one a.example.com --padding=14800
- certificate two a.example.com --padding=14800
- certificate three a.example.com --padding=14800
- certificate four a.example.com --padding=14800
- certificate five a.example.com --padding=14800
- ingress a:
    spec: {tls: [{hosts: [a.example.com], secretName: two}, {hosts: [a.example.com], secretName: three}]}
- expect router ingress: {certificates: 3}
- ingress a:
    spec:
      tls:
        - {hosts: [a.example.com], secretName: one}
        - {hosts: [a.example.com], secretName: four}
        - {hosts: [a.example.com], secretName: five}
        - {hosts: [a.example.com], secretName: two}
        - {hosts: [a.example.com], secretName: three}
- expect problem ingress/a ProxyGroupFull "Secret default/five"
- stays router ingress: {certificates: 5}
- ingress more:
    spec: {tls: [{hosts: [more.example.com], secretName: one}]}
- expect problem ingress/more ClaimTooLarge "namespace default would have more"

- certificate other/tls b.example.com
- ingress other/b:
    spec: {tls: [{hosts: [b.example.com], secretName: tls}]}
- expect router ingress: {b: {"443": {listeners: {b.example.com: {certificates: !len 1}}}}}
