---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: configwatches.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: ConfigWatch
    listKind: ConfigWatchList
    plural: configwatches
    singular: configwatch
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.ownerReferences[0].name
      name: Pod
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ConfigWatch follows the config that one proxy Pod mounts. The Pod owns it, and is
          annotated with each new version, which makes the kubelet refresh its volumes at once.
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
            description: ConfigWatchSpec names objects in the Pod's namespace.
            properties:
              configMap:
                description: ConfigMap is the config that it shares with its peers,
                  if any.
                type: string
              routerSecret:
                description: RouterSecret is the config of its router, if it has one.
                type: string
              secret:
                description: Secret is the replica's own config. A nameserver has
                  none.
                type: string
            type: object
          status:
            description: ConfigWatchStatus is what Metacontroller has seen of those
              objects.
            properties:
              servingPod:
                description: ServingPod is the UID of the replica's Pod while that
                  serves. The Pod is then labelled for the disruption budget.
                type: string
              version:
                description: Version changes after each write to one of them.
                type: string
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
