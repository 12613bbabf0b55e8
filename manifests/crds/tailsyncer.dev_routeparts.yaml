---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: routeparts.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: RoutePart
    listKind: RoutePartList
    plural: routeparts
    singular: routepart
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RoutePart tells Gateways the rules of an HTTPRoute or a GRPCRoute, with the addresses of its backends.
          Only tailsyncer writes it, so a tenant cannot forge an address.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          body:
            description: Body is the route, as JSON.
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
