# Example alerts on the metrics of `gcscope watch --listen`. The thresholds suit a service that
# answers people; set your own from what its callers can wait for.
groups:
  - name: gcscope
    rules:
      - alert: GcOverheadHigh
        expr: rate(gcscope_pause_duration_seconds_sum[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GC pauses take {{ $value | humanizePercentage }} of the time"

      - alert: GcPauseLong
        expr: gcscope_rolling_longest_pause_seconds > 1
        labels: {severity: warning}
        annotations:
          summary: "A GC pause lasted {{ $value | humanizeDuration }}"

      - alert: GcUtilizationLow
        expr: gcscope_rolling_mmu_ratio{window_seconds="1"} < 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "GC left the program {{ $value | humanizePercentage }} of its worst second"

      - alert: GcPauseGoalMissed
        expr: >
          increase(gcscope_pause_goal_violations_total[15m])
          / increase(gcscope_pause_duration_seconds_count[15m]) > 0.01
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of pauses miss the pause goal"

      - alert: GcAllocationStalls
        expr: increase(gcscope_stalled_seconds_total{kind="allocation"}[5m]) > 0.1
        labels: {severity: warning}
        annotations:
          summary: "Threads are waiting for the collector to free memory"

      - alert: GcHeapCrowded
        # The lowest reading, since young collections leave the old generation's garbage behind.
        expr: min_over_time(gcscope_heap_after_gc_bytes[15m]) / gcscope_heap_max_bytes > 0.85
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The heap stays {{ $value | humanizePercentage }} full after collections"

      - alert: GcCriticalFinding
        expr: gcscope_rolling_finding_info{severity="critical"}
        labels: {severity: critical}
        annotations:
          summary: "gcscope found {{ $labels.id }}"

      - alert: GcEventsLost
        expr: increase(gcscope_lost_events_total[15m]) > 0
        labels: {severity: info}
        annotations:
          summary: "GC events were lost, so the other figures may be too low"

      - alert: GcInputSilent
        # The rolling figures are absent by now, and an absent series raises no alert of its own.
        expr: time() - gcscope_last_record_timestamp_seconds > 3600
        labels: {severity: info}
        annotations:
          summary: "No GC record for an hour: the process is idle, has ended, or logs elsewhere"
