// Reads [{type, query}] on standard input, and prints Looker's parse of each query's value for the key F.
const { readFileSync } = require("node:fs");
const { parseFilterExpression } = require("@looker/filter-expressions");

const asked = JSON.parse(readFileSync(0, "utf8"));
const trees = asked.map(({ type, query }) => parseFilterExpression(type, new URLSearchParams(query).get("F")));
console.log(JSON.stringify(trees));
