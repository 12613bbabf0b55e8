{{- if .Values.egressPolicy.enabled }}
{{- $version := .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" | ternary "v1" "v1beta1" }}
# Points each egress Service at its proxies. A hook can't write spec.externalName,
# so it writes an annotation, and the API server copies that into the field.
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-egress") | nindent 2 }}
spec:
  # A fault here must never keep a Service from being written.
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [services]
        operations: [CREATE, UPDATE]
  matchConditions:
    # The edit that takes a Service off its proxies still has the old target on it.
    - name: is-egress
      expression: >-
        object.metadata.?annotations[?"tailscale.com/proxy-group"].orValue("") != ""
        ? object.spec.?type.orValue("") == "ExternalName"
        : object.metadata.?labels[?"tailsyncer.dev/ungrouped"].hasValue() &&
          ["tailnet-fqdn", "tailnet-ip", "ts-tailnet-target-ip"].exists(key,
            object.metadata.?annotations[?("tailscale.com/" + key)].orValue("") != "")
    - name: has-target
      expression: object.metadata.?annotations[?"tailsyncer.dev/external-name"].orValue("") != ""
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/externalName", value: object.metadata.annotations["tailsyncer.dev/external-name"]}]
    # One with no group may be of any type, as under the stock operator.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          object.spec.?type.orValue("") == "ExternalName" ? [] :
          [JSONPatch{op: "add", path: "/spec/type", value: "ExternalName"}] +
          ["selector", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "externalTrafficPolicy",
            "allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges", "healthCheckNodePort"]
          .filter(field, field in object.spec).map(field, JSONPatch{op: "remove", path: "/spec/" + field})
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-egress") | nindent 2 }}
spec:
  policyName: tailsyncer-egress
{{- end }}
