# Deleting an object and applying it again does not give its name to another namespace, which waits 10 minutes.
- only offline
- group ingress --replicas=1
- backend web
- backend other/web
- ingress web
- ingress solo --group=none
- expect ready ingress/web ingress/solo
- ingress other/web
- ingress other/solo
- delete ingress/web ingress/solo
- expect gone ingress/web ingress/solo
- expect tailnet:
    services: null
    devices: !only {ingress-0: {}}
- restart
- wait 9m
- expect problem ingress/other/web HostnameTaken "reserved for its last holder, in namespace default"
- expect problem ingress/other/solo HostnameTaken "reserved for its last holder"
- ingress web
- ingress solo --group=none
- expect ready ingress/web ingress/solo

# A device waits too, and each departure starts the time again.
- delete ingress/other/web
- delete ingress/web ingress/solo
- expect gone ingress/web ingress/solo
- ingress other/device --group=none --host=web
- wait 9m
- expect tailnet:
    services: null
    devices: !only {ingress-0: {}}
- wait 1m
- expect ready ingress/other/device ingress/other/solo
