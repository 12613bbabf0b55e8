---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: namewatches.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: NameWatch
    listKind: NameWatchList
    plural: namewatches
    singular: namewatch
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NameWatch looks at other objects for a VIPService, which has one only while it needs one. Metacontroller tries
          every parent of a kind on each related event, so such rules belong on a kind of which there are few.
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
            description: NameWatchSpec is written by the VIPService's hook.
            properties:
              question:
                description: Question is what to look at, as JSON.
                type: string
            required:
            - question
            type: object
            x-kubernetes-map-type: atomic
          status:
            description: NameWatchStatus is read by the VIPService's hook.
            properties:
              findings:
                description: Findings are what was seen, as JSON.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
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
