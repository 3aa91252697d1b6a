"""Pages whose control has no label, and is found only by following the value."""

from tests.pages.zoo import Page

SOME_REGIONS = {"regions": ["EMEA", "NA"]}
NEXT = "CUSTOMERS[(CUSTOMERS.indexOf(customer) + 1) % CUSTOMERS.length]"
CRUMB = "`<p><a href=#top>${esc(customer)}</a></p>`"


def links(chosen, mark="class=on"):
    item = f"`<li ${{name === {chosen} ? '{mark}' : ''}}><a href=#pick>${{esc(name)}}</a>`"
    return f"`<ul>${{each(CUSTOMERS, (name) => {item})}}</ul>`"


def chips(names):
    return f"`<div>${{each({names}, (name) => `<b style=display:inline-block>${{name}}<button>×</button></b>`)}}</div>`"


def bare_select(chosen):
    option = f"`<option ${{name === {chosen} ? 'selected' : ''}}>${{esc(name)}}`"
    return f"`<div><select><option>All${{each(CUSTOMERS, (name) => {option})}}</select></div>`"


def with_control(name, control, code=None, rows="rows()", **more):
    return Page(name, f"filters({control}); content(table({rows}))", code, **more)


UNLABELLED = [
    with_control("a-marked-link", links("customer")),
    with_control("a-current-link", links("customer", "aria-current=true")),
    with_control("a-marked-link-over-all-rows", links("customer"), "filter_ignored", rows="ROWS"),
    with_control("another-link-is-marked", links(NEXT), "wrong_scope_shown"),
    with_control("a-link-that-is-always-marked", links("'Acme'"), "scope_not_visible"),
    with_control("no-link-is-marked", links("null"), "scope_not_visible"),
    with_control("a-bare-select", bare_select("customer")),
    with_control("a-bare-select-shows-another", bare_select(NEXT), "wrong_scope_shown"),
    with_control("a-crumb-beside-a-wrong-select", f"{CRUMB} + {bare_select(NEXT)}", "control_unreadable"),
    with_control("a-heading-that-is-a-link", "`<h2><a href=#top>${esc(customer)}</a></h2>`", "scope_not_visible"),
    with_control("chips-with-no-label", chips("all('regions')"), scope=SOME_REGIONS),
    with_control("an-extra-chip", chips("[...all('regions'), 'ANZ']"), "scope_not_visible", scope=SOME_REGIONS),
    Page("blank-after-an-error", "document.body.replaceChildren(); setTimeout(() => missing())", "page_error"),
]
