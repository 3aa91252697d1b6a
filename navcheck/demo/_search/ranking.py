"""Ranks dashboards by a sum of named signals."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from navcheck.demo._catalog import DASHBOARDS, Dashboard
from navcheck.demo._search.binding import variable_for
from navcheck.demo._search.request import Request, any_number
from navcheck.demo._search.text import fold, words
from navcheck.demo._search.vocabulary import SYNONYMS


@dataclass(frozen=True)
class Ranked:
    dashboard: Dashboard
    score: float
    reasons: list[str]


def _says(request: Request, word: str) -> bool:
    return bool(words(any_number(word)).search(request.topic))


def _title_words(dashboard: Dashboard) -> list[str]:
    return [word for word in fold(dashboard.title).split() if word != "by"]


def _title(request: Request, dashboard: Dashboard) -> float:
    return 3 * sum(_says(request, word) for word in _title_words(dashboard))


def _synonyms(request: Request, dashboard: Dashboard) -> float:
    unsaid = [word for word in _title_words(dashboard) if word in SYNONYMS and not _says(request, word)]
    return 2.5 * sum(bool(words(SYNONYMS[word]).search(request.topic)) for word in unsaid)


def _tags(request: Request, dashboard: Dashboard) -> float:
    return sum(_says(request, tag) for tag in dashboard.tags)


def _scope(request: Request, dashboard: Dashboard) -> float:
    """The share of the constraints that the dashboard has a filter for. It never outweighs a word of the title."""
    names = {constraint.name for constraint in request.constraints}
    return 2 * sum(variable_for(dashboard, name) is not None for name in names) / max(len(names), 1)


def _featured(request: Request, dashboard: Dashboard) -> float:
    """Settles a tie within a family of dashboards."""
    return 0.25 * ("featured" in dashboard.tags)


SIGNALS: dict[str, Callable[[Request, Dashboard], float]] = {
    "title": _title,
    "synonyms": _synonyms,
    "tags": _tags,
    "scope": _scope,
    "featured": _featured,
}
_TOPICAL = {"broad": ("title", "synonyms", "tags"), "focused": ("title", "synonyms")}


def candidates(request: Request, strategy: str, signals: Collection[str]) -> list[Dashboard]:
    """The dashboards that have something to do with the request's topic."""
    topical = [SIGNALS[name] for name in _TOPICAL[strategy] if name in signals]
    return [dashboard for dashboard in DASHBOARDS if any(signal(request, dashboard) for signal in topical)]


def rank(request: Request, dashboards: list[Dashboard], signals: Collection[str]) -> list[Ranked]:
    """Best first; equal scores go by title."""
    ranked = []
    for dashboard in dashboards:
        scores = {name: signal(request, dashboard) for name, signal in SIGNALS.items() if name in signals}
        ranked.append(Ranked(dashboard, round(sum(scores.values()), 3), [name for name in scores if scores[name]]))
    return sorted(ranked, key=lambda item: (-item.score, item.dashboard.title))
