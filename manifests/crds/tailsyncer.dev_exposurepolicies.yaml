---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: exposurepolicies.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    categories:
    - tailsyncer
    kind: ExposurePolicy
    listKind: ExposurePolicyList
    plural: exposurepolicies
    singular: exposurepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.namespaces
      name: Namespaces
      type: string
    - jsonPath: .status.matches
      name: Matches
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ExposurePolicy limits what the Ingresses and Services of some namespaces may
          claim. Where several policies limit the same thing, any one of them may allow it.
          Once there is a policy, a namespace that none matches makes no new claim.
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
            description: |-
              ExposurePolicySpec holds lists of patterns, in which * matches any text and
              {namespace} is the claim's namespace. An absent list sets no limit, and an
              empty one allows nothing.
            properties:
              dedicatedProxies:
                description: |-
                  DedicatedProxies are the sorts of Pod that an object may have to itself:
                  userspace, which an Ingress needs, and privileged, which a Service or
                  cluster-traffic forwarding needs.
                items:
                  type: string
                type: array
              egressTargets:
                description: |-
                  EgressTargets are the MagicDNS names, addresses and CIDR ranges that an
                  egress Service may point at.
                items:
                  type: string
                type: array
              funnel:
                description: Funnel are the hostnames that may be served to the public
                  internet.
                items:
                  type: string
                type: array
              hostnames:
                description: Hostnames are the DNS labels that may be claimed.
                items:
                  type: string
                type: array
              namespaceSelector:
                description: NamespaceSelector picks namespaces by label. If namespaces
                  is set too, both must match.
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
              namespaces:
                description: Namespaces are the namespaces that the policy applies
                  to.
                items:
                  type: string
                minItems: 1
                type: array
              proxyClasses:
                description: ProxyClasses are the classes that an object may pick
                  for its dedicated proxy.
                items:
                  type: string
                type: array
              tags:
                description: Tags are the tags that a Tailscale Service or a dedicated
                  proxy may have, the default ones included.
                items:
                  type: string
                type: array
            type: object
            x-kubernetes-validations:
            - message: set namespaces, namespaceSelector or both
              rule: has(self.namespaces) || has(self.namespaceSelector)
          status:
            default:
              observedGeneration: -1
            description: ExposurePolicyStatus is how the policy is understood.
            properties:
              conditions:
                description: Conditions holds Ready, which is false while a pattern
                  or the selector is invalid.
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
              matches:
                description: Matches counts the namespaces that the policy applies
                  to.
                type: integer
              namespaces:
                description: Namespaces are the first 500 of those, by name.
                items:
                  type: string
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
