# Of claims that the binder sees together, the oldest wins.
# On a real cluster, the two decorators race to file them.
- only offline
- group ingress
- backend web
- stop
- service older --host=web
- wait 1s
- ingress newer --host=web
- start
- expect ready service/older
- expect problem ingress/newer HostnameTaken "Service default/older"
