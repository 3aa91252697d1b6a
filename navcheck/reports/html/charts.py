"""Charts as SVG, drawn by pygal and coloured by page.css. pygal is imported late: `smoke` has no use for it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from navcheck.model.text import printable


def _draw(kind: str, values: Sequence[Any], **options: Any) -> Markup:
    import pygal  # type: ignore[import-untyped]
    from pygal.etree import etree  # type: ignore[import-untyped]

    # The sizes are those in page.css; pygal needs them to leave room for the labels.
    style = pygal.style.Style(label_font_size=12, major_label_font_size=12, value_font_size=12)
    chart = getattr(pygal, kind)(js=[], css=[], style=style, show_legend=False, margin=8, truncate_label=-1, **options)
    chart.add("", values)
    svg = chart.render_tree()
    # Its own style, script and tooltip box, which the page's policy would refuse, and its name.
    for parent in list(svg.iter()):
        for child in list(parent):
            if child.tag in ("defs", "desc") or "style" in child.attrib or (parent is svg and child.tag == "title"):
                parent.remove(child)
    return Markup(etree.tostring(svg, encoding="unicode"))


def bars(counts: Mapping[str, int]) -> Markup:
    """The first is on top."""
    return _draw(
        "HorizontalBar",
        [number or None for number in reversed(list(counts.values()))],
        x_labels=[printable(label) for label in reversed(list(counts))],
        width=460,
        height=31 * len(counts) + 16,
        range=(0, max(counts.values()) * 1.15),
        show_x_labels=False,
        print_values=True,
        print_values_position="top",
        rounded_bars=3,
    )


def line(points: Sequence[tuple[str, str, float | None]]) -> Markup:
    """Draw shares between 0 and 1. Each point is its label on the axis, its tooltip and its share."""
    shares = [share for _, _, share in points if share is not None and math.isfinite(share)] or [0]
    # Whole tenths, so that a small wobble does not fill the chart.
    low = min(math.floor(min(shares) * 10), 9)
    high = max(math.ceil(max(shares) * 10), low + 1)
    # Five labels fit. They are counted from the right, so that the newest run always has one.
    step = math.ceil(len(points) / 5)
    ticks = [tick if (len(points) - place) % step == 0 else "" for place, (tick, _, _) in enumerate(points, 1)]
    return _draw(
        "Line",
        [
            None if share is None else {"value": share * 100, "tooltip": f"{printable(label)}: {share:.1%}"}
            for _, label, share in points
        ],
        x_labels=ticks,
        width=230,
        height=150,
        range=(low * 10, high * 10),
        y_labels=[{"value": tick, "label": f"{tick}%"} for tick in (low * 10, (low + high) * 5, high * 10)],
        dots_size=3 if len(points) < 30 else 1.5,
        allow_interruptions=True,
    )
