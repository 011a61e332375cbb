# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a process that is gone
    interval: 1m
    input_series:
      - {series: 'up{job="sixmax"}', values: 1x9 0x10}
      - {series: 'sixmax_hands_total{bot="a"}', values: 0+1x9 stale}
      - {series: 'sixmax_bot_state{bot="a",state="playing"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: SixmaxDown, eval_time: 11m, exp_alerts: []}
      - alertname: SixmaxDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: sixmax, severity: critical, service: sixmax}
            exp_annotations: {summary: "Prometheus cannot reach sixmax."}
      - {alertname: BotDown, eval_time: 10m, exp_alerts: []}
      - alertname: BotDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {bot: a, severity: critical, service: sixmax}
            exp_annotations: {summary: "a has stopped. `sixmax status` and the log say why."}

  - name: one of two bots fails
    interval: 1m
    input_series:
      - {series: 'sixmax_hands_total{bot="a"}', values: 0x100}
      - {series: 'sixmax_hands_total{bot="b"}', values: 0+1x100}
      - {series: 'sixmax_bot_state{bot="a",state="playing"}', values: 1x4 0x95}
      - {series: 'sixmax_bot_state{bot="a",state="failed"}', values: 0x4 1x95}
      - {series: 'sixmax_bot_state{bot="b",state="playing"}', values: 1x100}
    alert_rule_test:
      - {alertname: BotDown, eval_time: 4m, exp_alerts: []}
      - alertname: BotDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {bot: a, severity: critical, service: sixmax}
            exp_annotations: {summary: "a has stopped. `sixmax status` and the log say why."}
      - alertname: BotDown
        eval_time: 100m
        exp_alerts:
          - exp_labels: {bot: a, severity: critical, service: sixmax}
            exp_annotations: {summary: "a has stopped. `sixmax status` and the log say why."}
      - {alertname: FewHands, eval_time: 59m, exp_alerts: []}
      - alertname: FewHands
        eval_time: 100m
        exp_alerts:
          - exp_labels: {bot: a, severity: warning, service: sixmax}
            exp_annotations: {summary: "a plays fewer than 30 hands an hour."}

  - name: a bot waits in the lobby
    interval: 1m
    input_series:
      - {series: 'sixmax_last_hand_timestamp_seconds{bot="a"}', values: 0x20}
      - {series: 'sixmax_last_hand_timestamp_seconds{bot="b"}', values: 0+60x20}
      - {series: 'sixmax_bot_state{bot="a",state="lobby"}', values: 1x20}
      - {series: 'sixmax_bot_state{bot="b",state="playing"}', values: 1x20}
    alert_rule_test:
      - {alertname: BotIdle, eval_time: 15m, exp_alerts: []}
      - alertname: BotIdle
        eval_time: 16m
        exp_alerts:
          - exp_labels: {bot: a, severity: critical, service: sixmax}
            exp_annotations: {summary: "a has finished no hand for 15 minutes."}

  - name: trouble on the line
    interval: 1m
    input_series:
      - {series: 'sixmax_incidents_total{bot="a",kind="turn_timeout"}', values: 0x9 1x30}
      - {series: 'sixmax_incidents_total{bot="a",kind="reconnect"}', values: 0+1x40}
      - {series: 'sixmax_incidents_total{bot="b",kind="reconnect"}', values: 0+0.2x40}
    alert_rule_test:
      - {alertname: TurnsMissed, eval_time: 9m, exp_alerts: []}
      - alertname: TurnsMissed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {bot: a, kind: turn_timeout, severity: warning, service: sixmax}
            exp_annotations: {summary: "a lost a turn: turn_timeout."}
      - {alertname: TurnsMissed, eval_time: 30m, exp_alerts: []}
      - {alertname: Reconnecting, eval_time: 8m, exp_alerts: []}
      - alertname: Reconnecting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {bot: a, kind: reconnect, severity: warning, service: sixmax}
            exp_annotations: {summary: "a keeps reconnecting. Is its key in use elsewhere?"}

  - name: a policy with bugs
    interval: 1m
    input_series:
      - {series: 'sixmax_policy_violations_total{bot="a",kind="clamped"}', values: 0x9 1x9}
      - {series: 'sixmax_fallbacks_total{bot="a",rung="rule"}', values: 0+0.1x70}
      - {series: 'sixmax_fallbacks_total{bot="b",rung="rule"}', values: 0+0.1x70}
      - {series: 'sixmax_decision_seconds_count{bot="a"}', values: 0+2x70}
      - {series: 'sixmax_decision_seconds_count{bot="b"}', values: 0+10x70}
    alert_rule_test:
      - {alertname: PolicyViolations, eval_time: 9m, exp_alerts: []}
      - alertname: PolicyViolations
        eval_time: 10m
        exp_alerts:
          - exp_labels: {bot: a, severity: warning, service: sixmax}
            exp_annotations: {summary: "The guard had to correct the policy of a."}
      - {alertname: Fallbacks, eval_time: 10m, exp_alerts: []}
      - alertname: Fallbacks
        eval_time: 70m
        exp_alerts:
          - exp_labels: {bot: a, severity: warning, service: sixmax}
            exp_annotations: {summary: "A fallback played over 2% of the turns of a."}

  - name: slow decisions and a short pool
    interval: 1m
    input_series:
      - {series: 'sixmax_decision_seconds_bucket{bot="a",le="2.5"}', values: 0+10x19 198+8x40}
      - {series: 'sixmax_decision_seconds_bucket{bot="a",le="5.0"}', values: 0+10x60}
      - {series: 'sixmax_decision_seconds_bucket{bot="a",le="+Inf"}', values: 0+10x60}
      - {series: 'sixmax_equity_wait_seconds_bucket{le="0.5"}', values: 0+10x19 198+8x40}
      - {series: 'sixmax_equity_wait_seconds_bucket{le="1.0"}', values: 0+10x60}
      - {series: 'sixmax_equity_wait_seconds_bucket{le="+Inf"}', values: 0+10x60}
    alert_rule_test:
      - {alertname: SlowDecisions, eval_time: 30m, exp_alerts: []}
      - alertname: SlowDecisions
        eval_time: 50m
        exp_alerts:
          - exp_labels: {bot: a, severity: warning, service: sixmax}
            exp_annotations: {summary: "One in twenty decisions of a takes over 2.5 s."}
      - {alertname: PoolBehind, eval_time: 30m, exp_alerts: []}
      - alertname: PoolBehind
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, service: sixmax}
            exp_annotations: {summary: "Work waits for equity workers. Add some with `sixmax scale`."}

  - name: single events
    interval: 1m
    input_series:
      - {series: 'sixmax_adviser_calls_total{bot="a",outcome="over_budget"}', values: 0x4 1x9}
      - {series: 'sixmax_releases_total{step="rolled_back"}', values: 0x4 1x9}
      - {series: 'sixmax_releases_total{step="promoted"}', values: 0+1x14}
    alert_rule_test:
      - {alertname: AdviserOverBudget, eval_time: 4m, exp_alerts: []}
      - alertname: AdviserOverBudget
        eval_time: 5m
        exp_alerts:
          - exp_labels: {bot: a, outcome: over_budget, severity: warning, service: sixmax}
            exp_annotations: {summary: "a has spent the day's adviser tokens."}
      - {alertname: ReleaseRolledBack, eval_time: 4m, exp_alerts: []}
      - alertname: ReleaseRolledBack
        eval_time: 5m
        exp_alerts:
          - exp_labels: {step: rolled_back, severity: warning, service: sixmax}
            exp_annotations: {summary: "A release was rolled back."}

  - name: repeated failures
    interval: 1m
    input_series:
      - {series: 'sixmax_actor_restarts_total{bot="a",kind="policy"}', values: 0x4 1x19 2+1x10}
      - {series: 'sixmax_heartbeats_total{outcome="failed"}', values: 0x4 1x19 2+1x10}
    alert_rule_test:
      - {alertname: ActorsRestarting, eval_time: 19m, exp_alerts: []}
      - alertname: ActorsRestarting
        eval_time: 35m
        exp_alerts:
          - exp_labels: {kind: policy, severity: warning, service: sixmax}
            exp_annotations: {summary: "The policy actor keeps being replaced."}
      - {alertname: HeartbeatFailing, eval_time: 19m, exp_alerts: []}
      - alertname: HeartbeatFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {outcome: failed, severity: warning, service: sixmax}
            exp_annotations: {summary: "The heartbeat URL does not answer."}

  - name: a store that is deleted, then damaged
    interval: 1m
    input_series:
      - {series: 'sixmax_store_rescued_timestamp_seconds{cause="deleted"}', values: 0x4 300x70}
      - {series: 'sixmax_store_rescued_timestamp_seconds{cause="damaged"}', values: 0x9 600x65}
    alert_rule_test:
      - {alertname: DataFolderDeleted, eval_time: 4m, exp_alerts: []}
      - alertname: DataFolderDeleted
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cause: deleted, severity: critical, service: sixmax}
            exp_annotations: {summary: "The data folder or its store was deleted during play. See `sixmax status`."}
      - {alertname: StoreDamaged, eval_time: 9m, exp_alerts: []}
      - alertname: StoreDamaged
        eval_time: 10m
        exp_alerts:
          - exp_labels: {cause: damaged, severity: critical, service: sixmax}
            exp_annotations: {summary: "The store was damaged, and has been set aside. See `sixmax status`."}
      - {alertname: StoreDamaged, eval_time: 71m, exp_alerts: []}

  - name: a disk that fills
    interval: 1m
    input_series:
      - {series: 'sixmax_disk_free_bytes', values: 2000000000x4 900000000x9 0x9}
      - {series: 'sixmax_recording_stopped', values: 0x14 1x9}
      - {series: 'sixmax_store_backlog', values: 0x14 7x9}
    alert_rule_test:
      - {alertname: DiskLow, eval_time: 9m, exp_alerts: []}
      - alertname: DiskLow
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, service: sixmax}
            exp_annotations: {summary: "The data folder's disk has less than 1 GB free."}
      - {alertname: RecordingStopped, eval_time: 14m, exp_alerts: []}
      - alertname: RecordingStopped
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, service: sixmax}
            exp_annotations: {summary: "Recording has stopped for lack of disk. Play goes on."}
      - {alertname: StoreFailing, eval_time: 15m, exp_alerts: []}
      - alertname: StoreFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, service: sixmax}
            exp_annotations: {summary: "The store cannot be written. Hands wait beside it or, on a full disk, in memory."}

  - name: a firewall, and a second client
    interval: 1m
    input_series:
      - {series: 'sixmax_incidents_total{bot="a",kind="blocked"}', values: 0x4 1x60}
      - {series: 'sixmax_incidents_total{bot="a",kind="key_in_use"}', values: 0x4 2x60}
      - {series: 'sixmax_bot_state{bot="a",state="standby"}', values: 0x9 1x54}
    promql_expr_test:
      - {expr: "sixmax:rules_loaded", eval_time: 1m, exp_samples: [{labels: "sixmax:rules_loaded", value: 1}]}
    alert_rule_test:
      - {alertname: Blocked, eval_time: 4m, exp_alerts: []}
      - alertname: Blocked
        eval_time: 5m
        exp_alerts:
          - exp_labels: {bot: a, kind: blocked, severity: warning, service: sixmax}
            exp_annotations: {summary: "A proxy or firewall has refused a, which keeps trying."}
      - {alertname: KeyInUse, eval_time: 4m, exp_alerts: []}
      - alertname: KeyInUse
        eval_time: 5m
        exp_alerts: &key_in_use
          - exp_labels: {bot: a, severity: critical, service: sixmax}
            exp_annotations: {summary: "Another client seems to be using the key of a."}
      - {alertname: KeyInUse, eval_time: 60m, exp_alerts: *key_in_use}
