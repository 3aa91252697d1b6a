title: Freight Calendar
description: Shipments sent within a span of days, or since a day
source: freight
variables:
  sent:
    input: daterange
    label: Sent
  since:
    input: date
    label: Since
queries:
  by_port:
    sql: |
      SELECT port, COUNT(*) AS shipments, SUM(pallets) AS pallets
      FROM (SELECT port, pallets, CAST(sent_on AS DATE) AS sent_on FROM shipments)
      WHERE {{ filter_date_range('sent_on', sent) }}
        AND {{ filter('sent_on', since, '>=') }}
      GROUP BY 1 ORDER BY 1
charts:
  bars: { type: bar, query: by_port, title: Pallets, x: port, y: pallets }
  totals: { type: table, query: by_port, title: Totals }
rows:
  - cols: [bars, totals]
