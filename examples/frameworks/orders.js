// The React apps' data. Every board but `orders` filters it wrongly, in the way that its name says.

import ORDERS from "./orders.json";

export const CUSTOMERS = [...new Set(ORDERS.map((row) => row.customer))];
export const REGIONS = [...new Set(ORDERS.map((row) => row.region))];
export const COLUMNS = { day: "Day", customer: "Customer", region: "Region", units: "Units", revenue: "Revenue" };

const board = location.pathname.split("/")[1];
const query = new URLSearchParams(location.search);

export const linked = {
  customer: query.get("customer"),
  regions: query.getAll("regions"),
  period: query.has("period") ? query.getAll("period") : ["2025-03-01", "2025-03-31"],
  units: query.has("units") ? query.getAll("units").map(Number) : [0, 100],
};

export function matching({ customer, regions, period: [first, last], units: [least, most] }, shift = board === "another-value" ? 1 : 0) {
  const shown = CUSTOMERS[(CUSTOMERS.indexOf(customer) + shift) % CUSTOMERS.length];
  return ORDERS.map((row, id) => ({ id, ...row }))
    .filter((row) => row.units >= least && row.units <= most)
    .filter((row) => row.day >= first && (board === "lost-last-day" ? row.day < last : row.day <= last))
    .filter((row) => !customer || board === "ignored-filter" || row.customer === shown)
    .filter((row) => !regions.length || regions.includes(row.region) !== (board === "inverted-filter"));
}

const sumOf = (rows) => rows.reduce((sum, row) => sum + row.revenue, 0);
export const total = (state) => sumOf(board === "wrong-total" ? matching(state, 1) : matching(state));
const totalsBy = (field, rows) => [...Map.groupBy(rows, (row) => row[field])].map(([key, some]) => ({ [field]: key, revenue: sumOf(some) }));
export const byDay = (rows) => totalsBy("day", rows);
export const byRegion = (rows) => totalsBy("region", board === "unfiltered-chart" ? ORDERS : rows);
