"""Two indexes that keep a search for secrets as quick with a thousand of them as with ten."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from os.path import commonprefix

# Every spelling of a secret keeps its ASCII letters and digits as they are.
_WORD = re.compile("[a-z0-9]+")
_ANCHOR_LENGTH = 6
# With more anchors than this, it is quicker to look up each slice of a text than to search it for each anchor.
_FEW_ANCHORS = 100
_HEAD_LENGTH = 3


def folded(text: str) -> str:
    """The text in lower case, with every character at its old offset."""
    return text.replace("İ", "i").lower()


class Anchors:
    """Tells which values a text may hold, by one short run of letters and digits from each."""

    def __init__(self) -> None:
        self._values: dict[str, list[str]] = {}
        self._lengths: set[int] = set()

    def add(self, value: str) -> None:
        runs = (
            word[start : start + _ANCHOR_LENGTH]
            for word in _WORD.findall(re.sub(r"[^\0-\x7f]", " ", value).lower())
            for start in range(max(1, len(word) - _ANCHOR_LENGTH + 1))
        )
        # Tokens from one issuer are much alike, so the run that the fewest others use is taken.
        anchor = min(runs, key=lambda run: (len(self._values.get(run, ())), -len(run)), default="")
        self._values.setdefault(anchor, []).append(value)
        self._lengths.add(len(anchor))

    def possibly_in(self, text: str) -> list[str]:
        text = folded(text)
        if len(self._values) <= _FEW_ANCHORS:
            found = [anchor for anchor in self._values if anchor in text]
        else:
            words = {"", *_WORD.findall(text)}
            runs = {word[at : at + size] for word in words for size in self._lengths for at in range(len(word) or 1)}
            found = sorted(run for run in runs if run in self._values)
        return [value for anchor in found for value in self._values[anchor]]


class Prefixes:
    """A sorted set of texts, searched by how they start."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._heads: set[str] = set()
        self._longest = 0

    def add(self, text: str) -> None:
        place = bisect_left(self._texts, text)
        if self._texts[place : place + 1] != [text]:
            self._texts.insert(place, text)
            self._heads.update(text[: length + 1] for length in range(_HEAD_LENGTH))
            self._longest = max(self._longest, len(text))

    def goes_on_from(self, start: str) -> bool:
        """Whether some text starts with `start`, and is longer."""
        place = bisect_right(self._texts, start)
        return place < len(self._texts) and self._texts[place].startswith(start)

    def next_characters(self, start: str) -> Iterator[str]:
        """Each character that follows `start` in some text."""
        place = bisect_right(self._texts, start)
        while place < len(self._texts) and self._texts[place].startswith(start):
            yield (character := self._texts[place][len(start)])
            place = bisect_right(self._texts, start + character + "\U0010ffff", place + 1)

    def longest_at_start_of(self, text: str) -> str:
        """The longest of the texts that `text` starts with, or ""."""
        while text and (place := bisect_right(self._texts, text)):
            if text.startswith(nearest := self._texts[place - 1]):
                return nearest
            text = commonprefix([text, nearest])  # noqa: RUF071 (these are not paths)
        return ""

    def begun_at_end_of(self, text: str) -> list[str]:
        """Each ending of `text` that some text goes on from, longest first."""
        return [
            text[at:]
            for at in range(max(0, len(text) - self._longest), len(text))
            if text[at : at + _HEAD_LENGTH] in self._heads and self.goes_on_from(text[at:])
        ]
