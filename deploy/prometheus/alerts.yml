# The dashboard shows only alerts with `service: sixmax`, so that it can share a Prometheus with others.
groups:
  - name: sixmax-playing
    rules:
      # Lets the dashboard tell "no alerts" from "no rules".
      - record: sixmax:rules_loaded
        expr: vector(1)

      - alert: SixmaxDown
        expr: up{job="sixmax"} == 0 or absent(up{job="sixmax"})
        for: 2m
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "Prometheus cannot reach sixmax."

      # Also fires when the whole process is gone, for each bot seen in the last hour.
      - alert: BotDown
        expr: |
          max by (bot) (last_over_time(sixmax_hands_total[1h]))
          unless on (bot) sixmax_bot_state{state!~"stopped|failed"} == 1
        for: 1m
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "{{ $labels.bot }} has stopped. `sixmax status` and the log say why."

      # A rebuy's cooldown and a season's wind-down each take five minutes.
      - alert: BotIdle
        expr: |
          time() - sixmax_last_hand_timestamp_seconds > 15 * 60
          and on (instance, bot) sixmax_bot_state{state!~"stopped|failed"} == 1
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "{{ $labels.bot }} has finished no hand for 15 minutes."

      # A hand takes 25 to 60 seconds.
      - alert: FewHands
        expr: increase(sixmax_hands_total[1h]) < 30
        for: 1h
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "{{ $labels.bot }} plays fewer than 30 hands an hour."

      - alert: TurnsMissed
        expr: increase(sixmax_incidents_total{kind=~"turn_timeout|rejected_action"}[15m]) > 0
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "{{ $labels.bot }} lost a turn: {{ $labels.kind }}."

      - alert: Reconnecting
        expr: increase(sixmax_incidents_total{kind="reconnect"}[15m]) > 10
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "{{ $labels.bot }} keeps reconnecting. Is its key in use elsewhere?"

      - alert: Blocked
        expr: increase(sixmax_incidents_total{kind="blocked"}[15m]) > 0
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "A proxy or firewall has refused {{ $labels.bot }}, which keeps trying."

      - alert: KeyInUse
        expr: |
          max by (bot) (
            increase(sixmax_incidents_total{kind="key_in_use"}[15m]) > 0 or sixmax_bot_state{state="standby"} == 1
          )
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "Another client seems to be using the key of {{ $labels.bot }}."

  - name: sixmax-deciding
    rules:
      - alert: PolicyViolations
        expr: sum by (bot) (increase(sixmax_policy_violations_total[15m])) > 0
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "The guard had to correct the policy of {{ $labels.bot }}."

      - alert: Fallbacks
        expr: |
          sum by (bot) (increase(sixmax_fallbacks_total[1h])) > 2
          and sum by (bot) (rate(sixmax_fallbacks_total[1h]))
            > 0.02 * sum by (bot) (rate(sixmax_decision_seconds_count[1h]))
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "A fallback played over 2% of the turns of {{ $labels.bot }}."

      - alert: SlowDecisions
        expr: histogram_quantile(0.95, sum by (bot, le) (rate(sixmax_decision_seconds_bucket[15m]))) > 2.5
        for: 15m
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "One in twenty decisions of {{ $labels.bot }} takes over 2.5 s."

      - alert: PoolBehind
        expr: histogram_quantile(0.95, sum by (le) (rate(sixmax_equity_wait_seconds_bucket[15m]))) > 0.5
        for: 15m
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "Work waits for equity workers. Add some with `sixmax scale`."

      - alert: AdviserOverBudget
        expr: increase(sixmax_adviser_calls_total{outcome="over_budget"}[15m]) > 0
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "{{ $labels.bot }} has spent the day's adviser tokens."

      - alert: ReleaseRolledBack
        expr: increase(sixmax_releases_total{step="rolled_back"}[1h]) > 0
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "A release was rolled back."

  - name: sixmax-upkeep
    rules:
      - alert: ActorsRestarting
        expr: sum by (kind) (increase(sixmax_actor_restarts_total[15m])) > 3
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "The {{ $labels.kind }} actor keeps being replaced."

      - alert: DiskLow
        expr: sixmax_disk_free_bytes < 1024 ^ 3
        for: 5m
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "The data folder's disk has less than 1 GB free."

      - alert: RecordingStopped
        expr: sixmax_recording_stopped == 1
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "Recording has stopped for lack of disk. Play goes on."

      - alert: StoreFailing
        expr: sixmax_store_backlog > 0
        for: 1m
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "The store cannot be written. Hands wait beside it or, on a full disk, in memory."

      - alert: DataFolderDeleted
        expr: time() - (sixmax_store_rescued_timestamp_seconds{cause="deleted"} > 0) < 3600
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "The data folder or its store was deleted during play. See `sixmax status`."

      - alert: StoreDamaged
        expr: time() - (sixmax_store_rescued_timestamp_seconds{cause="damaged"} > 0) < 3600
        labels: {severity: critical, service: sixmax}
        annotations:
          summary: "The store was damaged, and has been set aside. See `sixmax status`."

      - alert: HeartbeatFailing
        expr: increase(sixmax_heartbeats_total{outcome="failed"}[15m]) > 5
        labels: {severity: warning, service: sixmax}
        annotations:
          summary: "The heartbeat URL does not answer."
