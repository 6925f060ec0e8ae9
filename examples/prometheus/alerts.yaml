# For a sweep every five minutes. Lengthen the times for a rarer one.
groups:
  - name: kgc
    rules:
      - alert: KgcHasNotSucceeded
        # A success long ago, runs with no success, or no run at all.
        expr: |
          time() - kgc_last_success_timestamp_seconds > 1800
          or (kgc_last_run_timestamp_seconds unless kgc_last_success_timestamp_seconds)
          or absent(kgc_last_run_timestamp_seconds)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: kgc hasn't succeeded lately
          description: Read kgc_exit_code and the last Job's log. With no Job, check the CronJob and its image.

      # A Pushgateway serves the last sweep's figures for ever, so only a recent sweep counts.
      - alert: KgcDeleted
        expr: |
          sum without (outcome) (kgc_outcomes{outcome=~"deleted|terminating"}) > 0
          and time() - kgc_last_run_timestamp_seconds < 900
        labels:
          severity: info
        annotations:
          summary: kgc's last sweep deleted {{ $value }} of its orphans
          description: The Job's log says what went and why, and with backups it has the undo command.

      - alert: KgcRefusedByLimit
        expr: kgc_exit_code == 4
        labels:
          severity: warning
        annotations:
          summary: A limit refused the sweep, so nothing is being deleted
          description: Review a dry run before raising the limit. A sudden backlog can be half a restore.

      # A dry run never marks, so under a grace period nothing is ever due in it.
      - alert: KgcOverLimitAfterGrace
        expr: kgc_limit_exceeded_after_grace == 1 unless ignoring (limit) kgc_exit_code == 4
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: After the grace period, --{{ $labels.limit }} will refuse an armed sweep
          description: kgc_orphans_in_grace counts the backlog. Review it, and drain it once by hand.

      - alert: KgcDryRunOverLimit
        expr: kgc_limit_exceeded == 1 and ignoring (limit) kgc_dry_run == 1
        for: 1h
        labels:
          severity: info
        annotations:
          summary: If kgc were armed, --{{ $labels.limit }} would refuse the sweep
          description: Review the backlog, and drain it once by hand before arming.

      # A sweep that failed counts zero of everything, which is no baseline.
      - record: kgc:unknown_findings
        expr: kgc_findings{decision="unknown"} and ignoring (decision) kgc_report_available == 1

      - alert: KgcUnknownOwnersGrowing
        expr: min_over_time(kgc:unknown_findings[30m]) > max_over_time(kgc:unknown_findings[1h] offset 6h)
        labels:
          severity: info
        annotations:
          summary: More objects have an unknown owner than six hours ago
          description: They are kept. The report says why each owner can't be read.

      - alert: KgcIncomplete
        expr: kgc_complete == 0 and kgc_report_available == 1
        for: 6h
        labels:
          severity: info
        annotations:
          summary: kgc hasn't seen the whole cluster for six hours
          description: The report's gaps name the missing right, or the API that is down.
