# A limit on one namespace's egress targets makes every route private to its own namespace.
- group egress --replicas=1
- egress out --committed
- egress solo --group=none
- apply: {kind: ExposurePolicy, metadata: {name: everyone}, spec: {namespaces: ["*"]}}
- expect ready service/out
- stays egressroute: [{spec: {private: null}}]
- apply: {kind: ExposurePolicy, metadata: {name: limited}, spec: {namespaces: [other], egressTargets: []}}
- expect egressroute: [{spec: {private: true}}]
- expect dedicatedproxy: [{spec: {private: true}}]
