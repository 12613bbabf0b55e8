# Health checks for Argo CD. This is a patch for its ConfigMap: docs/install.md says how to apply it.
# The scripts need none of the Lua libraries that Argo CD turns off.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
data:
  # An Ingress or a Service that is not for the tailnet gets the verdict that Argo CD gives it by default.
  resource.customizations.health.networking.k8s.io_Ingress: &source |
    local annotations, labels = obj.metadata.annotations or {}, obj.metadata.labels or {}
    local spec, status = obj.spec or {}, obj.status or {}

    local told = ({Stalled = "Degraded", Reconciling = "Progressing"})[annotations["tailsyncer.dev/health"] or ""]
    local function verdict(works)
      return {status = told or works and "Healthy" or "Progressing", message = annotations["tailsyncer.dev/status"]}
    end

    local hasAddress = #((status.loadBalancer or {}).ingress or {}) > 0
    if obj.kind == "Ingress" then
      return verdict(hasAddress)
    end
    local forTailnet = labels["tailsyncer.dev/marked"] or spec.loadBalancerClass == "tailscale" or
      annotations["tailscale.com/expose"] == "true" or annotations["tailscale.com/tailnet-fqdn"] or annotations["tailscale.com/tailnet-ip"]
    if not forTailnet then
      return verdict(hasAddress or spec.type ~= "LoadBalancer")
    end
    local meansReady = {
      TailscaleIngressSvcConfigured = true, TailscaleEgressSvcReady = true, TailsyncerEgressSvcReady = true, TailscaleProxyReady = true,
    }
    for _, condition in ipairs(status.conditions or {}) do
      if meansReady[condition.type] and condition.status == "True" then
        return verdict(true)
      end
    end
    return verdict(false)
  resource.customizations.health.Service: *source

  resource.customizations.health.tailsyncer.dev_Binder: &custom |
    local status, holds = obj.status or {}, {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "tailsyncer has not seen this version of the object yet"}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        holds[condition.type] = condition
      end
    end
    local cause = holds.Stalled or holds.Reconciling
    if cause then
      return {status = holds.Stalled and "Degraded" or "Progressing", message = cause.reason .. ": " .. cause.message}
    end
    return {status = holds.Ready and "Healthy" or "Progressing", message = (holds.Ready or {}).message}
  resource.customizations.health.tailsyncer.dev_ExposurePolicy: *custom
  resource.customizations.health.tailsyncer.dev_ProxyClass: *custom
  resource.customizations.health.tailsyncer.dev_ProxyGroup: *custom

  # Leave the rest out beside the stock operator, whose kinds they then are.
  resource.customizations.health.tailscale.com_Connector: *custom
  resource.customizations.health.tailscale.com_DNSConfig: *custom
  resource.customizations.health.tailscale.com_PeerRelay: *custom
  resource.customizations.health.tailscale.com_ProxyClass: *custom
  resource.customizations.health.tailscale.com_ProxyGroup: *custom
  resource.customizations.health.tailscale.com_Recorder: *custom
  resource.customizations.health.tailscale.com_Tailnet: *custom
