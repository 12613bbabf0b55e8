---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: dedicatedproxies.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    categories:
    - tailsyncer
    kind: DedicatedProxy
    listKind: DedicatedProxyList
    plural: dedicatedproxies
    singular: dedicatedproxy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.holder.kind
      name: Kind
      type: string
    - jsonPath: .spec.holder.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.holder.name
      name: Holder
      type: string
    - jsonPath: .status.fqdn
      name: Device
      type: string
    - jsonPath: .spec.device.funnel
      name: Funnel
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DedicatedProxy is the binder's answer to an Ingress or a Service that names no
          ProxyGroup. It owns one proxy Pod, and one device on the tailnet.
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
            description: DedicatedProxySpec is what the binder granted.
            properties:
              certificateLimit:
                description: CertificateLimit warns that the certificate is past one
                  of the authority's limits.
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
              device:
                description: Device is what was last granted. It is absent if nothing
                  ever was.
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
              holder:
                description: Holder is the Ingress or Service that asked.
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
              private:
                description: Private keeps the Pods of other namespaces than the holder's
                  from using an egress proxy.
                type: boolean
              problem:
                description: Problem says why the claim, or a part of it, is not granted.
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
              released:
                description: Released says that the binder is about to delete this,
                  and the device with it.
                type: boolean
              restored:
                description: Restored says that this came from a backup, so that a
                  holder that is missing may yet come.
                type: boolean
              since:
                description: Since is when the holder was created.
                format: date-time
                type: string
              stoppedAt:
                description: |-
                  StoppedAt is when the claim went away or was refused. The Pod is then stopped,
                  and the device is kept for a time, unless the holder has given it up.
                format: date-time
                type: string
              succeeds:
                description: Succeeds is the device's hostname while the device is
                  granted to a holder that is leaving a group.
                type: string
              unmatched:
                description: Unmatched warns that no ExposurePolicy matches the holder's
                  namespace.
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
            required:
            - holder
            - since
            type: object
            x-kubernetes-map-type: atomic
          status:
            default:
              observedGeneration: -1
            description: DedicatedProxyStatus is what the proxy says about itself.
            properties:
              addresses:
                description: Addresses are the device's on the tailnet.
                items:
                  type: string
                type: array
              certificate:
                description: Certificate is set for a proxy that serves HTTPS.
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
              conditions:
                description: Conditions has Ready, which holds while the proxy carries
                  traffic.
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
              fqdn:
                description: FQDN is the device's MagicDNS name, with no trailing
                  dot.
                type: string
              holderLeft:
                description: HolderLeft says that the holder of a stopped proxy has
                  given it up by its own act.
                type: boolean
              identities:
                description: Identities record the device, so that it can be deleted
                  when its Secret has gone.
                items:
                  description: Identity is the record of one device.
                  properties:
                    deviceID:
                      description: DeviceID is the device's stable ID.
                      type: string
                    formerHostnames:
                      description: FormerHostnames are the last names that it was
                        told to take before. It may still have one.
                      items:
                        type: string
                      type: array
                    hostname:
                      description: Hostname is the name that the replica was told
                        to take.
                      type: string
                    keyID:
                      description: KeyID names the auth key that made the device,
                        if that is known.
                      type: string
                    lastPod:
                      description: LastPod is the UID of the Pod that ran when the
                        device was found invalid, or its state Secret empty.
                      type: string
                    otherTags:
                      description: OtherTags are the last further tags that it was
                        given, or is about to be. It may have them.
                      items:
                        type: string
                      type: array
                    reissuedAt:
                      description: ReissuedAt is when its key was minted, if its replica
                        had asked for it.
                      format: date-time
                      type: string
                    replica:
                      description: Replica is the ordinal of the replica that reported
                        it.
                      type: integer
                    state:
                      description: State is what is wrong with the device, if anything.
                      type: string
                    tags:
                      description: Tags are the tags that the device was last given.
                      items:
                        type: string
                      type: array
                  required:
                  - deviceID
                  - hostname
                  - replica
                  type: object
                type: array
              logins:
                description: Logins record a login that failed.
                items:
                  description: Login is the record of one auth key. It holds no secret.
                  properties:
                    awaitedSince:
                      description: AwaitedSince is when a device that the key may
                        have made was first found online.
                      format: date-time
                      type: string
                    formerHostnames:
                      description: FormerHostnames are the last names that it was
                        told to take before.
                      items:
                        type: string
                      type: array
                    hostname:
                      description: Hostname is the name that the replica was told
                        to take.
                      type: string
                    keyID:
                      description: KeyID is the key's public ID.
                      type: string
                    replica:
                      description: Replica is the ordinal of the replica that was
                        given the key.
                      type: integer
                    tags:
                      description: Tags are those that the key gives its device.
                      items:
                        type: string
                      type: array
                  required:
                  - hostname
                  - keyID
                  - replica
                  type: object
                type: array
              noHTTPS:
                description: NoHTTPS says that the proxy last found its tailnet to
                  issue no certificates.
                type: boolean
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              podIPs:
                description: PodIPs are the Pod's addresses while it carries traffic.
                items:
                  type: string
                type: array
              service:
                description: Service names the headless Service and the StatefulSet,
                  in the proxies' namespace.
                type: string
              warnings:
                description: Warnings are for the holder, and do not stop the traffic.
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
