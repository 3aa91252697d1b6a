"""Fills a template, with the style and script inlined and nothing else allowed to load or run."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from navcheck.project.files.writing import write_file

_ASSETS = Path(__file__).parent


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def write_page(path: Path, template: str, *, styles: Sequence[str], scripts: Sequence[str], **values: Any) -> None:
    """Write the page. The script files are joined, in order, into one module."""
    style = "".join((_ASSETS / name).read_text(encoding="utf-8") for name in styles)
    script = "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in scripts)
    policy = (
        f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    templates = Environment(
        loader=PackageLoader("navcheck.reports.html", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pieces = templates.get_template(template).generate(style=style, script=script, policy=policy, **values)
    write_file(path, (piece.encode(errors="backslashreplace") for piece in pieces))
