# For `promtool test rules`.
rule_files: [../../../manifests/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: only the replica with the newest inventory counts
    interval: 1m
    input_series:
      - {series: 'tailsyncer_build_info{instance="a"}', values: 1x70}
      - {series: 'tailsyncer_build_info{instance="b"}', values: 1x70}
      - {series: 'tailsyncer_inventory_timestamp_seconds{instance="a"}', values: 0+60x70}
      - {series: 'tailsyncer_inventory_timestamp_seconds{instance="b"}', values: 30+60x70}
      - {series: 'tailsyncer_hostnames{instance="a",kind="Ingress",ready="false"}', values: 5x70}
      - {series: 'tailsyncer_hostnames{instance="b",kind="Ingress",ready="false"}', values: 2x70}
      - {series: 'tailsyncer_proxy_groups{instance="a",type="egress",ready="false"}', values: 1x70}
      - {series: 'tailsyncer_proxy_groups{instance="b",type="egress",ready="true"}', values: 1x70}
      - {series: 'tailsyncer_certificate_expiry_timestamp_seconds{instance="a",hostname="renewed"}', values: 86400x70}
      - {series: 'tailsyncer_certificate_expiry_timestamp_seconds{instance="b",hostname="renewed"}', values: 7776000x70}
      - {series: 'tailsyncer_certificate_expiry_timestamp_seconds{instance="a",hostname="stuck"}', values: 86400x70}
      - {series: 'tailsyncer_certificate_expiry_timestamp_seconds{instance="b",hostname="stuck"}', values: 86400x70}
    promql_expr_test:
      - expr: count by (alertname, hostname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="TailsyncerHostnamesNotReady"}', value: 1}
          - {labels: '{alertname="TailsyncerCertificateExpiring",hostname="stuck"}', value: 1}
    alert_rule_test:
      - alertname: TailsyncerHostnamesNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Ingress}
            exp_annotations:
              summary: 2 hostnames of kind Ingress are not ready.
              description: Run `syncer status` for the reason.

  - name: a replica that gets no calls, or is gone, is no fault
    interval: 1m
    input_series:
      - {series: 'tailsyncer_build_info{instance="a"}', values: 1x30}
      - {series: 'tailsyncer_build_info{instance="b"}', values: 1x10 stale}
      - {series: 'tailsyncer_inventory_timestamp_seconds{instance="a"}', values: 0+60x30}
      - {series: 'tailsyncer_hook_calls_total{instance="a",controller="binder",code="200"}', values: 0+10x15 0+10x14}
      - {series: 'tailsyncer_api_calls_total{instance="a",result="not_found"}', values: 0+10x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 9m, exp_samples: []}
      - {expr: ALERTS, eval_time: 29m, exp_samples: []}

  - name: a stale token, and the API down
    interval: 1m
    input_series:
      - {series: 'tailsyncer_build_info{instance="a"}', values: 1x30}
      - {series: 'tailsyncer_build_info{instance="b"}', values: 1x30}
      - {series: 'tailsyncer_hook_calls_total{instance="a",controller="binder",code="401"}', values: 0+10x30}
      - {series: 'tailsyncer_hook_calls_total{instance="b",controller="binder",code="401"}', values: 0+10x30}
      - {series: 'tailsyncer_api_calls_total{instance="b",result="unavailable"}', values: 0+1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TailsyncerNotCalled"}', value: 1}
          - {labels: '{alertname="TailsyncerHookErrors"}', value: 1}
          - {labels: '{alertname="TailsyncerAPIErrors"}', value: 1}

  - name: no replica at all
    interval: 1m
    input_series:
      - {series: 'tailsyncer_build_info{instance="a"}', values: 1 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="TailsyncerDown"}', value: 1}

  - name: one replica that cannot use the API is enough, and the alert names the cause
    interval: 1m
    input_series:
      - {series: 'tailsyncer_api_failing{instance="a",cause="credentials"}', values: 1x20}
      - {series: 'tailsyncer_api_failing{instance="b",cause="credentials"}', values: 0x20}
      - {series: 'tailsyncer_api_failing{instance="a",cause="unavailable"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing",alertname=~".*(Credentials|API).*"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TailsyncerCredentialsRejected"}', value: 1}
