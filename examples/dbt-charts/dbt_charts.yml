# Marks the root of the dbt-charts project. `prepare` puts its boards under charts/.
sources:
  freight:
    type: csv
    files:
      shipments: data/shipments.csv
