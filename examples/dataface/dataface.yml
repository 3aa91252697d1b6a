# Marks the root of the Dataface project. Its boards are under faces/.
sources:
  freight:
    type: csv
    files:
      shipments: data/shipments.csv
