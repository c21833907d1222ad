# The service on 127.0.0.1:8000, Prometheus on :9090 and Grafana on :3000. See docs/deploy.md.
name: radiofix

services:
  radiofix:
    build: {context: ., target: service}
    environment:
      RADIOFIX_API_KEY: ${RADIOFIX_API_KEY:-}
      # Safe only because the port is published on loopback. A key, if there is one, still applies.
      RADIOFIX_ALLOW_UNAUTHENTICATED: "true"
      RADIOFIX_MODELS: ${BUNDLES:+/bundles}
      RADIOFIX_DEFAULT_MODEL: ${RADIOFIX_DEFAULT_MODEL:-}
      RADIOFIX_WORKERS: ${RADIOFIX_WORKERS:-1}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["${BUNDLES:-bundles}:/bundles:ro"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: docker.io/prom/prometheus:v3.5.0
    configs:
      - {source: api_key, target: /run/radiofix-api-key}
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: docker.io/grafana/grafana:12.1.0
    environment:
      # Read-only, and with no account that could have a default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/radiofix.json
      # Each of these would contact the outside.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]
    restart: unless-stopped

  train:
    profiles: [train]
    build: {context: ., target: trainer}
    command: [train, /survey.npz, --out, "/bundles/${MODEL:-site}"]
    user: ${TRAIN_USER:-10001}
    volumes:
      - type: bind
        source: ${SURVEY:-./models/radiofix_models/examples/survey.npz}
        target: /survey.npz
        read_only: true
      - ${BUNDLES:-bundles}:/bundles

configs:
  api_key:
    # With no key, the service ignores the token that Prometheus sends.
    content: ${RADIOFIX_API_KEY:-none}

volumes:
  bundles:
  prometheus:
