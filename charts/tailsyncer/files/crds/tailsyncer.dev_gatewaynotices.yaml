---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: gatewaynotices.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: GatewayNotice
    listKind: GatewayNoticeList
    plural: gatewaynotices
    singular: gatewaynotice
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          GatewayNotice tells all the routes of a Gateway what its listeners take, or one route why it is not served.
          Routes do not watch the Gateway itself, whose status changes with each new route.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          body:
            description: Body is the notice, as JSON.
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
        required:
        - body
        - metadata
        type: object
    served: true
    storage: true
