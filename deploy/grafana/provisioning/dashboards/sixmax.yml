apiVersion: 1
providers:
  - name: sixmax
    type: file
    options:
      path: /etc/grafana/dashboards
