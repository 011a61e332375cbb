global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: sixmax
    file_sd_configs:
      # The compose file mounts targets.compose.yml in its place.
      - files: [targets.yml]

# To have alerts sent to you, name your Alertmanager:
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: ["127.0.0.1:9093"]
