// The chart libraries whose rows can be read. Each has two functions:
//   find() gives the root element of each of its charts on the page.
//   read(element) gives the rows that the chart draws (see rows.js), or null where it cannot be sure of them.

import { bokeh } from "./bokeh.js";
import { chartjs } from "./chartjs.js";
import { echarts } from "./echarts.js";
import { plotly } from "./plotly.js";
import { recharts } from "./recharts.js";
import { vega } from "./vega.js";

export const LIBRARIES = [plotly, echarts, recharts, bokeh, vega, chartjs];
