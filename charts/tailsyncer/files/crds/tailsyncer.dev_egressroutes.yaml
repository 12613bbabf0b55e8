---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: egressroutes.tailsyncer.dev
spec:
  group: tailsyncer.dev
  names:
    categories:
    - tailsyncer
    kind: EgressRoute
    listKind: EgressRouteList
    plural: egressroutes
    singular: egressroute
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.proxyGroup
      name: Group
      type: string
    - jsonPath: .spec.holder.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.holder.name
      name: Service
      type: string
    - jsonPath: .spec.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .spec.problem.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          EgressRoute is the binder's answer to an egress claim. The group builds a
          ClusterIP Service of the same name from it.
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
            description: EgressRouteSpec is what the binder granted and how far the
              proxies have got.
            properties:
              egress:
                description: Egress is what was granted. It is absent if the claim
                  was refused.
                properties:
                  fqdn:
                    description: FQDN is the host's MagicDNS name, with no trailing
                      dot.
                    type: string
                  ip:
                    description: IP is the host's address. Exactly one of fqdn and
                      ip is set.
                    type: string
                  ports:
                    description: Ports are sorted by number and protocol.
                    items:
                      description: EgressPort is one port of a tailnet host.
                      properties:
                        number:
                          description: Number is the port, the same in the cluster
                            and on the tailnet.
                          format: int32
                          type: integer
                        portName:
                          description: PortName is the port's name on the user's Service,
                            if it has one.
                          type: string
                        protocol:
                          description: Protocol is TCP or UDP.
                          type: string
                        proxyPort:
                          description: |-
                            ProxyPort is where the proxy Pods take this traffic. An EgressRoute has
                            it; a claim does not.
                          format: int32
                          type: integer
                      required:
                      - number
                      - protocol
                      type: object
                    type: array
                required:
                - ports
                type: object
              holder:
                description: Holder is the Service that asked.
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
                    description: Tenant is the namespace of the routes for which a
                      Gateway makes the claim, if it makes one for each hostname.
                    type: string
                  uid:
                    description: UID tells the object from an earlier one of the same
                      name.
                    type: string
                required:
                - kind
                - name
                - namespace
                - uid
                type: object
              private:
                description: Private keeps the Pods of other namespaces than the holder's
                  from using the route.
                type: boolean
              problem:
                description: |-
                  Problem says why the claim, or its latest change, was not granted, or why
                  no replica routes it.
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
              proxyGroup:
                description: ProxyGroup names the group that carries the traffic.
                type: string
              readyReplicas:
                description: ReadyReplicas counts the replicas that route the traffic.
                format: int32
                type: integer
              replicas:
                description: Replicas is the size of the group.
                format: int32
                type: integer
              unmatched:
                description: Unmatched warns that no ExposurePolicy matches the holder's
                  namespace.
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
            required:
            - holder
            - proxyGroup
            - readyReplicas
            - replicas
            type: object
            x-kubernetes-map-type: atomic
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
