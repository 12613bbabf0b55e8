# Health checks for Flux. Add them to each Kustomization that applies one of these kinds: docs/install.md has the steps.
# An object that is not for the tailnet gets the verdict that Flux gives it by default. Our custom resources need no check.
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
    - apiVersion: gateway.networking.k8s.io/v1
      kind: Gateway
      inProgress: >-
        has(metadata.deletionTimestamp) || metadata.?annotations[?'tailsyncer.dev/health'].orValue('') == 'Reconciling' ||
        metadata.?labels[?'tailsyncer.dev/marked'].hasValue() &&
        status.conditions.exists(c, c.type == 'Programmed' && c.?observedGeneration.orValue(0) != metadata.generation)
      failed: >-
        metadata.?annotations[?'tailsyncer.dev/health'].orValue('') == 'Stalled'
      # List your GatewayClasses of tailsyncer's here. The listeners are read too, since the status is written before the annotation.
      current: >-
        spec.gatewayClassName in ['tailscale', 'tailsyncer'] || metadata.?labels[?'tailsyncer.dev/marked'].hasValue()
        ? status.conditions.exists(c, c.type == 'Programmed' && c.status == 'True') && status.?listeners.orValue([]).all(l,
        !l.conditions.exists(c, c.type in ['Accepted', 'ResolvedRefs'] && c.status == 'False'))
        : true
    # A route has no status until a controller has answered it, and Flux waits until then.
    - apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      inProgress: &routeInProgress >-
        has(metadata.deletionTimestamp) || status.parents.exists(p, p.controllerName == 'tailsyncer.dev/gateway' &&
        p.conditions.exists(c, c.observedGeneration != metadata.generation))
      failed: &routeFailed >-
        status.parents.exists(p, p.controllerName == 'tailsyncer.dev/gateway' && p.conditions.exists(c,
        c.type == 'PartiallyInvalid' ||
        c.status == 'False' && (c.type == 'Accepted' || c.type == 'ResolvedRefs' && !c.message.contains('there is no '))))
      current: &routeCurrent >-
        status.parents.all(p, p.controllerName != 'tailsyncer.dev/gateway' || p.conditions.all(c, c.status == 'True'))
    - apiVersion: gateway.networking.k8s.io/v1
      kind: GRPCRoute
      inProgress: *routeInProgress
      failed: *routeFailed
      current: *routeCurrent
