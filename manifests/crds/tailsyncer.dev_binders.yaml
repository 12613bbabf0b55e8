---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: binders.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: Binder
    listKind: BinderList
    plural: binders
    singular: binder
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.operatorID
      name: Operator ID
      type: string
    - jsonPath: .status.conditions[?(@.type=="TailscaleAPIReady")].reason
      name: API
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Binder owns the Shards, and every EgressRoute and DedicatedProxy.
          There is one, called tailsyncer.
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
            default: {}
            description: BinderSpec configures the binder.
            properties:
              operatorID:
                description: |-
                  OperatorID stands for this cluster among the owners of a Tailscale Service,
                  unless the syncer is given one. It defaults to that of the Binder which this
                  one replaces, or else to the UID of kube-system.
                type: string
              selector:
                default:
                  matchLabels:
                    tailsyncer.dev/binder: tailsyncer
                description: Selector is read by Metacontroller. Leave it at its default.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: selector is immutable
                  rule: self == oldSelf
            type: object
          status:
            default:
              observedGeneration: -1
            description: |-
              BinderStatus is watched for every Ingress, Service and VIPService, so it holds only what
              seldom changes.
            properties:
              conditions:
                description: Conditions holds Ready and, once the API has failed for
                  the first time, TailscaleAPIReady.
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
              fullNamespaces:
                description: FullNamespaces have as many claims as a namespace may.
                items:
                  type: string
                type: array
              home:
                description: Home identifies the cluster and the default tailnet.
                properties:
                  clusterID:
                    description: ClusterID is the UID of kube-system.
                    type: string
                  fingerprint:
                    description: Fingerprint stands for the credentials that were
                      last found to reach them.
                    type: string
                  loginServer:
                    description: LoginServer is the one that those credentials were
                      used with.
                    type: string
                  suffixes:
                    description: Suffixes are the MagicDNS suffixes that the credentials
                      must reach, separated by spaces.
                    type: string
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              operatorID:
                description: OperatorID is the ID in use.
                type: string
              restoring:
                description: |-
                  Restoring lists the VIPServices that someone else deleted. Each is the
                  only record of its Tailscale Service until the binder has made it again.
                items:
                  description: Restoration is what it takes to make a deleted VIPService
                    again.
                  properties:
                    fqdn:
                      description: FQDN is the full name.
                      type: string
                    holder:
                      description: Holder is the object that had the name.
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
                    hostname:
                      description: Hostname is the VIPService's name.
                      type: string
                    restored:
                      description: Restored says that the VIPService came from a backup.
                      type: boolean
                    retainSeconds:
                      description: RetainSeconds is that of the holder's offer.
                      format: int64
                      type: integer
                    tailnet:
                      description: Tailnet is the VIPService's.
                      type: string
                  required:
                  - fqdn
                  - holder
                  - hostname
                  type: object
                type: array
              tailnets:
                description: Tailnets are those that have proxies or names of this
                  cluster.
                items:
                  description: TailnetInUse is a tailnet on which the cluster has
                    proxies or names.
                  properties:
                    name:
                      description: Name is that of the Tailnet. It is empty for the
                        default one.
                      type: string
                    suffixes:
                      description: Suffixes are the MagicDNS suffixes of those proxies
                        and names, once one has logged in.
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              ungrouped:
                description: Ungrouped is the syncer's --ungrouped, unless that is
                  ignore.
                type: string
            type: object
        required:
        - metadata
        type: object
        x-kubernetes-validations:
        - message: the Binder must be called tailsyncer
          rule: self.metadata.name == 'tailsyncer'
    served: true
    storage: true
    subresources:
      status: {}
