# One write gives an Ingress to another class, and strips our label and finalizer. Its claim is withdrawn all the same,
# even if it has no status to show that it was ours, and even if its label came with a copy.
- core
- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web
- ingress copy --host=web:
    metadata: {labels: {tailsyncer.dev/marked: another}}
- expect problem ingress/copy HostnameTaken
- expect mark: !len 2

- patch ingress/copy:
    metadata: {labels: null, finalizers: null, annotations: null}
    spec: {ingressClassName: nginx}
- expect exposure: !len 1
- expect mark: !len 1
- expect ingress/copy:
    metadata: {labels: null, finalizers: null, annotations: null}

# An Ingress of another class gets nothing, whatever its annotations.
- ingress theirs:
    spec: {ingressClassName: nginx}
- settle
- stays ingress/theirs:
    metadata: {labels: null, finalizers: null}
