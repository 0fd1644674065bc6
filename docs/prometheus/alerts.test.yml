# promtool test rules alerts.test.yml
#
# Each alert must fire for the instance "sick" and not for "well".
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: 'gcscope_pause_duration_seconds_sum{instance="sick"}'
        values: 0+15x20
      - series: 'gcscope_pause_duration_seconds_sum{instance="well"}'
        values: 0+3x20
    alert_rule_test:
      - alertname: GcOverheadHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: sick, severity: warning}
            exp_annotations:
              summary: "GC pauses take 25% of the time"

  - interval: 1m
    input_series:
      - series: 'gcscope_rolling_longest_pause_seconds{instance="sick"}'
        values: 2x5
      - series: 'gcscope_rolling_longest_pause_seconds{instance="well"}'
        values: 0.9x5
    alert_rule_test:
      - alertname: GcPauseLong
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: sick, severity: warning}
            exp_annotations:
              summary: "A GC pause lasted 2s"

  - interval: 1m
    input_series:
      - series: 'gcscope_rolling_mmu_ratio{instance="sick", window_seconds="1"}'
        values: 0.25x15
      - series: 'gcscope_rolling_mmu_ratio{instance="well", window_seconds="1"}'
        values: 0.9x5 0.25x10
    alert_rule_test:
      - alertname: GcUtilizationLow
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: sick, severity: warning, window_seconds: "1"}
            exp_annotations:
              summary: "GC left the program 25% of its worst second"

  - interval: 1m
    input_series:
      - series: 'gcscope_pause_goal_violations_total{instance="sick"}'
        values: 100+50x40
      - series: 'gcscope_pause_goal_violations_total{instance="well"}'
        values: 100+1x40
      - series: 'gcscope_pause_duration_seconds_count{instance="sick"}'
        values: 2000+1000x40
      - series: 'gcscope_pause_duration_seconds_count{instance="well"}'
        values: 2000+1000x40
    alert_rule_test:
      - alertname: GcPauseGoalMissed
        eval_time: 40m
        exp_alerts:
          - exp_labels: {instance: sick, severity: warning}
            exp_annotations:
              summary: "5% of pauses miss the pause goal"

  - interval: 1m
    input_series:
      - series: 'gcscope_stalled_seconds_total{instance="sick", kind="allocation"}'
        values: 0 0 0 0 1 1 1
      - series: 'gcscope_stalled_seconds_total{instance="well", kind="allocation"}'
        values: 7x6
    alert_rule_test:
      - alertname: GcAllocationStalls
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: sick, severity: warning, kind: allocation}
            exp_annotations:
              summary: "Threads are waiting for the collector to free memory"

  - interval: 1m
    input_series:
      - series: 'gcscope_heap_after_gc_bytes{instance="sick"}'
        values: 90x20
      - series: 'gcscope_heap_after_gc_bytes{instance="well"}'
        values: 90x9 40 90x10
      - series: 'gcscope_heap_max_bytes{instance="sick"}'
        values: 100x20
      - series: 'gcscope_heap_max_bytes{instance="well"}'
        values: 100x20
    alert_rule_test:
      - alertname: GcHeapCrowded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: warning}
            exp_annotations:
              summary: "The heap stays 90% full after collections"

  - interval: 1m
    input_series:
      - series: 'gcscope_rolling_finding_info{instance="sick", id="heap-exhausted", severity="critical"}'
        values: 1x5
      - series: 'gcscope_rolling_finding_info{instance="well", id="explicit-gc", severity="note"}'
        values: 1x5
    alert_rule_test:
      - alertname: GcCriticalFinding
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: sick, severity: critical, id: heap-exhausted}
            exp_annotations:
              summary: "gcscope found heap-exhausted"

  - interval: 1m
    input_series:
      - series: 'gcscope_lost_events_total{instance="sick"}'
        values: 0 0 0 9 9 9
      - series: 'gcscope_lost_events_total{instance="well"}'
        values: 9x5
    alert_rule_test:
      - alertname: GcEventsLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: sick, severity: info}
            exp_annotations:
              summary: "GC events were lost, so the other figures may be too low"

  - interval: 1m
    input_series:
      - series: 'gcscope_last_record_timestamp_seconds{instance="sick"}'
        values: 60x70
      - series: 'gcscope_last_record_timestamp_seconds{instance="well"}'
        values: 0+60x70
    alert_rule_test:
      - alertname: GcInputSilent
        eval_time: 70m
        exp_alerts:
          - exp_labels: {instance: sick, severity: info}
            exp_annotations:
              summary: "No GC record for an hour: the process is idle, has ended, or logs elsewhere"
