---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: routerconfigs.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    kind: RouterConfig
    listKind: RouterConfigList
    plural: routerconfigs
    singular: routerconfig
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RouterConfig is what a group's routers are to serve, with references in place of keys. The group owns it, and
          its hook writes the routers' Secret. The group's own hook cannot read the keys, because Metacontroller asks
          which Secrets a parent needs only when its spec changes.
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
            description: RouterConfigSpec is written by the group's hook.
            properties:
              namespace:
                description: Namespace is that of the proxies.
                type: string
              plan:
                description: Plan has the names and their listeners, as JSON.
                type: string
            required:
            - namespace
            - plan
            type: object
            x-kubernetes-map-type: atomic
          status:
            description: RouterConfigStatus is read by the group's hook.
            properties:
              observedGeneration:
                description: ObservedGeneration is the generation that was last looked
                  at.
                format: int64
                type: integer
              problem:
                description: Problem says why that Secret cannot be written.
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
              written:
                description: Written says what the routers' Secret was last seen to
                  hold, as JSON.
                type: string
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
