# Bots, Prometheus and Grafana. It needs Compose 2.24 or later, for the optional `env_file`.
#   OPENPOKER_API_KEY=... docker compose -f deploy/compose.yaml up -d --build
# Grafana is then at http://127.0.0.1:3000. For several bots, edit config/sixmax.toml and put
# their keys in deploy/.env, one NAME=value a line.
name: sixmax

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  sixmax:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [play, --config, /config/sixmax.toml, --data-dir, /data/sixmax-data]
    environment: [OPENPOKER_API_KEY, SIXMAX_HEARTBEAT_URL]
    env_file:
      - path: .env
        required: false
    volumes:
      - ./config:/config:ro
      - data:/data
    # Collects the processes of replaced actors.
    init: true
    # Ray's object store needs more than Docker's 64 MB.
    shm_size: 256m
    # Time to finish the hand and leave the table.
    stop_grace_period: 5m

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=45d
      - --storage.tsdb.retention.size=1GB
    volumes:
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - ./prometheus/targets.compose.yml:/etc/prometheus/targets.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *service
    image: grafana/grafana:12.2.0
    depends_on: [prometheus]
    environment:
      # Anyone who reaches the port may look. There is no account, so there is no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/sixmax.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      # The dashboard needs no plugin, and Grafana would download several at each start.
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  data:
  prometheus:
