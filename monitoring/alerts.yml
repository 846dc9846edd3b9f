# Scrape each Penstock job as one Prometheus job, whose name starts with "penstock".
# Every node reports the figures of the whole job, so those are aggregated with max.
groups:
  - name: penstock
    rules:
      # By shares, since a node that is started again and again answers now and then.
      - alert: PenstockJobDown
        expr: max by (job) (avg_over_time(up{job=~"penstock.*"}[3m])) < 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} answers"
          description: "`penstock status` shows why the last one stopped."

      - alert: PenstockNodeDown
        expr: |
          avg_over_time(up{job=~"penstock.*"}[3m]) < 0.5
            and on (job) max by (job) (avg_over_time(up[3m])) >= 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.instance }} of {{ $labels.job }} does not answer"
          description: "The other nodes take its partitions. See its log."

      - alert: PenstockPartitionStopped
        expr: max by (job) (penstock_stopped_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions of {{ $labels.job }} that are stopped: {{ $value }}"
          description: "`penstock status` gives the cause, and `penstock inspect` the message."

      - alert: PenstockTargetDown
        expr: max by (job, target) (penstock_target_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} reaches target {{ $labels.target }}"
          description: "The job goes on by itself once the server is back."

      - alert: PenstockAllTargetsDown
        expr: max by (job) (penstock_job_known) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} reaches any target"
          description: "Lag and held rows are unknown until a server is back."

      - alert: PenstockNodeBlocked
        expr: penstock_blocked == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Node {{ $labels.instance }} of {{ $labels.job }} waits for a target or the stream"
          description: "`penstock status` says for what, and since when."

      - alert: PenstockLagging
        expr: max by (job, target) (penstock_lag_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Target {{ $labels.target }} of {{ $labels.job }} is {{ $value | humanizeDuration }} behind"
          description: "The console marks the bottleneck. Catch up before the topic's retention ends."

      # Rows are held for moments whenever one partition overtakes another.
      - alert: PenstockRowsHeld
        expr: max by (job, target) (penstock_held_rows) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.job }} that are held for target {{ $labels.target }}: {{ $value }}"
          description: "`penstock held list` says why."

      - alert: PenstockRowsDiffer
        expr: max by (job, target) (penstock_differences) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.job }} that differ in target {{ $labels.target }}: {{ $value }}"
          description: "`penstock verify --known` lists them, and `penstock repair --known` plans their repair."

      - alert: PenstockNodePaused
        expr: penstock_paused == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.instance }} of {{ $labels.job }} is still paused"
          description: "Resume it in its console."

      - alert: PenstockFiguresStale
        expr: time() - max by (job) (penstock_last_look_timestamp_seconds) > 120
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "The figures of {{ $labels.job }} are {{ $value | humanizeDuration }} old"
          description: "A server is slow to answer. Alerts on lag, held rows and differences may be late."
