---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: vipservices.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    categories:
    - tailsyncer
    kind: VIPService
    listKind: VIPServiceList
    plural: vipservices
    shortNames:
    - vip
    singular: vipservice
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.fqdn
      name: Hostname
      type: string
    - jsonPath: .spec.proxyGroup
      name: Group
      type: string
    - jsonPath: .status.owner
      name: Owner
      type: string
    - jsonPath: .status.addresses[0]
      name: Address
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          VIPService is one name on the tailnet: a Tailscale Service and its
          certificate. The binder makes one for each claimed hostname and names it so.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: VIPServiceSpec is the claim that won the name.
            properties:
              formerGroups:
                description: FormerGroups keep serving during a move, until proxyGroup
                  does.
                items:
                  type: string
                type: array
              fqdn:
                description: |-
                  FQDN is the full name. Nothing is made in the tailnet until it is known,
                  which is when a replica of the group has logged in.
                type: string
              holder:
                description: Holder is the object that has the name, or had it last.
                properties:
                  kind:
                    description: Kind is Ingress, Service, Gateway or ProxyGroup.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is where the claim was made.
                    type: string
                  namespaceUID:
                    description: NamespaceUID tells the namespace from an earlier
                      one of the same name.
                    type: string
                  tenant:
                    description: Tenant is the namespace of the routes for which a
                      Gateway makes the claim, if it makes one for each hostname.
                    type: string
                  uid:
                    description: UID tells the object from an earlier one of the same
                      name.
                    type: string
                required:
                - kind
                - name
                - namespace
                - uid
                type: object
              inherited:
                description: |-
                  Inherited says that the VIPService came from a backup or replaces a deleted one, so the
                  name may have had an address that its status never showed.
                type: boolean
              keepSeconds:
                description: |-
                  KeepSeconds is how long the address outlives the claim, unless it was the
                  holder that gave the name up.
                format: int64
                type: integer
              offer:
                description: Offer is what the holder serves.
                properties:
                  apiServer:
                    description: APIServer says that a kube-apiserver group answers
                      by itself.
                    type: boolean
                  asksFunnel:
                    description: AsksFunnel says that the Ingress asks to be on the
                      internet, which no group does.
                    type: boolean
                  domains:
                    description: Domains are further hosts of a web offer, sorted.
                      Only a group's router serves them.
                    items:
                      description: Domain is a host outside the tailnet's own domain,
                        under which a group's router serves a web offer too.
                      properties:
                        host:
                          type: string
                        ownRoutes:
                          description: OwnRoutes says that Routes take the place of
                            the web offer's.
                          type: boolean
                        routes:
                          items:
                            description: Route sends the requests for a path to a
                              backend.
                            properties:
                              exact:
                                description: Exact leaves out everything under the
                                  path.
                                type: boolean
                              host:
                                description: |-
                                  Host is the backend's IP address or DNS name. Without one, the route's
                                  requests get an error.
                                type: string
                              lookup:
                                description: |-
                                  Lookup is <service>/<port name> for a headless backend whose port number
                                  only its EndpointSlices know.
                                type: string
                              mount:
                                description: Mount is the path, a prefix of whole
                                  segments unless the route is exact.
                                type: string
                              number:
                                description: Number is the backend's port, unless
                                  it has to be looked up.
                                format: int32
                                type: integer
                              service:
                                description: Service names the Service, in the claim's
                                  namespace, whose cluster IP the host is.
                                type: string
                              tls:
                                description: TLS says that the backend speaks HTTPS.
                                  Its certificate is not checked.
                                type: boolean
                            required:
                            - mount
                            type: object
                          type: array
                        secrets:
                          description: Secrets name TLS Secrets in the claim's namespace.
                            A claim never holds a key.
                          items:
                            type: string
                          type: array
                      required:
                      - host
                      type: object
                    type: array
                  exclusive:
                    description: Exclusive keeps other clusters from sharing the name.
                    type: boolean
                  hostname:
                    description: Hostname is a DNS label. The Tailscale Service is
                      svc:<hostname>.
                    type: string
                  needsEndpoints:
                    description: |-
                      NeedsEndpoints names Services in the claim's namespace. If it is set, the
                      name is advertised only while one of them has a ready endpoint.
                    items:
                      type: string
                    type: array
                  retainSeconds:
                    description: RetainSeconds is how long the address and the certificate
                      outlive the claim.
                    format: int64
                    type: integer
                  routed:
                    description: Routed serves a Gateway's listeners, through the
                      group's router.
                    properties:
                      listeners:
                        description: Listeners are sorted by port, and then the most
                          specific hostname first. Those of one port agree on TLS.
                        items:
                          description: Listener takes the requests for some hostnames
                            on one port of a name.
                          properties:
                            certificates:
                              description: |-
                                Certificates name TLS Secrets that the source is allowed to use. A claim never holds a key.
                                A reference with no name stands for one that the source may not use, so that the listener fails its handshakes.
                              items:
                                description: SecretReference names a Secret.
                                properties:
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                required:
                                - name
                                - namespace
                                type: object
                              type: array
                            hostname:
                              description: Hostname is exact, a wildcard such as *.example.com,
                                or empty for any.
                              type: string
                            name:
                              description: Name is the Gateway's name for the listener.
                                Problems with its certificates are told under it.
                              type: string
                            port:
                              format: int32
                              type: integer
                            rules:
                              description: Rules are in order of precedence.
                              items:
                                description: Rule is one match of a route for one
                                  hostname, and what is done with its requests.
                                properties:
                                  backendTimeoutMillis:
                                    description: BackendTimeoutMillis bounds the exchange
                                      with the backend. Zero is no bound.
                                    format: int64
                                    type: integer
                                  backends:
                                    description: Backends share the requests by weight.
                                      With none, and no redirect, the answer is an
                                      error.
                                    items:
                                      description: Backend is where requests go.
                                      properties:
                                        filters:
                                          items:
                                            description: Filter has one of its fields.
                                            properties:
                                              redirect:
                                                description: Target is a URL, in which
                                                  what is left out stays as the request
                                                  had it.
                                                properties:
                                                  hostname:
                                                    type: string
                                                  path:
                                                    description: Path replaces the
                                                      whole path.
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  prefix:
                                                    description: Prefix replaces the
                                                      part of the path that matched.
                                                    type: string
                                                  scheme:
                                                    type: string
                                                  status:
                                                    description: Status is that of
                                                      a redirect, 302 by default.
                                                    format: int32
                                                    type: integer
                                                type: object
                                              requestHeaders:
                                                description: HeaderChange sets, adds
                                                  and removes headers, in that order.
                                                properties:
                                                  add:
                                                    items:
                                                      description: Pair is a header
                                                        or a query parameter.
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                  remove:
                                                    items:
                                                      type: string
                                                    type: array
                                                  set:
                                                    items:
                                                      description: Pair is a header
                                                        or a query parameter.
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                type: object
                                              responseHeaders:
                                                description: HeaderChange sets, adds
                                                  and removes headers, in that order.
                                                properties:
                                                  add:
                                                    items:
                                                      description: Pair is a header
                                                        or a query parameter.
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                  remove:
                                                    items:
                                                      type: string
                                                    type: array
                                                  set:
                                                    items:
                                                      description: Pair is a header
                                                        or a query parameter.
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                type: object
                                              rewrite:
                                                description: Rewrite changes the hostname
                                                  and the path that the backend sees.
                                                properties:
                                                  hostname:
                                                    type: string
                                                  path:
                                                    description: Path replaces the
                                                      whole path.
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  prefix:
                                                    description: Prefix replaces the
                                                      part of the path that matched.
                                                    type: string
                                                  scheme:
                                                    type: string
                                                  status:
                                                    description: Status is that of
                                                      a redirect, 302 by default.
                                                    format: int32
                                                    type: integer
                                                type: object
                                            type: object
                                          type: array
                                        host:
                                          description: Host is an IP address or a
                                            DNS name. Without one, the backend's share
                                            of the requests gets an error.
                                          type: string
                                        port:
                                          format: int32
                                          type: integer
                                        protocol:
                                          description: Protocol is what a backend
                                            speaks. The default is HTTP/1.1 without
                                            TLS.
                                          enum:
                                          - H2C
                                          - HTTPS
                                          type: string
                                        service:
                                          description: Service is <namespace>/<name>
                                            of the Service whose cluster IP the host
                                            is. The router does not read it.
                                          type: string
                                        weight:
                                          description: Weight is the backend's share.
                                            One of weight zero gets no request.
                                          format: int32
                                          type: integer
                                      required:
                                      - weight
                                      type: object
                                    type: array
                                  filters:
                                    description: Filters apply in order, before those
                                      of the backend.
                                    items:
                                      description: Filter has one of its fields.
                                      properties:
                                        redirect:
                                          description: Target is a URL, in which what
                                            is left out stays as the request had it.
                                          properties:
                                            hostname:
                                              type: string
                                            path:
                                              description: Path replaces the whole
                                                path.
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            prefix:
                                              description: Prefix replaces the part
                                                of the path that matched.
                                              type: string
                                            scheme:
                                              type: string
                                            status:
                                              description: Status is that of a redirect,
                                                302 by default.
                                              format: int32
                                              type: integer
                                          type: object
                                        requestHeaders:
                                          description: HeaderChange sets, adds and
                                            removes headers, in that order.
                                          properties:
                                            add:
                                              items:
                                                description: Pair is a header or a
                                                  query parameter.
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              type: array
                                            remove:
                                              items:
                                                type: string
                                              type: array
                                            set:
                                              items:
                                                description: Pair is a header or a
                                                  query parameter.
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              type: array
                                          type: object
                                        responseHeaders:
                                          description: HeaderChange sets, adds and
                                            removes headers, in that order.
                                          properties:
                                            add:
                                              items:
                                                description: Pair is a header or a
                                                  query parameter.
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              type: array
                                            remove:
                                              items:
                                                type: string
                                              type: array
                                            set:
                                              items:
                                                description: Pair is a header or a
                                                  query parameter.
                                                properties:
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                required:
                                                - name
                                                - value
                                                type: object
                                              type: array
                                          type: object
                                        rewrite:
                                          description: Rewrite changes the hostname
                                            and the path that the backend sees.
                                          properties:
                                            hostname:
                                              type: string
                                            path:
                                              description: Path replaces the whole
                                                path.
                                              type: string
                                            port:
                                              format: int32
                                              type: integer
                                            prefix:
                                              description: Prefix replaces the part
                                                of the path that matched.
                                              type: string
                                            scheme:
                                              type: string
                                            status:
                                              description: Status is that of a redirect,
                                                302 by default.
                                              format: int32
                                              type: integer
                                          type: object
                                      type: object
                                    type: array
                                  grpc:
                                    description: GRPC says that the rule is a GRPCRoute's,
                                      whose errors are gRPC statuses.
                                    type: boolean
                                  hostname:
                                    description: Hostname is exact, a wildcard such
                                      as *.example.com, or empty for any that the
                                      listener takes.
                                    type: string
                                  match:
                                    description: Match holds if all of its parts do.
                                    properties:
                                      exact:
                                        type: boolean
                                      headers:
                                        items:
                                          description: Pair is a header or a query
                                            parameter.
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      method:
                                        type: string
                                      path:
                                        description: Path is a prefix of whole segments,
                                          unless the match is exact.
                                        type: string
                                      pathSuffix:
                                        description: PathSuffix must end the path.
                                          It serves a gRPC match on a method of any
                                          service.
                                        type: string
                                      query:
                                        items:
                                          description: Pair is a header or a query
                                            parameter.
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    required:
                                    - path
                                    type: object
                                  timeoutMillis:
                                    description: TimeoutMillis bounds the whole exchange.
                                      Zero is no bound.
                                    format: int64
                                    type: integer
                                required:
                                - match
                                type: object
                              type: array
                            tls:
                              description: TLS says that the router ends TLS. With
                                no certificates, it uses the name's own ts.net certificate.
                              type: boolean
                          required:
                          - name
                          - port
                          type: object
                        type: array
                    required:
                    - listeners
                    type: object
                  staysShared:
                    description: |-
                      StaysShared says that the name is exclusive only by default. If this cluster
                      shares it already, that goes on.
                    type: boolean
                  stream:
                    description: Stream passes connections to a Service.
                    properties:
                      certificateSecret:
                        description: |-
                          CertificateSecret names a Secret, in the claim's namespace, that gets the
                          name's certificate and key, for a backend that ends TLS itself.
                        type: string
                      clusterIPs:
                        description: ClusterIPs are the Service's addresses, the primary
                          one first.
                        items:
                          type: string
                        type: array
                      forward:
                        description: |-
                          Forward accepts connections on the declared TCP ports only. Without it
                          the whole address is translated to the cluster IP.
                        type: boolean
                      ports:
                        description: Ports are the Service's declared ports.
                        items:
                          description: StreamPort is one declared port of a Service.
                          properties:
                            number:
                              description: Number is the port, the same on the tailnet
                                and on the Service.
                              format: int32
                              type: integer
                            protocol:
                              description: Protocol is TCP, UDP or SCTP.
                              type: string
                            terminateTLS:
                              description: TerminateTLS decrypts connections with
                                the name's certificate.
                              type: boolean
                          required:
                          - number
                          - protocol
                          type: object
                        type: array
                      proxyProtocol:
                        description: ProxyProtocol is the version of the PROXY header
                          sent to the backend, if any.
                        format: int32
                        maximum: 2
                        minimum: 0
                        type: integer
                    required:
                    - clusterIPs
                    type: object
                  tags:
                    description: Tags are the tags of the Tailscale Service, sorted.
                    items:
                      type: string
                    type: array
                  tenant:
                    description: Tenant is the namespace of the routes for which a
                      Gateway claims the name, if it has a name for each hostname.
                    type: string
                  terms:
                    description: Terms are the syncer's settings under which the holder
                      asked for the name.
                    properties:
                      besideStock:
                        description: BesideStock says that the syncer ran beside the
                          stock operator.
                        type: boolean
                      defaultGroup:
                        description: DefaultGroup says that the object names no group,
                          and was first served under --ungrouped=group.
                        type: boolean
                      defaultLoadBalancer:
                        description: DefaultLoadBalancer is the value of --default-load-balancer.
                        type: boolean
                      hostnameSuffix:
                        description: HostnameSuffix is the value of --hostname-suffix.
                        type: string
                      ingressClass:
                        description: IngressClass is the value of --ingress-class.
                        type: string
                    type: object
                  web:
                    description: Web serves HTTP routes.
                    properties:
                      http:
                        description: HTTP is what port 80 does. It is closed by default.
                        enum:
                        - Serve
                        - Redirect
                        type: string
                      https:
                        description: HTTPS serves the routes on port 443.
                        type: boolean
                      routes:
                        description: Routes are sorted by mount.
                        items:
                          description: Route sends the requests for a path to a backend.
                          properties:
                            exact:
                              description: Exact leaves out everything under the path.
                              type: boolean
                            host:
                              description: |-
                                Host is the backend's IP address or DNS name. Without one, the route's
                                requests get an error.
                              type: string
                            lookup:
                              description: |-
                                Lookup is <service>/<port name> for a headless backend whose port number
                                only its EndpointSlices know.
                              type: string
                            mount:
                              description: Mount is the path, a prefix of whole segments
                                unless the route is exact.
                              type: string
                            number:
                              description: Number is the backend's port, unless it
                                has to be looked up.
                              format: int32
                              type: integer
                            service:
                              description: Service names the Service, in the claim's
                                namespace, whose cluster IP the host is.
                              type: string
                            tls:
                              description: TLS says that the backend speaks HTTPS.
                                Its certificate is not checked.
                              type: boolean
                          required:
                          - mount
                          type: object
                        type: array
                    required:
                    - routes
                    type: object
                required:
                - hostname
                type: object
              operatorID:
                description: OperatorID stands for this cluster among the Tailscale
                  Service's owners.
                type: string
              parts:
                description: Parts are set while the offer's routes are merged from
                  several Ingresses. The holder is one of them.
                items:
                  description: Part is one Ingress's share of a name whose paths come
                    from several.
                  properties:
                    digest:
                      description: Digest stands for the offer that was merged.
                      type: string
                    problem:
                      description: Problem says how the Ingress is not served as it
                        asks, such as by a path that an older one has.
                      properties:
                        message:
                          description: Message is for people.
                          type: string
                        reason:
                          description: Reason is one CamelCase word, listed in the
                            manual.
                          type: string
                      required:
                      - message
                      - reason
                      type: object
                    source:
                      description: Source is the Ingress.
                      properties:
                        kind:
                          description: Kind is Ingress, Service, Gateway or ProxyGroup.
                          type: string
                        name:
                          description: Name is the object's name.
                          type: string
                        namespace:
                          description: Namespace is where the claim was made.
                          type: string
                        namespaceUID:
                          description: NamespaceUID tells the namespace from an earlier
                            one of the same name.
                          type: string
                        tenant:
                          description: Tenant is the namespace of the routes for which
                            a Gateway makes the claim, if it makes one for each hostname.
                          type: string
                        uid:
                          description: UID tells the object from an earlier one of
                            the same name.
                          type: string
                      required:
                      - kind
                      - name
                      - namespace
                      - uid
                      type: object
                  required:
                  - digest
                  - source
                  type: object
                type: array
              phase:
                description: Phase is where the name stands with its holder.
                enum:
                - Unbound
                - Bound
                - Draining
                - Retained
                type: string
              proxyGroup:
                description: ProxyGroup names the group that should serve the name.
                type: string
              restored:
                description: Restored says that the VIPService came from a backup,
                  and its holder may be yet to come.
                type: boolean
              tailnet:
                description: Tailnet names the Tailnet that has the name. It is empty
                  for the default one.
                type: string
              withdrawnAt:
                description: WithdrawnAt is when the holder's claim went away.
                format: date-time
                type: string
            required:
            - phase
            type: object
            x-kubernetes-map-type: atomic
          status:
            default:
              observedGeneration: -1
            description: VIPServiceStatus is what the tailnet and the cluster hold
              for the name.
            properties:
              addresses:
                description: Addresses are set while this cluster is an owner of the
                  Tailscale Service.
                items:
                  type: string
                type: array
              applied:
                description: Applied is a digest of the settings that the API last
                  accepted.
                type: string
              approval:
                description: Approval is set unless the tailnet's policy approved
                  every host.
                enum:
                - Manual
                - Partial
                - Pending
                type: string
              attempted:
                description: Attempted is a digest of the settings that failure is
                  about.
                type: string
              certificate:
                description: Certificate is set for a name that terminates TLS, once
                  its Secret is made.
                properties:
                  issuedAt:
                    description: IssuedAt is when a new order was seen to succeed.
                      A renewal leaves it as it is.
                    format: date-time
                    type: string
                  notAfter:
                    description: NotAfter is when the certificate expires.
                    format: date-time
                    type: string
                  staleBefore:
                    description: |-
                      StaleBefore is when an earlier certificate was lost, or was replaced with less than a day left.
                      A replica that started before that may still have it in memory.
                    format: date-time
                    type: string
                  state:
                    description: State is how far issuance has got.
                    enum:
                    - Pending
                    - Issued
                    - Restarting
                    type: string
                required:
                - state
                type: object
              certificateWantedSince:
                description: CertificateWantedSince is when the present wait for a
                  certificate began.
                format: date-time
                type: string
              changedBackends:
                description: |-
                  ChangedBackends are the Services that no longer have the cluster IPs in the
                  offer. They are looked for only while the name drains.
                items:
                  description: Backend is a Service that an offer reaches by cluster
                    IP.
                  properties:
                    clusterIPs:
                      description: ClusterIPs are absent if it is gone, or has none
                        any more.
                      items:
                        type: string
                      type: array
                    service:
                      description: Service is its name in the holder's namespace,
                        or <namespace>/<name> for a routed offer.
                      type: string
                  required:
                  - service
                  type: object
                type: array
              coOwners:
                description: CoOwners are the operator IDs of the other clusters that
                  serve the name.
                items:
                  type: string
                type: array
              conditions:
                description: Conditions holds Ready.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              conflict:
                description: Conflict says how the other owners' settings differ from
                  ours.
                properties:
                  message:
                    description: Message is for people.
                    type: string
                  reason:
                    description: Reason is one CamelCase word, listed in the manual.
                    type: string
                required:
                - message
                - reason
                type: object
              copyWantedSince:
                description: CopyWantedSince is set while the holder's Secret lacks
                  the present certificate.
                format: date-time
                type: string
              duplicates:
                description: |-
                  Duplicates are the other clusters that run with this one's operator ID,
                  each by the UID of its kube-system namespace.
                items:
                  type: string
                type: array
              failure:
                description: Failure says why the Tailscale Service is not as the
                  spec asks.
                properties:
                  message:
                    description: Message is for people.
                    type: string
                  reason:
                    description: Reason is one CamelCase word, listed in the manual.
                    type: string
                required:
                - message
                - reason
                type: object
              holderLeft:
                description: |-
                  HolderLeft says that the claim went by the holder's own act: it was deleted,
                  renamed or given to another controller.
                type: boolean
              holderYields:
                description: |-
                  HolderYields says that the holder has become a canary. The name is kept for
                  it, unless another object of its namespace claims the name.
                type: boolean
              leftAt:
                description: LeftAt is when this cluster took its entry off a shared
                  Tailscale Service.
                format: date-time
                type: string
              lookups:
                additionalProperties:
                  format: int32
                  type: integer
                description: Lookups holds the port number found for each route that
                  has a lookup.
                type: object
              missingPorts:
                description: MissingPorts are listed by the shared Tailscale Service,
                  but not served here.
                items:
                  type: string
                type: array
              noEndpoints:
                description: NoEndpoints says that no Service in needsEndpoints has
                  a ready endpoint.
                type: boolean
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              operatorID:
                description: OperatorID is the ID in this cluster's owner entry.
                type: string
              owner:
                description: Owner is the holder, for display.
                type: string
              unwatched:
                description: Unwatched says that the name's NameWatch has yet to report,
                  so what is said of endpoints and of the holder may be out of date.
                type: boolean
              warnings:
                description: Warnings are about the Tailscale Service, and do not
                  keep the name from being served.
                items:
                  description: Problem says why something is not as it was asked for,
                    and what to do.
                  properties:
                    message:
                      description: Message is for people.
                      type: string
                    reason:
                      description: Reason is one CamelCase word, listed in the manual.
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                type: array
            type: object
            x-kubernetes-map-type: atomic
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
