"""Charts that hold more, or other, data than they draw, each with the rows that must be read from it."""

from dataclasses import dataclass

DATA = """
const [customers, amounts] = [["Acme", "Globex"], [3, 5]];
const orders = [{ customer: "Acme", amount: 3 }, { customer: "Globex", amount: 5 }];
const days = ["2025-03-10", "2025-03-11"];
const [utcDays, localDays] = [days.map(Date.parse), days.map((day) => new Date(`${day}T00:00`))];
const canvas = () => chart.appendChild(document.createElement("canvas"));
const drawEcharts = (option) => echarts.init(chart).setOption(option);
const embed = (spec, renderer = "svg") => vegaEmbed(chart, spec, { renderer, actions: false });
const figure = (options) => Bokeh.Plotting.figure({ width: 600, height: 360, ...options });
const table = (data) => new Bokeh.ColumnDataSource({ data });
const size = { width: 600, height: 360 };
"""
BOTH = [["Acme", 3], ["Globex", 5]]
ACME = BOTH[:1]
DAYS = [["2025-03-10", 3], ["2025-03-11", 5]]


def named(rows, series):
    return [[*row, series] for row in rows]


@dataclass
class Chart:
    library: str
    script: str
    # None where the reader must give up.
    cells: list | None
    columns: list | None = None
    title: str | None = None
    # Read by the labels on its marks, and not by its library's module.
    by_marks: bool = False


VEGA_BARS = """{ title: "Sales", data: { values: orders }, mark: "bar", encoding: {
  x: { field: "customer" }, y: { field: "amount", type: "quantitative" } } }"""
VEGA_LINE = """{ data: { values: days.map((day, at) => ({ day, amount: amounts[at] })) }, mark: MARK, encoding: {
  x: { field: "day", type: "temporal", SCALE }, y: { field: "amount", type: "quantitative" } } }"""
ECHARTS_BARS = """{ title: { text: "Sales" }, xAxis: { name: "Customer", data: customers }, yAxis: {},
  series: [{ type: "bar", data: amounts }] }"""


def vega_line(mark, scale=""):
    return VEGA_LINE.replace("MARK", mark).replace("SCALE", scale)


CLIPPED = 'scale: { type: "utc", domain: [utcDays[0] - 864e5, utcDays[0] + 36e5] }'

CHARTS = {
    "plotly-hidden-traces": Chart(
        "plotly",
        """Plotly.newPlot(chart, [
          { type: "bar", name: "Now", x: customers, y: { dtype: "i1", bdata: "AwU=" },
            hovertemplate: "customer=%{x}<br>amount=%{y}<extra></extra>" },
          { type: "bar", x: ["Wayne"], y: [1], visible: "legendonly" }, { x: ["Wayne"], y: [1], visible: false }],
          { title: { text: "<b>Sales</b>" }, xaxis: { title: { text: "Client" } },
            legend: { title: { text: "When" } } })""",
        named(BOTH, "Now"),
        [["Client", "customer"], ["amount"], ["When"]],
        "Sales",
    ),
    "plotly-text-dates": Chart("plotly", "Plotly.newPlot(chart, [{ x: days, y: amounts }])", DAYS, [[], []], ""),
    "plotly-date-objects": Chart("plotly", "Plotly.newPlot(chart, [{ x: localDays, y: amounts }])", DAYS),
    "plotly-axis-range": Chart(
        "plotly",
        "Plotly.newPlot(chart, [{ x: days, y: amounts }], { xaxis: { range: ['2025-03-01', '2025-03-10'] } })",
        DAYS[:1],
    ),
    "plotly-hidden-slice": Chart(
        "plotly",
        "Plotly.newPlot(chart, [{ type: 'pie', labels: customers, values: amounts }], { hiddenlabels: ['Globex'] })",
        ACME,
    ),
    "plotly-heatmap": Chart(
        "plotly",
        "Plotly.newPlot(chart, [{ type: 'heatmap', x: customers, y: ['East', 'West'], z: [[3, null], [null, 5]] }])",
        [["Acme", "East", 3], ["Globex", "West", 5]],
    ),
    "plotly-bubbles": Chart(
        "plotly", "Plotly.newPlot(chart, [{ x: [1], y: [2], mode: 'markers', marker: { size: [9] } }])", [[1, 2, 9]]
    ),
    "plotly-table": Chart(
        "plotly",
        """Plotly.newPlot(chart,
          [{ type: "table", header: { values: ["Customer", "Amount"] }, cells: { values: [customers, amounts] } }])""",
        BOTH,
        [["Customer"], ["Amount"]],
    ),
    "plotly-unknown-trace": Chart(
        "plotly", "Plotly.newPlot(chart, [{ x: days, y: amounts }, { type: 'indicator', value: 3 }])", None
    ),
    "echarts-bars": Chart("echarts", f"drawEcharts({ECHARTS_BARS})", BOTH, [["Customer"], []], "Sales"),
    "echarts-transform": Chart(
        "echarts",
        """drawEcharts({ xAxis: { type: "category" }, yAxis: {},
          series: [{ type: "bar", datasetIndex: 1, name: "Now" }],
          dataset: [{ source: orders },
            { transform: { type: "filter", config: { dimension: "amount", "<": 4 } } }] })""",
        named(ACME, "Now"),
        [["customer"], ["amount"], []],
    ),
    "echarts-legend-and-zoom": Chart(
        "echarts",
        """drawEcharts({ xAxis: { data: customers }, yAxis: {}, legend: { selected: { Before: false } },
          dataZoom: [{ startValue: 0, endValue: 0, filterMode: "none" }],
          series: [{ type: "bar", name: "Now", data: amounts }, { type: "bar", name: "Before", data: [1, 1] }] })""",
        named(ACME, "Now"),
    ),
    "echarts-dates": Chart(
        "echarts",
        """drawEcharts({ xAxis: { type: "time" }, yAxis: {},
          series: [{ type: "line", data: days.map((day, at) => [day, amounts[at]]) }] })""",
        DAYS,
    ),
    "echarts-hidden-slice": Chart(
        "echarts",
        """drawEcharts({ legend: { selected: { Globex: false } }, dataset: { source: orders },
          series: [{ type: "pie", name: "Now" }] })""",
        named(ACME, "Now"),
        [["customer"], [], []],
    ),
    "echarts-bubbles": Chart(
        "echarts",
        "drawEcharts({ xAxis: {}, yAxis: {}, series: [{ type: 'scatter', data: [[1, 2, 9]] }] })",
        [[1, 2, 9]],
    ),
    "echarts-in-react": Chart("echarts-react", f"render(h(ReactECharts, {{ option: {ECHARTS_BARS} }}))", BOTH),
    "echarts-out-of-reach": Chart("echarts-bundled", f"draw({ECHARTS_BARS})", None),
    "recharts-hidden-series": Chart(
        "recharts",
        """render(h(R.BarChart, { ...size, data: orders.map((order) => ({ ...order, before: 1 })) },
          h(R.XAxis, { dataKey: "customer" }), h(R.Bar, { dataKey: "amount", name: "Now" }),
          h(R.Bar, { dataKey: "before", hide: true })))""",
        named(BOTH, "Now"),
        [["customer"], [], []],
    ),
    "recharts-sideways-with-brush": Chart(
        "recharts",
        """render(h(R.BarChart, { ...size, data: orders, layout: "vertical" }, h(R.XAxis, { type: "number" }),
          h(R.YAxis, { type: "category", dataKey: "customer" }), h(R.Bar, { dataKey: "amount" }),
          h(R.Brush, { startIndex: 0, endIndex: 0 })))""",
        named(ACME, "amount"),
    ),
    "recharts-dates": Chart(
        "recharts",
        """render(h(R.LineChart, { ...size, data: utcDays.map((day, at) => ({ day, amount: amounts[at] })) },
          h(R.XAxis, { dataKey: "day", type: "number", scale: "time", domain: ["auto", "auto"] }),
          h(R.Line, { dataKey: "amount" })))""",
        named(DAYS, "amount"),
    ),
    "recharts-pie": Chart(
        "recharts",
        "render(h(R.PieChart, size, h(R.Pie, { data: orders, nameKey: 'customer', dataKey: 'amount' })))",
        named(BOTH, "amount"),
    ),
    "recharts-cut-axis": Chart(
        "recharts",
        """render(h(R.LineChart, { ...size, data: orders }, h(R.Line, { dataKey: "amount" }),
          h(R.XAxis, { dataKey: "amount", type: "number", domain: [0, 4], allowDataOverflow: true })))""",
        None,
    ),
    "bokeh-hidden-renderer": Chart(
        "bokeh",
        """const plot = figure({ title: "Sales", x_range: customers, x_axis_label: "Client" });
        const source = table({ customer: [...customers, "Wayne"], amount: [...amounts, 1], unused: [7, 8, 9] });
        plot.vbar({ x: { field: "customer" }, top: { field: "amount" }, source, legend_label: "Now" });
        plot.vbar({ x: ["Acme"], top: [1] }).visible = false;
        await Bokeh.Plotting.show(plot, chart)""",
        named(BOTH, "Now"),
        [["customer", "Client"], ["amount"], []],
        "Sales",
    ),
    "bokeh-view": Chart(
        "bokeh",
        """const plot = figure({ x_range: customers });
        const view = new Bokeh.CDSView({ filter: new Bokeh.GroupFilter({ column_name: "customer", group: "Acme" }) });
        const source = table({ customer: customers, amount: amounts });
        plot.vbar({ x: { field: "customer" }, top: { field: "amount" }, source, view });
        await Bokeh.Plotting.show(plot, chart)""",
        ACME,
    ),
    "bokeh-dates": Chart(
        "bokeh",
        """const plot = figure({ x_axis_type: "datetime" });
        const source = table({ day: new Float64Array(utcDays), amount: amounts });
        plot.line({ x: { field: "day" }, y: { field: "amount" }, source });
        await Bokeh.Plotting.show(plot, chart)""",
        DAYS,
    ),
    "bokeh-own-transform": Chart(
        "bokeh",
        """const plot = figure({});
        const transform = new Bokeh.CustomJSTransform({ v_func: "return xs.map((x) => x * 2)" });
        plot.scatter({ x: { field: "amount" }, y: { field: "amount", transform }, source: table({ amount: amounts }) });
        await Bokeh.Plotting.show(plot, chart)""",
        None,
    ),
    "vega-transform": Chart(
        "vega",
        f"await embed({{ ...{VEGA_BARS}, transform: [{{ filter: 'datum.amount < 4' }}] }})",
        ACME,
        [["customer"], ["amount"]],
        "Sales",
    ),
    "vega-line": Chart("vega", f"await embed({vega_line('`line`')})", DAYS),
    "vega-clipped": Chart("vega", f"await embed({vega_line('{ type: `point`, clip: true }', CLIPPED)})", DAYS[:1]),
    "vega-canvas": Chart("vega", f"window.view = (await embed({VEGA_BARS}, 'canvas')).view", BOTH),
    "vega-out-of-reach": Chart("vega", f"await embed({VEGA_BARS}, 'canvas')", None),
    "marks-bars": Chart(
        "vega",
        f"orders[0].customer = 'Acme; Sons'; await embed({VEGA_BARS})",
        [["Acme; Sons", "3"], ["Globex", "5"]],
        [["customer"], ["amount"]],
        by_marks=True,
    ),
    "marks-line": Chart("vega", f"await embed({vega_line('`line`')})", None, by_marks=True),
    "marks-clipped": Chart(
        "vega",
        f"await embed({vega_line('{ type: `point`, clip: true }', CLIPPED)})",
        [["2025-03-10", "3"]],
        by_marks=True,
    ),
    "chartjs-hidden-dataset": Chart(
        "chartjs",
        """new Chart(canvas(), { type: "bar",
          data: { labels: customers, datasets: [{ label: "Now", data: amounts }, { data: [1, 1], hidden: true }] },
          options: { plugins: { title: { display: true, text: "Sales" } },
            scales: { x: { title: { text: "Client" } } } },
        })""",
        named(BOTH, "Now"),
        [["Client"], [], []],
        "Sales",
    ),
    "chartjs-dates-cut-by-the-axis": Chart(
        "chartjs",
        """new Chart(canvas(), { type: "line", data: { labels: days, datasets: [{ data: amounts }] },
          options: { scales: { x: { type: "time", min: "2025-03-01", max: days[0] } } } })""",
        DAYS[:1],
    ),
    "chartjs-hidden-slice": Chart(
        "chartjs",
        """const pie = new Chart(canvas(), { type: "pie", data: { labels: customers, datasets: [{ data: amounts }] } });
        pie.toggleDataVisibility(1);
        pie.update()""",
        ACME,
    ),
    "chartjs-bubbles": Chart(
        "chartjs",
        "new Chart(canvas(), { type: 'bubble', data: { datasets: [{ data: [{ x: 1, y: 2, r: 9 }] }] } })",
        [[1, 2, 9]],
    ),
    "chartjs-in-react": Chart(
        "chartjs-react", "render(h(ReactBar, { data: { labels: customers, datasets: [{ data: amounts }] } }))", BOTH
    ),
    "chartjs-many-rows": Chart(
        "chartjs",
        """new Chart(canvas(), { type: "scatter",
          data: { datasets: [{ data: Array.from({ length: 2500 }, (_, x) => ({ x, y: 1 })) }] } })""",
        [[x, 1] for x in range(2500)],
    ),
}
