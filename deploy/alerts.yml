# Example rules for Prometheus, whose job for the shop is named "teranga". See docs/watching.md.
groups:
  - name: teranga
    rules:
      - alert: TerangaDown
        expr: up{job="teranga"} == 0 or teranga_store_up == 0
        for: 2m
        annotations:
          summary: The web process, Redis or the database does not answer. Run `teranga doctor`.
      - alert: TerangaNoWorker
        expr: teranga_workers == 0
        for: 2m
        annotations:
          summary: No worker is alive. Messages are kept, and nobody answers them.
      - alert: TerangaBacklog
        expr: teranga_backlog_oldest_seconds > 120
        for: 2m
        annotations:
          summary: A message has waited over two minutes for the bot.
      - alert: TerangaSlowTurns
        expr: histogram_quantile(0.9, rate(teranga_turn_seconds_bucket[15m])) > 10
        for: 15m
        annotations:
          summary: One turn in ten takes over 10 s.
      - alert: TerangaModelErrors
        expr: increase(teranga_model_errors_total[15m]) >= 2
        annotations:
          summary: The hosted model fails. The local one answers in its place.
      - alert: TerangaModelBudget
        expr: teranga_model_over_budget == 1
        annotations:
          summary: Today's cap on the hosted model is reached.
      - alert: TerangaSendsFail
        expr: increase(teranga_sends_total{status=~"failed|unknown"}[15m]) >= 3
        annotations:
          summary: Replies fail on {{ $labels.channel }}.
      - alert: TerangaAccountRefused
        expr: teranga_accounts_refused > 0
        annotations:
          summary: A provider refuses the shop's token, or the balance is empty.
      - alert: TerangaTicketsOverdue
        expr: teranga_tickets_overdue > 0
        annotations:
          summary: Customers have waited longer than they were promised.
