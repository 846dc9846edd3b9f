# For `promtool test rules`. Each alert is silent in a like case, or a little earlier.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one node of two is away
    interval: 1m
    input_series:
      - {series: 'up{job="penstock-shop", instance="a"}', values: 1x20}
      - {series: 'up{job="penstock-shop", instance="b"}', values: 0x20}
      - {series: 'up{job="other", instance="c"}', values: 0x20}
    alert_rule_test:
      - {alertname: PenstockNodeDown, eval_time: 4m, exp_alerts: []}
      - alertname: PenstockNodeDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: penstock-shop, instance: b}
            exp_annotations:
              summary: "Node b of penstock-shop does not answer"
              description: "The other nodes take its partitions. See its log."
      - {alertname: PenstockJobDown, eval_time: 10m, exp_alerts: []}

  - name: all nodes are away, though one keeps being restarted
    interval: 1m
    input_series:
      - {series: 'up{job="penstock-shop", instance="a"}', values: 0 0 0 1 0 0 0 1 0 0 0 1 0}
      - {series: 'up{job="penstock-shop", instance="b"}', values: 0x12}
    alert_rule_test:
      - {alertname: PenstockJobDown, eval_time: 1m, exp_alerts: []}
      - alertname: PenstockJobDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock-shop}
            exp_annotations:
              summary: "No node of penstock-shop answers"
              description: "`penstock status` shows why the last one stopped."
      - {alertname: PenstockNodeDown, eval_time: 11m, exp_alerts: []}

  - name: a restart is no alert
    interval: 1m
    input_series:
      - {series: 'up{job="penstock-shop", instance="a"}', values: 1x5 0 1x10}
    alert_rule_test:
      - {alertname: PenstockJobDown, eval_time: 8m, exp_alerts: []}
      - {alertname: PenstockNodeDown, eval_time: 12m, exp_alerts: []}

  - name: two nodes report one stopped partition
    interval: 1m
    input_series:
      - {series: 'penstock_stopped_partitions{job="penstock-shop", instance="a"}', values: 0x4 1x10}
      - {series: 'penstock_stopped_partitions{job="penstock-shop", instance="b"}', values: 0x4 1x10}
    alert_rule_test:
      - {alertname: PenstockPartitionStopped, eval_time: 4m, exp_alerts: []}
      - alertname: PenstockPartitionStopped
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock-shop}
            exp_annotations:
              summary: "Partitions of penstock-shop that are stopped: 1"
              description: "`penstock status` gives the cause, and `penstock inspect` the message."

  - name: a target is down once no node reaches it
    interval: 1m
    input_series:
      - {series: 'penstock_target_up{job="penstock-shop", instance="a", target="new"}', values: 0x20}
      - {series: 'penstock_target_up{job="penstock-shop", instance="b", target="new"}', values: 1x9 0x10}
      - {series: 'penstock_target_up{job="penstock-shop", instance="a", target="search"}', values: 1x20}
    alert_rule_test:
      - {alertname: PenstockTargetDown, eval_time: 9m, exp_alerts: []}
      - alertname: PenstockTargetDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock-shop, target: new}
            exp_annotations:
              summary: "No node of penstock-shop reaches target new"
              description: "The job goes on by itself once the server is back."

  - name: no target answers
    interval: 1m
    input_series:
      - {series: 'penstock_job_known{job="penstock-shop", instance="a"}', values: 0x20}
      - {series: 'penstock_job_known{job="penstock-shop", instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {alertname: PenstockAllTargetsDown, eval_time: 9m, exp_alerts: []}
      - alertname: PenstockAllTargetsDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock-shop}
            exp_annotations:
              summary: "No node of penstock-shop reaches any target"
              description: "Lag and held rows are unknown until a server is back."

  - name: only a lasting block is an alert
    interval: 1m
    input_series:
      - {series: 'penstock_blocked{job="penstock-shop", instance="a"}', values: 1x10}
      - {series: 'penstock_blocked{job="penstock-shop", instance="b"}', values: 1x2 0 1x6}
    alert_rule_test:
      - {alertname: PenstockNodeBlocked, eval_time: 4m, exp_alerts: []}
      - alertname: PenstockNodeBlocked
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: penstock-shop, instance: a}
            exp_annotations:
              summary: "Node a of penstock-shop waits for a target or the stream"
              description: "`penstock status` says for what, and since when."

  - name: the greatest lag counts
    interval: 1m
    input_series:
      - {series: 'penstock_lag_seconds{job="penstock-shop", instance="a", target="new"}', values: 600x20}
      - {series: 'penstock_lag_seconds{job="penstock-shop", instance="b", target="new"}', values: 590x20}
      - {series: 'penstock_lag_seconds{job="penstock-shop", instance="a", target="search"}', values: 200x20}
      - {series: 'penstock_lag_seconds{job="penstock-shop", instance="b", target="search"}', values: 200x20}
    alert_rule_test:
      - {alertname: PenstockLagging, eval_time: 9m, exp_alerts: []}
      - alertname: PenstockLagging
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: penstock-shop, target: new}
            exp_annotations:
              summary: "Target new of penstock-shop is 10m 0s behind"
              description: "The console marks the bottleneck. Catch up before the topic's retention ends."

  - name: held rows are counted once, and only if they stay
    interval: 1m
    input_series:
      - {series: 'penstock_held_rows{job="penstock-shop", instance="a", target="new"}', values: 3x20}
      - {series: 'penstock_held_rows{job="penstock-shop", instance="b", target="new"}', values: 3x20}
      - {series: 'penstock_held_rows{job="penstock-shop", instance="a", target="search"}', values: 9x5 0 9x14}
    alert_rule_test:
      - {alertname: PenstockRowsHeld, eval_time: 14m, exp_alerts: []}
      - alertname: PenstockRowsHeld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: penstock-shop, target: new}
            exp_annotations:
              summary: "Rows of penstock-shop that are held for target new: 3"
              description: "`penstock held list` says why."

  - name: rows differ until they are repaired
    interval: 1m
    input_series:
      - {series: 'penstock_differences{job="penstock-shop", instance="a", target="new"}', values: 2x9 0x5}
      - {series: 'penstock_differences{job="penstock-shop", instance="b", target="new"}', values: 2x9 0x5}
    alert_rule_test:
      - {alertname: PenstockRowsDiffer, eval_time: 4m, exp_alerts: []}
      - alertname: PenstockRowsDiffer
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: penstock-shop, target: new}
            exp_annotations:
              summary: "Rows of penstock-shop that differ in target new: 2"
              description: "`penstock verify --known` lists them, and `penstock repair --known` plans their repair."
      - {alertname: PenstockRowsDiffer, eval_time: 11m, exp_alerts: []}

  - name: a pause is forgotten
    interval: 1m
    input_series:
      - {series: 'penstock_paused{job="penstock-shop", instance="a"}', values: 1x40}
      - {series: 'penstock_paused{job="penstock-shop", instance="b"}', values: 0x40}
    alert_rule_test:
      - {alertname: PenstockNodePaused, eval_time: 29m, exp_alerts: []}
      - alertname: PenstockNodePaused
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, job: penstock-shop, instance: a}
            exp_annotations:
              summary: "Node a of penstock-shop is still paused"
              description: "Resume it in its console."

  - name: the figures are stale once no node gets new ones
    interval: 1m
    input_series:
      - {series: 'penstock_last_look_timestamp_seconds{job="penstock-shop", instance="a"}', values: 0x30}
      - {series: 'penstock_last_look_timestamp_seconds{job="penstock-shop", instance="b"}', values: 0+60x10 600x19}
    alert_rule_test:
      - {alertname: PenstockFiguresStale, eval_time: 12m, exp_alerts: []}
      - alertname: PenstockFiguresStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: penstock-shop}
            exp_annotations:
              summary: "The figures of penstock-shop are 10m 0s old"
              description: "A server is slow to answer. Alerts on lag, held rows and differences may be late."
