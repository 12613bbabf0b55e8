---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: connectors.tailscale.com
spec:
  group: tailscale.com
  names:
    kind: Connector
    listKind: ConnectorList
    plural: connectors
    shortNames:
    - cn
    singular: connector
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.subnetRoutes
      name: SubnetRoutes
      type: string
    - jsonPath: .status.isExitNode
      name: IsExitNode
      type: string
    - jsonPath: .status.isAppConnector
      name: IsAppConnector
      type: string
    - jsonPath: .status.conditions[?(@.type=="ConnectorReady")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="RoutesApproved")].status
      name: Approved
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Connector runs a subnet router, an exit node or an app connector.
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
            description: ConnectorSpec says what the devices route, and how many there
              are.
            properties:
              appConnector:
                description: AppConnector routes the domains that the tailnet's policy
                  gives to the devices' tags.
                properties:
                  routes:
                    description: Routes are offered besides those that it learns from
                      DNS.
                    items:
                      format: cidr
                      type: string
                    minItems: 1
                    type: array
                type: object
              exitNode:
                description: ExitNode lets devices send all their internet traffic
                  through the Pods.
                type: boolean
              hostname:
                description: Hostname names the only device, in place of <name>-connector.
                pattern: ^[a-z0-9][a-z0-9-]{0,61}[a-z0-9]$
                type: string
              hostnamePrefix:
                description: |-
                  HostnamePrefix names the devices <prefix>-0, <prefix>-1 and so on. Without
                  it they all ask for one name, and the tailnet numbers them.
                pattern: ^[a-z0-9][a-z0-9-]{0,61}$
                type: string
              proxyClass:
                description: ProxyClass names the class that shapes the Pods. The
                  syncer's default class does not apply.
                type: string
              replicas:
                description: Replicas is the number of devices, 1 if unset.
                format: int32
                minimum: 0
                type: integer
              subnetRouter:
                description: SubnetRouter lets the tailnet reach networks that the
                  Pods can reach.
                properties:
                  advertiseRoutes:
                    description: AdvertiseRoutes are IPv4, IPv6 or 4via6 ranges with
                      no host bits.
                    items:
                      format: cidr
                      type: string
                    minItems: 1
                    type: array
                required:
                - advertiseRoutes
                type: object
              tags:
                description: Tags go on the devices, in place of the syncer's default
                  tags.
                items:
                  pattern: ^tag:[a-zA-Z][a-zA-Z0-9-]*$
                  type: string
                type: array
              tailnet:
                description: Tailnet names the Tailnet to join, in place of the syncer's
                  own. It cannot be changed.
                type: string
                x-kubernetes-validations:
                - message: tailnet is immutable
                  rule: self == oldSelf
            type: object
            x-kubernetes-validations:
            - message: set subnetRouter, exitNode or appConnector
              rule: has(self.subnetRouter) || (has(self.exitNode) && self.exitNode)
                || has(self.appConnector)
            - message: appConnector cannot be combined with subnetRouter or exitNode
              rule: '!has(self.appConnector) || !(has(self.subnetRouter) || (has(self.exitNode)
                && self.exitNode))'
            - message: hostname names one device; use hostnamePrefix for several replicas
              rule: '!(has(self.hostname) && has(self.replicas) && self.replicas >
                1)'
            - message: set hostname or hostnamePrefix, not both
              rule: '!(has(self.hostname) && has(self.hostnamePrefix))'
          status:
            default:
              observedGeneration: -1
            description: ConnectorStatus describes the last spec that was valid, and
              its devices.
            properties:
              conditions:
                description: Conditions are summed up by Ready.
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
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              devices:
                description: Devices lists the replicas that are running and logged
                  in.
                items:
                  description: |-
                    ConnectorDevice is a replica as the tailnet sees it. Its routes leave out those
                    that an app connector has learned.
                  properties:
                    advertisedRoutes:
                      description: AdvertisedRoutes are those that the device offers.
                      items:
                        type: string
                      type: array
                    approvedRoutes:
                      description: ApprovedRoutes are those of them that the Tailscale
                        API says it may carry.
                      items:
                        type: string
                      type: array
                    hostname:
                      description: Hostname is the device's MagicDNS name.
                      type: string
                    staticEndpoints:
                      description: StaticEndpoints are the Node addresses and ports
                        that lead to the device.
                      items:
                        type: string
                      type: array
                    tailnetIPs:
                      description: TailnetIPs are the device's addresses.
                      items:
                        type: string
                      type: array
                    unapprovedRoutes:
                      description: UnapprovedRoutes are those of them that the Tailscale
                        API says it may not.
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              hostname:
                description: Hostname is that of the first device.
                type: string
              identities:
                description: |-
                  Identities records each device that a replica has had and that is not yet
                  deleted, so that it can be deleted even if its state Secret goes first.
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
              isAppConnector:
                description: IsAppConnector is true of an app connector.
                type: boolean
              isExitNode:
                description: IsExitNode is true of an exit node.
                type: boolean
              logins:
                description: |-
                  Logins records each auth key that may have made a device that is not among
                  the identities yet.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              subnetRoutes:
                description: SubnetRoutes are the subnet router's routes, joined by
                  commas.
                type: string
              tailnetIPs:
                description: TailnetIPs are those of the first device.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
