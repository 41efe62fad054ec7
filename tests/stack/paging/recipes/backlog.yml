groups:
  - name: orders
    rules:
      - alert: OrdersBacklogHigh
        # A task calls Stats.gauge("orders.backlog", rows). A gauge is shown for five minutes, hence the range.
        expr: last_over_time(airflow_custom_orders_backlog[1d]) > 1000
        labels: {severity: critical, team: sales}
        annotations:
          summary: Orders are piling up
          description: "{{ $value }} orders wait to be loaded."
