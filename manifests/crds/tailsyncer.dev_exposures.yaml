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
            description: ExposureSpec has either an offer or an egress. With neither,
              it claims nothing.
            properties:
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
              offer:
                description: Offer asks for a name on the tailnet.
                properties:
                  apiServer:
                    description: APIServer says that a kube-apiserver group answers
                      by itself.
                    type: boolean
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
                  stream:
                    description: Stream passes connections to a Service.
                    properties:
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
                          description: Route sends the requests under a path prefix
                            to a backend.
                          properties:
                            host:
                              description: Host is the backend's IP address or DNS
                                name.
                              type: string
                            lookup:
                              description: |-
                                Lookup is <service>/<port name> for a headless backend whose port number
                                only its EndpointSlices know.
                              type: string
                            mount:
                              description: Mount is the path prefix.
                              type: string
                            number:
                              description: Number is the backend's port, unless it
                                has to be looked up.
                              format: int32
                              type: integer
                            tls:
                              description: TLS says that the backend speaks HTTPS.
                                Its certificate is not checked.
                              type: boolean
                          required:
                          - host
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
                description: ProxyGroup names the group that should carry the traffic.
                type: string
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
