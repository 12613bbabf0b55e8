---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: exposures.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    categories:
    - tailsyncer
    kind: Exposure
    listKind: ExposureList
    plural: exposures
    singular: exposure
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.offer.hostname
      name: Hostname
      type: string
    - jsonPath: .spec.proxyGroup
      name: Group
      type: string
    - jsonPath: .metadata.ownerReferences[0].kind
      name: Kind
      type: string
    - jsonPath: .metadata.ownerReferences[0].name
      name: Owner
      type: string
    - jsonPath: .conditions[0].reason
      name: Problem
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Exposure is a claim on the tailnet, made on behalf of the Ingress, Service or
          ProxyGroup that owns it. Only tailsyncer writes Exposures.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          conditions:
            description: |-
              Conditions has one for each reason that the owner is warned of, and none
              while all is well. They are not under status, because Metacontroller drops
              the status of a child.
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
            x-kubernetes-list-type: atomic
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
            description: ExposureSpec has one of an offer, an egress and a device.
              With none, it claims nothing.
            properties:
              closures:
                description: |-
                  Closures are the paths of an Ingress that is refused for its protection. They claim
                  no name, and keep another Ingress of the namespace from answering for those paths.
                items:
                  description: Closure is the paths of one hostname that are to answer
                    with an error.
                  properties:
                    hostname:
                      description: Hostname is a DNS label.
                      type: string
                    routes:
                      description: Routes have no backends. With none, the paths were
                        too many to list, and every path is meant.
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
                            description: Number is the backend's port, unless it has
                              to be looked up.
                            format: int32
                            type: integer
                          service:
                            description: Service names the Service, in the claim's
                              namespace, whose cluster IP the host is.
                            type: string
                          tls:
                            description: TLS says that the backend speaks HTTPS. Its
                              certificate is not checked.
                            type: boolean
                        required:
                        - mount
                        type: object
                      type: array
                  required:
                  - hostname
                  type: object
                type: array
              device:
                description: Device asks for a dedicated proxy.
                properties:
                  clusterIP:
                    description: ClusterIP gets all that reaches the device.
                    type: string
                  externalName:
                    description: ExternalName is a DNS name that gets all that reaches
                      the device.
                    type: string
                  forwardClusterTraffic:
                    description: ForwardClusterTraffic also serves the routes at the
                      Pod's own address.
                    type: boolean
                  funnel:
                    description: Funnel also serves the routes to the public internet.
                    type: boolean
                  hostname:
                    description: Hostname is the name that the device asks for.
                    type: string
                  proxyClass:
                    description: ProxyClass is the class that the object picked, if
                      any.
                    type: string
                  tags:
                    description: Tags are the device's, sorted.
                    items:
                      type: string
                    type: array
                  tailnetFQDN:
                    description: TailnetFQDN is such a host's MagicDNS name, with
                      no trailing dot.
                    type: string
                  tailnetIP:
                    description: TailnetIP is a host on the tailnet that gets all
                      that reaches the Pod.
                    type: string
                  terms:
                    description: Terms are the syncer's settings under which the holder
                      asked for the device.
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
                  tlsOptional:
                    description: TLSOptional serves the routes as plain HTTP on a
                      tailnet that issues no certificates. Nothing in the Ingress
                      asks for TLS.
                    type: boolean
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
              egress:
                description: Egress asks for a way from the cluster to a tailnet host.
                properties:
                  fqdn:
                    description: FQDN is the host's MagicDNS name, with no trailing
                      dot.
                    type: string
                  ip:
                    description: IP is the host's address. Exactly one of fqdn and
                      ip is set.
                    type: string
                  ports:
                    description: Ports are sorted by number and protocol.
                    items:
                      description: EgressPort is one port of a tailnet host.
                      properties:
                        number:
                          description: Number is the port, the same in the cluster
                            and on the tailnet.
                          format: int32
                          type: integer
                        portName:
                          description: PortName is the port's name on the user's Service,
                            if it has one.
                          type: string
                        protocol:
                          description: Protocol is TCP or UDP.
                          type: string
                        proxyPort:
                          description: |-
                            ProxyPort is where the proxy Pods take this traffic. An EgressRoute has
                            it; a claim does not.
                          format: int32
                          type: integer
                      required:
                      - number
                      - protocol
                      type: object
                    type: array
                required:
                - ports
                type: object
              fromGroup:
                description: |-
                  FromGroup marks a claim on a device whose owner still has something in a group. The
                  device waits until that is in view too, since the two can reach a cache in either order.
                type: boolean
              leaving:
                description: |-
                  Leaving marks what the owner had before it asked to move between a group and a
                  device. It is served until the owner's other claim can be granted.
                type: boolean
              offer:
                description: Offer asks for a name on the tailnet.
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
              proxyGroup:
                description: |-
                  ProxyGroup names the group that should carry the traffic. If it is empty, an
                  offer or an egress goes to the default group.
                type: string
              questions:
                description: |-
                  Questions are the hostnames, and "/device" or "/egress", about which an owner that is being deleted
                  has no Answer. They claim nothing.
                items:
                  type: string
                type: array
              since:
                description: Since is when the owner was created. The oldest claim
                  wins a free name.
                format: date-time
                type: string
            required:
            - proxyGroup
            - since
            type: object
            x-kubernetes-map-type: atomic
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
