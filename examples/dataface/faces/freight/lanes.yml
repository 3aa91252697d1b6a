title: Freight Lanes
description: Shipments for a customer, some ports and a mode of transport
source: freight
variables:
  customer:
    input: select
    label: Customer
    options:
      static: [Acme, Acme Labs, AT&T, "Müller, Söhne + Co"]
  ports:
    input: multiselect
    label: Ports
    options:
      static: [Lyon, Oslo, São Paulo, "Washington, D.C."]
  mode:
    input: radio
    label: Mode
    options:
      static: [air, rail, sea]
queries:
  by_cargo:
    sql: |
      SELECT cargo, COUNT(*) AS shipments, SUM(pallets) AS pallets
      FROM shipments
      WHERE {{ filter('customer', customer) }}
        AND {{ filter('port', ports) }}
        AND {{ filter('mode', mode) }}
      GROUP BY 1 ORDER BY 1
charts:
  bars: { type: bar, query: by_cargo, title: Pallets, x: cargo, y: pallets }
  totals: { type: table, query: by_cargo, title: Totals }
rows:
  - cols: [bars, totals]
