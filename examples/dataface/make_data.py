"""Print the made-up shipments that the boards in faces/freight/ query, as CSV. The same on every run."""

import csv
import random
import sys
from datetime import date, timedelta

CUSTOMERS = ["Acme", "Acme Labs", "AT&T", "Müller, Söhne + Co"]
PORTS = ["Lyon", "Oslo", "São Paulo", "Washington, D.C."]
MODES = ["air", "rail", "sea"]

chance = random.Random(1)
rows = csv.writer(sys.stdout, lineterminator="\n")
rows.writerow(["sent_on", "customer", "port", "mode", "cargo", "pallets", "weight", "late"])
for _ in range(600):
    rows.writerow(
        [
            date(2025, 1, 1) + timedelta(days=chance.randrange(365)),
            chance.choice(CUSTOMERS),
            chance.choice(PORTS),
            chance.choice(MODES),
            chance.choice(["steel pipes", "paper rolls", "nuts & bolts"]),
            chance.randint(1, 20),
            chance.randint(100, 9000),
            chance.choice(["yes", "no", "no"]),
        ]
    )
