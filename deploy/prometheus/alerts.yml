groups:
  - name: radiofix-models
    rules:
      - alert: RadiofixDrift
        expr: |
          sum by (model) (increase(radiofix_fixes_total{status="unreliable"}[15m]))
            / sum by (model) (increase(radiofix_fixes_total{status!="no_signal"}[15m])) > 0.3
          and sum by (model) (increase(radiofix_fixes_total{status!="no_signal"}[15m])) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 30% of {{ $labels.model }}'s fixes are unreliable. See the reasons, then resurvey and adapt.

      # The paper's recipes never say `unreliable`; their members' disagreement is all there is.
      - alert: RadiofixModelVarianceDrift
        expr: |
          histogram_quantile(0.5, sum by (model, le) (rate(radiofix_model_variance_square_meters_bucket[15m])))
            > 10 * histogram_quantile(0.5, sum by (model, le) (rate(radiofix_model_variance_square_meters_bucket[1d] offset 1h)))
          and sum by (model) (increase(radiofix_model_variance_square_meters_count[15m])) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The median model variance of {{ $labels.model }} is ten times the past day's.

      # Against the confidence that was asked for. At 95%, ten points is 4.6 sigma on 100 fixes.
      - alert: RadiofixCoverageLoss
        expr: |
          ( sum by (model) (increase(radiofix_feedback_confidence_total{status="ok"}[1h]))
            - sum by (model) (increase(radiofix_feedback_fixes_total{status="ok", covered="true"}[1h])) )
            / sum by (model) (increase(radiofix_feedback_fixes_total{status="ok"}[1h])) > 0.1
          and sum by (model) (increase(radiofix_feedback_fixes_total{status="ok"}[1h])) > 100
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The regions of {{ $labels.model }} miss the reference transmitter more often than they say.

      - alert: RadiofixReloadFailed
        expr: max by (model) (radiofix_model_refused) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The new bundle for {{ $labels.model }} was refused. The log gives the cause.

  - name: radiofix-service
    rules:
      - alert: RadiofixDown
        expr: up{job="radiofix"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses Prometheus's key."

      - alert: RadiofixErrors
        expr: sum(increase(radiofix_requests_total{code="500"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Requests are failing by the service's own fault. The log has each by its id.

      - alert: RadiofixOverloaded
        expr: |
          sum(rate(radiofix_requests_total{code="503"}[5m])) / sum(rate(radiofix_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of requests are refused with a 503. Add workers or replicas.

      - alert: RadiofixLatency
        expr: |
          histogram_quantile(0.99, sum by (route, le) (
            rate(radiofix_request_duration_seconds_bucket{route=~"/localise|/fuse|/track|/v2/.*/infer"}[5m])
          )) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One in a hundred requests to {{ $labels.route }} takes over half a second.
