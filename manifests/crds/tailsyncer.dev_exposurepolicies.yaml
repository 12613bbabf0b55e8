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
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ExposurePolicy limits what the Ingresses and Services of some namespaces may
          claim. Where several policies limit the same thing, any one of them may allow it.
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
            required:
            - namespaces
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
