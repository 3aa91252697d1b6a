"""The pages that the judge has been given so far, and how it asks for more."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeVar

from navcheck.model.observation import Observation
from navcheck.model.source import Question, SourceReply, TableQuestion

T = TypeVar("T")
R = TypeVar("R")


class Load(NamedTuple):
    """One opening of a link."""

    url: str
    # "first" is the case's own link. A "shared" page may be reused from another case. "second" and "third" are fresh
    # reloads, which tell data from noise. A "wordless" page is laid out as if all texts were equally wide, so that a
    # longer label cannot move a chart.
    kind: Literal["first", "shared", "second", "third", "wordless"] = "shared"


Wanted = Load | Question | TableQuestion


class Unopened(Exception):
    """Raised when the judge needs pages that are not loaded yet, or answers of the source. `loads` lists them."""

    def __init__(self, loads: Iterable[Wanted]) -> None:
        self.loads = list(dict.fromkeys(loads))


FindAnswer = Callable[[Question | TableQuestion], SourceReply | None]


class Seen:
    def __init__(self, find: Callable[[Load], Observation | None], find_answer: FindAnswer | None = None) -> None:
        """Each function gives None for what is still to be fetched. With no `find_answer`, there is no source."""
        self._find, self._find_answer = find, find_answer

    @property
    def has_source(self) -> bool:
        return self._find_answer is not None

    def through(self, change: Callable[[Observation], Observation]) -> "Seen":
        """The same pages, each as `change` makes it."""
        changed: dict[Load, Observation] = {}

        def find(load: Load) -> Observation | None:
            if load not in changed and (page := self._find(load)):
                changed[load] = change(page)
            return changed.get(load)

        return Seen(find, self._find_answer)

    def answer(self, question: Question | TableQuestion) -> SourceReply:
        """The source's answer. Raises Unopened."""
        if (reply := self._find_answer and self._find_answer(question)) is None:
            raise Unopened([question])
        return reply

    def __call__(self, *loads: Load) -> list[Observation]:
        """The pages of these loads. Raises Unopened."""
        pages = [self._find(load) for load in loads]
        if missing := [load for load, page in zip(loads, pages, strict=True) if page is None]:
            raise Unopened(missing)
        return [page for page in pages if page]


def together(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Map `work` over `items`, merging all their Unopened errors into one, so that the pages load in parallel."""
    results, wanted = [], []
    for item in items:
        try:
            results.append(work(item))
        except Unopened as lack:
            wanted += lack.loads
    if wanted:
        raise Unopened(wanted)
    return results
