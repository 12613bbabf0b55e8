# A LoadBalancer for the tailnet is not opened on the Nodes, unless it names a NodePort.
- core
- group ingress
- service closed
- service alone --group=none
- expect ready service/closed service/alone
- expect service/closed:
    metadata: {annotations: !lacks [tailsyncer.dev/status]}
    spec: {allocateLoadBalancerNodePorts: false, ports: [{nodePort: null}]}
- expect service/alone:
    spec: {allocateLoadBalancerNodePorts: false, ports: [{nodePort: null}]}

- service named:
    spec: {ports: [{name: http, port: 80, nodePort: 30080}]}
- expect problem service/named NodePortsOpen "at port 30080"
- expect ready service/named

# One that the webhook missed keeps its NodePorts, which something may use, until its owner follows the warning.
- stop
- service missed --group=none
- start
- expect problem service/missed NodePortsOpen
- patch service/missed:
    spec: {allocateLoadBalancerNodePorts: false, ports: [{name: http, port: 80}]}
- expect service/missed:
    metadata: {annotations: !lacks [tailsyncer.dev/status]}
    spec: {ports: [{nodePort: null}]}
