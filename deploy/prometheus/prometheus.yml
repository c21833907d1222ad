global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: radiofix
    authorization:
      credentials_file: /run/radiofix-api-key
    static_configs:
      - targets: ["radiofix:8000"]
