# Of claims that the binder sees together, the oldest wins.
- group ingress
- backend web
- stop
- service older --host=web
- wait 1s
- ingress newer --host=web
- start
- expect ready service/older
- expect problem ingress/newer HostnameTaken "Service default/older"
