# Prometheus rules for one cluster. Counters are summed over the replicas. Each
# replica describes the whole cluster as it last saw it, so those gauges are
# taken from the one that saw it last.
groups:
  - name: tailsyncer
    rules:
      - alert: TailsyncerDown
        expr: absent(tailsyncer_build_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the syncer is being scraped.
          description: The proxies go on serving, but no change reaches them, a new backend address included.

      - alert: TailsyncerNotCalled
        expr: count(tailsyncer_build_info) unless count(tailsyncer_inventory_timestamp_seconds)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Metacontroller is not calling the syncer.
          description: Run `syncer doctor`, and look for SyncError Events on the Binder.

      - alert: TailsyncerHookErrors
        expr: |
          sum by (controller) (rate(tailsyncer_hook_calls_total{code!="200"}[5m]))
            / sum by (controller) (rate(tailsyncer_hook_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to the {{ $labels.controller }} hooks fail."
          description: 401 means a stale token, so restart Metacontroller. 413 and 429 mean that a limit of the syncer is too low.

      - alert: TailsyncerHooksSlow
        expr: histogram_quantile(0.99, sum by (controller, le) (rate(tailsyncer_hook_duration_seconds_bucket[5m]))) > 15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The slowest calls to the {{ $labels.controller }} hooks take over 15 seconds.
          description: Metacontroller gives up after 30. Check the latency of the Tailscale API, and the syncer's CPU.

      - alert: TailsyncerCredentialsRejected
        expr: max by (tailnet) (tailsyncer_api_failing{cause="credentials"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The syncer's Tailscale credentials are missing, wrong or revoked.
          description: Served hostnames stay up, but none can be added or released. Put a new OAuth client in the syncer's Secret, or in that of the Tailnet in the label.

      - alert: TailsyncerAPIFailing
        expr: max by (cause, tailnet) (tailsyncer_api_failing{cause!="credentials"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The syncer cannot use the Tailscale API: {{ $labels.cause }}."
          description: Served hostnames stay up, but none can be added or released. `kubectl describe binder,tailnet` has the error.

      - alert: TailsyncerAPIErrors
        expr: |
          sum(rate(tailsyncer_api_calls_total{result=~"refused|rate_limited|unavailable"}[30m]))
            / sum(rate(tailsyncer_api_calls_total[30m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to the Tailscale API fail."
          description: New hostnames and replicas have to wait. If calls are refused, check the credentials and their tags.

      - alert: TailsyncerHostnamesNotReady
        expr: |
          sum by (kind) (tailsyncer_hostnames{ready="false"}
            and on (instance) topk(1, tailsyncer_inventory_timestamp_seconds)) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} hostnames of kind {{ $labels.kind }} are not ready."
          description: Run `syncer status` for the reason.

      - alert: TailsyncerEgressNotReady
        expr: |
          sum(tailsyncer_egress_services{ready="false"}
            and on (instance) topk(1, tailsyncer_inventory_timestamp_seconds)) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No replica routes {{ $value }} of the egress Services.
          description: Run `syncer status` for the reason.

      - alert: TailsyncerProxyGroupsNotReady
        expr: |
          sum by (type) (tailsyncer_proxy_groups{ready="false"}
            and on (instance) topk(1, tailsyncer_inventory_timestamp_seconds)) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} ProxyGroups of type {{ $labels.type }} are not ready."
          description: Run `syncer status` for the reason.

      - alert: TailsyncerCertificateExpiring
        expr: |
          max by (hostname) (tailsyncer_certificate_expiry_timestamp_seconds
            and on (instance) topk(1, tailsyncer_inventory_timestamp_seconds)) - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The certificate of {{ $labels.hostname }} expires within a week.
          description: Replica 0 of its ProxyGroup should have renewed it. Read that Pod's log.

      - alert: TailsyncerHookCertificateExpiring
        expr: min(tailsyncer_hook_certificate_expiry_timestamp_seconds) - time() < 30 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The certificate of the hooks expires within 30 days.
          description: Replace it with `syncer rotate`.
