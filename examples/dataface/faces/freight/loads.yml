title: Freight Loads
description: Shipments of a cargo, above a size or a weight, or only the late ones
source: freight
variables:
  cargo:
    input: text
    label: Cargo
  min_pallets:
    input: number
    label: Least pallets
  min_weight:
    input: slider
    label: Least weight
    min: 0
    max: 8000
    step: 500
    default: 0
  late_only:
    input: checkbox
    label: Late only
    default: false
queries:
  by_port:
    sql: |
      SELECT port, COUNT(*) AS shipments, SUM(pallets) AS pallets
      FROM shipments
      WHERE {{ filter('cargo', cargo) }}
        AND {{ filter('pallets', min_pallets, '>=') }}
        AND {{ filter('weight', min_weight, '>=') }}
        {% if late_only %} AND late = 'yes' {% endif %}
      GROUP BY 1 ORDER BY 1
charts:
  bars: { type: bar, query: by_port, title: Pallets, x: port, y: pallets }
  totals: { type: table, query: by_port, title: Totals }
rows:
  - cols: [bars, totals]
