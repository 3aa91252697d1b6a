"""Renders the site's pages."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from navcheck.demo._catalog import DASHBOARDS, Dashboard, State, Variable
from navcheck.demo._site.figures import PanelRows, summarise
from navcheck.demo._site.layout import CONTROLS, LAYOUTS

_templates = Environment(
    loader=PackageLoader("navcheck.demo._site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def home_page(asked: list[str], answer: dict[str, Any] | None) -> str:
    """`asked` holds the requests so far, so that the next one may follow on from them."""
    return _render("home.html", title="Dashboards", asked=asked, answer=answer)


def error_page(title: str, message: str) -> str:
    return _render("error.html", title=title, message=message)


def dashboard_page(dashboard: Dashboard, shown: State, rows: PanelRows | None, problem: str = "") -> str:
    """Render a dashboard whose controls show `shown`, and whose panels sum `rows`."""
    layout = LAYOUTS[dashboard.slug]
    variables = dashboard.variables.values()
    return _render(
        "dashboard.html",
        title=dashboard.title,
        dashboard=dashboard,
        layout=layout,
        problem=problem,
        controls=[(_control(variable), variable, shown[variable.name]) for variable in variables],
        missing=[variable.label for variable in variables if variable.required and shown[variable.name] is None],
        figures=summarise(dashboard, rows) if rows and rows.usual else None,
    )


def _control(variable: Variable) -> str:
    """The name of the macro in controls.html that draws this variable."""
    if variable.name in CONTROLS:
        return CONTROLS[variable.name]
    if variable.options:
        return "select"
    if variable.is_range:
        return "pair"
    return {"boolean": "checkbox", "string": "text"}.get(variable.type, "single")


def _render(template: str, **context: Any) -> str:
    return _templates.get_template(template).render(dashboards=DASHBOARDS, **context)
