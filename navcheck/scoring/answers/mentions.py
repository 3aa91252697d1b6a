"""Finds the options of a dashboard's variables in a text, as whole words."""

import re
import unicodedata
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from navcheck.model.catalog import Dashboard
from navcheck.model.values import as_text, canonical

# Chinese, Japanese and Thai put no spaces between words, so each of their characters is a token.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:(?<=\d)[.,]\d+)*|\S")
_APOSTROPHES = str.maketrans("’‘", "''")

Words = tuple[str, ...]


class Mention(NamedTuple):
    variable: str
    # The option's canonical value.
    value: Any
    # The option's value or label, as the catalog spells it.
    name: str
    # As the text spells it, and a little of the text on each side.
    spelling: str
    before: str
    after: str


class OptionFinder:
    """Finds a dashboard's text options in a message, by their values or their labels."""

    def __init__(self, dashboard: Dashboard, *, any_case: bool) -> None:
        self._any_case, self._title = any_case, dashboard.title or ""
        self._options: defaultdict[Words, list[tuple[str, Any, str]]] = defaultdict(list)
        for variable in dashboard.variables:
            for option in variable.options if variable.type == "string" else ():
                value = canonical(option.value, variable.kind.item)
                for words, name in {self._words(name): name for name in (option.label or "", as_text(value))}.items():
                    if any(map(str.isalnum, name)):
                        self._options[words].append((variable.name, value, name))
        self._lengths = _lengths_by_first_word(self._options)

    def _plain(self, token: str) -> str:
        token = token.translate(_APOSTROPHES)
        return token.casefold() if self._any_case else token

    def _words(self, text: str) -> Words:
        return tuple(map(self._plain, _TOKEN.findall(unicodedata.normalize("NFC", text))))

    def find(self, text: str, bound: Iterable[str] = ()) -> list[Mention]:
        """The options that a text mentions. `bound` are the spellings of the values that a link binds.

        A match inside a longer option, a bound value or the dashboard's title is skipped: "Hull East" does not mention
        "Hull".
        """
        text = unicodedata.normalize("NFC", text)
        tokens = list(_TOKEN.finditer(text))
        words = tuple(self._plain(token[0]) for token in tokens)
        spans = [span for span in _spans(words, self._lengths) if words[span[0] : span[1]] in self._options]
        taken = {name for name in map(self._words, (*bound, self._title)) if name}
        in_taken = {span for span in _spans(words, _lengths_by_first_word(taken)) if words[span[0] : span[1]] in taken}
        # For each token, the longest span over it. A taken span also beats one that only overlaps it.
        longest: dict[int, tuple[int, int]] = {}
        for span in sorted({*spans, *in_taken}, key=lambda span: (span[1] - span[0], span in in_taken, span)):
            longest |= dict.fromkeys(range(*span), span)
        standing = {place: span for span in sorted(in_taken) if _is_whole(span, longest) for place in range(*span)}
        mentions = []
        for first, end in spans:
            is_free = all(standing.get(place, (first, end)) == (first, end) for place in range(first, end))
            if is_free and _is_whole((first, end), longest):
                start, stop = tokens[first].start(), tokens[end - 1].end()
                around = text[start:stop], text[max(0, start - 40) : start], text[stop : stop + 3]
                mentions += [Mention(*option, *around) for option in self._options[words[first:end]]]
        return mentions


def _is_whole(span: tuple[int, int], longest: dict[int, tuple[int, int]]) -> bool:
    """Whether no longer span holds all of this one."""
    around = {longest[span[0]], longest[span[1] - 1]} - {span}
    return not any(first <= span[0] and span[1] <= end for first, end in around)


def _lengths_by_first_word(names: Iterable[Words]) -> dict[str, set[int]]:
    lengths = defaultdict(set)
    for name in names:
        lengths[name[0]].add(len(name))
    return lengths


def _spans(words: Words, lengths: dict[str, set[int]]) -> Iterator[tuple[int, int]]:
    for first, word in enumerate(words):
        yield from ((first, first + length) for length in lengths.get(word, ()) if first + length <= len(words))


_FINDERS: dict[tuple[int, bool], OptionFinder] = {}


def finder_for(dashboard: Dashboard, *, any_case: bool) -> OptionFinder:
    """A dashboard's finder, made on first use and kept for as long as the dashboard is."""
    # By identity, since comparing two dashboards would compare all their options.
    key = id(dashboard), any_case
    if key not in _FINDERS:
        _FINDERS[key] = OptionFinder(dashboard, any_case=any_case)
        weakref.finalize(dashboard, _FINDERS.pop, key)
    return _FINDERS[key]
