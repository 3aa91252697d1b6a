"""Serves one of the bundled React apps on every route. Usage: serve_bundle.py mui|antd PORT"""

import sys
from pathlib import Path

from flask import Flask

PAGE = """<!doctype html><meta charset="utf-8"><title>Orders</title><link rel="icon" href="data:,">
<div id="root"></div><script src="/bundles/{name}.js"></script>"""

app = Flask(__name__, static_folder=Path(__file__).with_name("bundles"))


@app.get("/")
@app.get("/<board>")
def page(board=None):
    return PAGE.format(name=sys.argv[1])


if __name__ == "__main__":
    app.run(host="127.0.0.1", port=int(sys.argv[2]))
