"""Chooses the `sql` to record for a panel, from what several cases showed of its numbers. Pure."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from navcheck.model.smoke import NumberCheck
from navcheck.scoring.pages.numbers.results import narrowings, without_narrowings


class Choice(NamedTuple):
    sql: str | Literal[False] | None = None
    # Ends the sentence "The panel gets no sql: ...".
    dispute: str = ""


def choose_sql(checks: Mapping[str, NumberCheck], *, was_held_back: bool) -> Choice:
    """Choose from a panel's checks, which are by case id. `was_held_back` says that it kept some case from passing."""
    recomputed = {case: one for case, one in checks.items() if one.state == "recomputed"}
    unexplained = next((case for case, one in checks.items() if one.state == "unexplained" and one.is_final), None)
    if unexplained and recomputed:
        return Choice(dispute=f"it was recomputed in {next(iter(recomputed))}, and not in {unexplained}")
    if unexplained:
        return Choice(False if was_held_back else None)
    queries = {case: one.sql or "" for case, one in recomputed.items()}
    final = [case for case, one in recomputed.items() if one.is_final]
    if not final:
        return Choice()
    # A limit shows only on a page that has more rows than that.
    chosen = max(final, key=lambda case: len(narrowings(queries[case])))
    sql = queries[chosen]
    for case, other in queries.items():
        # Where several formulas fit, the one that a case names says nothing against another.
        is_alike = case not in final or without_narrowings(other) == without_narrowings(sql)
        if not (is_alike and narrowings(other) <= narrowings(sql)):
            return Choice(dispute=f"{chosen} and {case} gave different queries")
    return Choice(sql)
