# No tenant's key is copied until an administrator allows it, and the copies go when that is taken back.
- group ingress --router
- backend web
- certificate wiki-tls wiki.corp.example.com
- ingress wiki:
    spec: {tls: [{hosts: [wiki.corp.example.com], secretName: wiki-tls}]}
- ingress bare --host=bare.corp.example.com
- ingress own --group=none --host=own.corp.example.com
- expect ready ingress/wiki ingress/bare ingress/own
- expect problem ingress/wiki DomainNotServed "needs an administrator to set --allow-own-certificates"
- expect problem ingress/bare DomainNotServed "needs a secretName in spec.tls"
- expect problem ingress/own DomainNotServed "host own.corp.example.com is served only as own.example.ts.net, by a dedicated proxy"
- ingress short:
    spec: {tls: [{hosts: [short], secretName: wiki-tls}]}
- expect problem ingress/short FieldIgnored spec.tls.secretName
- stays router ingress: !only {certificates: 0}

- reconfigure --allow-own-certificates
- expect router ingress: !only {certificates: 2, wiki: {}}
- reconfigure
- expect router ingress: !only {certificates: 0}
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{hostname: wiki.example.ts.net}]}}}
