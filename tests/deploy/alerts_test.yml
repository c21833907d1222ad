# For `promtool test rules`. In each case `bad` must fire, and the others must not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: drift needs both a high share and enough fixes
    interval: 1m
    input_series:
      - {series: 'radiofix_fixes_total{model="bad", status="ok"}', values: 0+60x30}
      - {series: 'radiofix_fixes_total{model="bad", status="unreliable"}', values: 0+40x30}
      - {series: 'radiofix_fixes_total{model="bad", status="no_signal"}', values: 0+900x30}
      - {series: 'radiofix_fixes_total{model="good", status="ok"}', values: 0+85x30}
      - {series: 'radiofix_fixes_total{model="good", status="unreliable"}', values: 0+15x30}
      - {series: 'radiofix_fixes_total{model="quiet", status="unreliable"}', values: 0+1x30}
    promql_expr_test:
      - &firing
        expr: sum without (severity, alertstate) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="RadiofixDrift", model="bad"}', value: 1}]

  - name: model variance is compared with its own past
    interval: 1m
    input_series:
      - {series: 'radiofix_model_variance_square_meters_bucket{model="bad", le="0.01"}', values: 0+10x120 1200x29}
      - {series: 'radiofix_model_variance_square_meters_bucket{model="bad", le="1.0"}', values: 0+10x150}
      - {series: 'radiofix_model_variance_square_meters_bucket{model="bad", le="+Inf"}', values: 0+10x150}
      - {series: 'radiofix_model_variance_square_meters_count{model="bad"}', values: 0+10x150}
      - {series: 'radiofix_model_variance_square_meters_bucket{model="coarse", le="0.01"}', values: 0x150}
      - {series: 'radiofix_model_variance_square_meters_bucket{model="coarse", le="1.0"}', values: 0+10x150}
      - {series: 'radiofix_model_variance_square_meters_bucket{model="coarse", le="+Inf"}', values: 0+10x150}
      - {series: 'radiofix_model_variance_square_meters_count{model="coarse"}', values: 0+10x150}
    promql_expr_test:
      - <<: *firing
        eval_time: 150m
        exp_samples: [{labels: '{alertname="RadiofixModelVarianceDrift", model="bad"}', value: 1}]

  - name: coverage is judged against the confidence that was asked for
    interval: 1m
    input_series:
      - {series: 'radiofix_feedback_fixes_total{model="bad", status="ok", covered="true"}', values: 0+16x30}
      - {series: 'radiofix_feedback_fixes_total{model="bad", status="ok", covered="false"}', values: 0+4x30}
      - {series: 'radiofix_feedback_confidence_total{model="bad", status="ok"}', values: 0+19x30}
      - {series: 'radiofix_feedback_fixes_total{model="half", status="ok", covered="true"}', values: 0+10x30}
      - {series: 'radiofix_feedback_fixes_total{model="half", status="ok", covered="false"}', values: 0+10x30}
      - {series: 'radiofix_feedback_confidence_total{model="half", status="ok"}', values: 0+10x30}
    promql_expr_test:
      - <<: *firing
        exp_samples: [{labels: '{alertname="RadiofixCoverageLoss", model="bad"}', value: 1}]

  - name: a failed reload fires until a good bundle arrives
    interval: 1m
    input_series:
      - {series: 'radiofix_model_refused{model="bad"}', values: 0x20 1x10}
      - {series: 'radiofix_model_refused{model="mended"}', values: 1x20 0x10}
    promql_expr_test:
      - <<: *firing
        exp_samples: [{labels: '{alertname="RadiofixReloadFailed", model="bad"}', value: 1}]

  - name: a service in trouble
    interval: 1m
    input_series:
      - {series: 'up{job="radiofix", instance="bad"}', values: 0x30}
      - {series: 'radiofix_requests_total{code="200"}', values: 0+100x30}
      - {series: 'radiofix_requests_total{code="500"}', values: 0x25 1x5}
      - {series: 'radiofix_requests_total{code="503"}', values: 0+5x30}
      - {series: 'radiofix_request_duration_seconds_bucket{route="/localise", le="0.5"}', values: 0+90x30}
      - {series: 'radiofix_request_duration_seconds_bucket{route="/localise", le="1.0"}', values: 0+100x30}
      - {series: 'radiofix_request_duration_seconds_bucket{route="/localise", le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {labels: '{alertname="RadiofixDown", job="radiofix", instance="bad"}', value: 1}
          - {labels: '{alertname="RadiofixErrors"}', value: 1}
          - {labels: '{alertname="RadiofixOverloaded"}', value: 1}
          - {labels: '{alertname="RadiofixLatency", route="/localise"}', value: 1}

  - name: callers' mistakes and long diagnostics raise nothing
    interval: 1m
    input_series:
      - {series: 'up{job="radiofix", instance="good"}', values: 1x30}
      - {series: 'radiofix_requests_total{code="422"}', values: 0+100x30}
      - {series: 'radiofix_requests_total{code="500"}', values: 0x30}
      - {series: 'radiofix_requests_total{code="503"}', values: 0x30}
      - {series: 'radiofix_request_duration_seconds_bucket{route="/allocate-power", le="1.0"}', values: 0x30}
      - {series: 'radiofix_request_duration_seconds_bucket{route="/allocate-power", le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - <<: *firing
        exp_samples: []
