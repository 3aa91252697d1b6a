"""A site whose pages draw charts with the real libraries that scripts/chart-libraries installs."""

import os
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.support import ROOT, Response, Server

PACKAGES = ROOT / ".venv/chart-libraries/node_modules"

# The scripts that put a library on `window`.
PLAIN = {
    "plotly": ["plotly.js-dist-min/plotly.min.js"],
    "echarts": ["echarts/dist/echarts.min.js"],
    "bokeh": ["@bokeh/bokehjs/build/js/bokeh.min.js", "@bokeh/bokehjs/build/js/bokeh-api.min.js"],
    "vega": ["vega/build/vega.min.js", "vega-lite/build/vega-lite.min.js", "vega-embed/build/vega-embed.min.js"],
    "chartjs": [
        "chart.js/dist/chart.umd.js",
        "chartjs-adapter-date-fns/dist/chartjs-adapter-date-fns.bundle.min.js",
    ],
}
# Bundles, which give the page `h`, `render` and React components, and keep the library to themselves.
REACT = """
import { createElement } from "react";
import { createRoot } from "react-dom/client";
Object.assign(window, { h: createElement, render: (tree) => createRoot(window.chart).render(tree) });
"""
BUNDLED = {
    "recharts": REACT + 'import * as parts from "recharts"; window.R = parts;',
    "echarts-react": REACT + 'import Chart from "echarts-for-react"; window.ReactECharts = Chart;',
    "chartjs-react": REACT + 'import "chart.js/auto"; import { Bar } from "react-chartjs-2"; window.ReactBar = Bar;',
    "echarts-bundled": 'import { init } from "echarts"; window.draw = (option) => init(chart).setOption(option);',
}

SHELL = """<!doctype html><meta charset="utf-8"><title>Orders</title><link rel="icon" href="data:,">
<h1>Orders</h1><div id="filters"></div><div id="chart" style="width: 600px; height: 360px"></div>
<script src="/library/{library}"></script><script type="module">{script}</script>"""


def require_libraries():
    if not (PACKAGES.parent / "installed").exists():
        required = os.environ.get("NAVCHECK_REQUIRE_PRODUCTS", "").split(",")
        stop = pytest.fail if "chart-libraries" in required else pytest.skip
        stop("The chart libraries are not installed. Run: scripts/chart-libraries")


def _source(library):
    if library in PLAIN:
        return b";\n".join((PACKAGES / path).read_bytes() + b"\n" for path in PLAIN[library])
    command = [PACKAGES / ".bin/esbuild", "--bundle", "--minify", "--log-level=error"]
    entry = BUNDLED[library].encode()
    return subprocess.run(command, input=entry, cwd=PACKAGES.parent, stdout=subprocess.PIPE, check=True).stdout


class LibrarySite(Server):
    """Serves `/d/NAME` for each entry of `pages`, which is a library and a script that draws in `chart`."""

    def __init__(self, pages):
        self.pages = pages
        self.sources = {library: _source(library) for library in {library for library, _ in pages.values()}}
        super().__init__(self.reply)

    def reply(self, request):
        match urlsplit(request.path).path.strip("/").split("/"):
            case ["library", library]:
                headers = {"content-type": "text/javascript; charset=utf-8", "cache-control": "max-age=3600"}
                return Response(self.sources[library], headers=headers)
            case ["d", name]:
                library, script = self.pages[name]
                return SHELL.format(library=library, script=script)
        return Response("Not found", 404)
