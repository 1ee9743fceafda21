# Example rules for Latch's metrics (docs/operations.md#metrics). They assume a scrape job named latch.
# Every server reports the database's gauges, so those rules take the max.
groups:
  - name: latch-attacks
    rules:
      - alert: LatchCredentialStuffing
        expr: max by (policy) (latch_alerts{kind="stuffing"}) > 0
        labels: { severity: critical }
        annotations:
          summary: "Many logins are failing under policy {{ $labels.policy }}. Run latch report."
      - alert: LatchSlowStuffing
        expr: max by (policy) (latch_alerts{kind="slow_stuffing"}) > 0
        labels: { severity: warning }
        annotations:
          summary: "For over a day, far more logins than usual have failed under policy {{ $labels.policy }}. Run latch report."
      - alert: LatchUnderSiege
        # A site_limit of 0 is a siege on purpose, with no end.
        expr: max by (policy) (latch_under_siege) == 1 unless max by (policy) (latch_site_quota_limit) == 0
        keep_firing_for: 15m # A siege lifts for a moment each time that the quota refills.
        labels: { severity: critical }
        annotations:
          summary: "Policy {{ $labels.policy }} is under siege, so new browsers need a link or a pass. Run latch report."
      - alert: LatchGuessing
        expr: max by (policy) (latch_alerts{kind="guessing"}) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "Someone keeps guessing under policy {{ $labels.policy }}. Run latch report."
      - alert: LatchManyLoginsLocked
        expr: max by (policy) (latch_locked_logins) > 50
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} logins are locked under policy {{ $labels.policy }}. Read latch.locked_logins."

  - name: latch-health
    rules:
      - alert: LatchDown
        expr: up{job="latch"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: LatchDatabaseDown
        expr: latch_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use its database, so nobody can sign in there."
      - alert: LatchHealthStale
        expr: time() - latch_health_refreshed_timestamp_seconds > 600
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot read alerts, locks or the mail queue. Its log says why."
      - alert: LatchNotPruning
        expr: time() - max(latch_summarised_timestamp_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Pruning has stopped or fallen behind, so attacks go unrecorded and attempts uncounted. Run latch doctor."
      - alert: LatchOverloaded
        expr: rate(latch_overload_refusals_total[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is refusing requests for want of cores to hash with."
      - alert: LatchBreachCheckFailing
        expr: sum(increase(latch_breach_lookups_total{result="error"}[10m])) > 3
        labels: { severity: critical }
        annotations:
          summary: "The breach source is failing. Passwords, right or wrong, get 503 unless a second step follows, and no password can be set."
      - alert: LatchMailLate
        expr: max(latch_mail_oldest_queued_seconds) > 600
        labels: { severity: warning }
        annotations:
          summary: "Mail has waited over ten minutes. Read last_error in latch.mail_queue."
      - alert: LatchMailDead
        expr: max(latch_mail_dead) > 0
        labels: { severity: warning }
        annotations:
          summary: "Mail was given up. Fix the cause, then call latch.retry_dead_mail()."
