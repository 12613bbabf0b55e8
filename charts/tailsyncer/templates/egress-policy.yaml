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
    - name: external-name
      expression: object.spec.?type.orValue("") == "ExternalName"
    # The edit that takes a Service off its group still has the old target on it.
    - name: has-group
      expression: object.metadata.?annotations[?"tailscale.com/proxy-group"].orValue("") != ""
    - name: has-target
      expression: object.metadata.?annotations[?"tailsyncer.dev/external-name"].orValue("") != ""
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/externalName", value: object.metadata.annotations["tailsyncer.dev/external-name"]}]
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  {{- include "tailsyncer.named" (list . "tailsyncer-egress") | nindent 2 }}
spec:
  policyName: tailsyncer-egress
{{- end }}
