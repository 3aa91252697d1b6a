"""Builds the scripts that run in every frame before the page's own."""

import json
import re
from functools import cache
from pathlib import Path

from navcheck.model.errors import NavcheckError
from navcheck.products.base import PageReader

_MAIN = Path(__file__).with_name("js") / "main.js"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const) (\w+))", re.MULTILINE)


def link(entry: Path) -> str:
    """Bundle a JavaScript module and its imports into one expression, whose value is the module's exports.

    Bundling is needed because an ES module cannot run before the page's own scripts. Only `import { a } from
    "./b.js";`, `export function` and `export const` are understood.
    """
    names: dict[Path, str] = {}
    parts = []

    def add(path: Path) -> str:
        if path not in names:
            names[path] = name = f"module{len(names)}"
            source = _IMPORT.sub(
                lambda found: f"const {found[1]} = {add((path.parent / found[2]).resolve())};", path.read_text("utf-8")
            )
            exports, body = ", ".join(found[2] for found in _EXPORT.finditer(source)), _EXPORT.sub(r"\1", source)
            parts.append(f"const {name} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();")
        return names[path]

    try:
        first = add(entry.resolve())
    except OSError as error:
        raise NavcheckError(f"Cannot read the page script {error.filename}: {error.strerror}") from None
    return "\n".join(['(() => {\n"use strict";', *parts, f"return {first};\n}})()"])


@cache
def page_scripts(reader: PageReader, wordless: bool) -> list[str]:
    """The scripts to run in each frame: navcheck's own, then the product's hooks.

    The hooks are a separate script, so that a broken module can be named in the error.
    """
    module = reader.module.name if reader.module else None
    settings = json.dumps({"wordless": wordless, "notData": reader.not_data, "module": module})
    own = f"if (!window.__navcheck) {{ {link(_MAIN)}; window.__navcheck.configure({settings}); }}"
    return [own, f"window.__navcheck.useHooks({link(reader.module)});"] if reader.module else [own]
