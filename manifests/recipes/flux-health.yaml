# Health checks for Flux. Add them to each Kustomization that applies Ingresses or Services: docs/gitops.md has the steps.
# An object that is not for the tailnet gets the verdict that Flux gives it by default. The custom resources need no check.
spec:
  wait: true
  healthCheckExprs:
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      inProgress: >-
        has(metadata.deletionTimestamp) || metadata.?annotations[?'tailsyncer.dev/health'].orValue('') == 'Reconciling'
      failed: >-
        metadata.?annotations[?'tailsyncer.dev/health'].orValue('') == 'Stalled'
      # If you have set --ingress-class, put it in place of 'tailscale'.
      current: >-
        spec.?ingressClassName.orValue('') == 'tailscale' || metadata.?labels[?'tailsyncer.dev/marked'].hasValue()
        ? status.?loadBalancer.?ingress.orValue([]).size() > 0
        : true
    - apiVersion: v1
      kind: Service
      inProgress: >-
        has(metadata.deletionTimestamp) || metadata.?annotations[?'tailsyncer.dev/health'].orValue('') == 'Reconciling' ||
        status.?conditions.orValue([]).exists(c, c.type == 'Reconciling' && c.status == 'True')
      failed: >-
        metadata.?annotations[?'tailsyncer.dev/health'].orValue('') == 'Stalled' ||
        status.?conditions.orValue([]).exists(c, c.type == 'Stalled' && c.status == 'True')
      current: >-
        metadata.?labels[?'tailsyncer.dev/marked'].hasValue() || spec.?loadBalancerClass.orValue('') == 'tailscale' ||
        metadata.?annotations[?'tailscale.com/expose'].orValue('') == 'true' ||
        metadata.?annotations[?'tailscale.com/tailnet-fqdn'].hasValue() || metadata.?annotations[?'tailscale.com/tailnet-ip'].hasValue()
        ? status.?conditions.orValue([]).exists(c, c.status == 'True' && c.type in
        ['TailscaleIngressSvcConfigured', 'TailscaleEgressSvcReady', 'TailsyncerEgressSvcReady', 'TailscaleProxyReady'])
        : spec.?type.orValue('') != 'LoadBalancer' || spec.?clusterIP.orValue('') != ''
