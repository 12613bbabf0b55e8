---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: proxygroups.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: ProxyGroup
    listKind: ProxyGroupList
    plural: proxygroups
    shortNames:
    - tspg
    singular: proxygroup
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="ProxyGroupReady")].reason
      name: Status
      type: string
    - jsonPath: .status.url
      name: URL
      type: string
    - jsonPath: .spec.type
      name: Type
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
        description: ProxyGroup is a set of interchangeable Tailscale proxies.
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
            description: ProxyGroupSpec says what the proxies are for and how many
              there are.
            properties:
              hostnamePrefix:
                description: |-
                  HostnamePrefix names the devices <prefix>-0, <prefix>-1 and so on. The
                  group's name is used if it is unset.
                pattern: ^[a-z0-9][a-z0-9-]{0,61}$
                type: string
              kubeAPIServer:
                description: KubeAPIServer is read for type kube-apiserver only.
                properties:
                  hostname:
                    description: Hostname is the name on the tailnet. The group's
                      name is used if it is unset.
                    pattern: ^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$
                    type: string
                  mode:
                    description: |-
                      Mode is auth, the default, to impersonate the caller's tailnet identity,
                      or noauth to pass requests on with their own credentials.
                    enum:
                    - auth
                    - noauth
                    type: string
                type: object
              proxyClass:
                description: ProxyClass names the class that shapes the Pods, in place
                  of the syncer's default one.
                type: string
              replicas:
                description: Replicas is the number of proxies, 2 if unset.
                format: int32
                minimum: 0
                type: integer
              tags:
                description: Tags go on the proxies' devices, in place of the syncer's
                  default tags.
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
              type:
                description: Type is the job that the proxies do. It cannot be changed.
                enum:
                - egress
                - ingress
                - kube-apiserver
                - peer-relay
                type: string
                x-kubernetes-validations:
                - message: type is immutable
                  rule: self == oldSelf
            required:
            - type
            type: object
          status:
            default:
              observedGeneration: -1
            description: |-
              ProxyGroupStatus is watched by other controllers, so nothing in it changes
              with the hostnames that the group serves.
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
                  description: Device is a replica as the tailnet sees it.
                  properties:
                    hostname:
                      description: Hostname is the first label of the device's MagicDNS
                        name.
                      type: string
                    staticEndpoints:
                      description: StaticEndpoints are the Node addresses and ports
                        that reach the replica.
                      items:
                        type: string
                      type: array
                    tailnetIPs:
                      description: TailnetIPs are the device's addresses.
                      items:
                        type: string
                      type: array
                  required:
                  - hostname
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - hostname
                x-kubernetes-list-type: map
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
              url:
                description: URL reaches the API server while a kube-apiserver group
                  serves it.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
