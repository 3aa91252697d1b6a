"""Checking a case's regular expression, and making a text that it matches."""

import re
import string
import warnings
from dataclasses import dataclass, field
from functools import cache, lru_cache

from navcheck.model import limits
from navcheck.model.text import quote

_TOKEN = re.compile(
    r"""
      (?P<nothing>  \(\?\#[^)]*\) | \\[AbBZz] | [$^] )
    | (?P<flags>    \(\?[a-zA-Z]+\) )
    | (?P<backward> \(\?P=\w+\) | \\(?![0-7]{3})[1-9]\d? )
    | (?P<look>     \(\?<?[=!] )
    | (?P<open>     \( (?: \?P<\w+> | \?\(\w+\) | \?> | \?[a-zA-Z-]*: )? )
    | (?P<close>    \) )
    | (?P<branch>   \| )
    | (?P<repeat>   (?: [*+?] | \{(?!\})(?P<least>[0-9]*)(?:,[0-9]*)?\} ) [?+]? )
    | (?P<one>      \[\^?+\]?+(?:\\.|[^]\\])*\] | \\(?:x..|u.{4}|U.{8}|N\{.*?\}|[0-7]{1,3}|.) | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_VERBOSE_GAP = re.compile(r"(?:[ \t\n\r\f\v]|#.*)*")


@lru_cache(maxsize=256)
def check_pattern(pattern: str) -> None:
    """Raise ValueError unless the pattern is valid and safe to compile."""
    if len(pattern) > limits.PATTERN_CHARACTERS:
        raise ValueError(f"the pattern is longer than the limit of {limits.PATTERN_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        # The engine that does the matching can look behind by any length.
        if "look-behind requires" not in str(error):
            raise ValueError(f"{quote(pattern)} is not a regular expression: {error}") from None
    _shortest_match(pattern)


def text_matching(pattern: str) -> str:
    """Generate a short text to match a pattern that has passed `check_pattern`.

    Lookarounds and back references are ignored, so the caller must test that it does match.
    """
    with warnings.catch_warnings(action="ignore"):
        return "".join(map(_character_matching, _shortest_match(pattern)))


@dataclass
class _Group:
    """An open group. Each alternative is a list of items, and each item a list of one-character patterns."""

    verbose: bool = False
    consumes_text: bool = True
    alternatives: list[list[list[str]]] = field(default_factory=lambda: [[]])

    def shortest(self) -> list[str]:
        texts = ([one for item in items for one in item] for items in self.alternatives)
        # An empty value counts as no value, so it is the last resort.
        return min(texts, key=lambda text: (not text, len(text))) if self.consumes_text else []


def _shortest_match(pattern: str) -> list[str]:
    """A one-character pattern for each character of a short match. Raises ValueError where that is too long."""
    groups, position = [_Group()], 0
    while True:
        group = groups[-1]
        if group.verbose and (gap := _VERBOSE_GAP.match(pattern, position)):
            position = gap.end()
        if not (token := _TOKEN.match(pattern, position)):
            return group.shortest()
        position, items = token.end(), group.alternatives[-1]
        match token.lastgroup:
            case "one":
                items.append([token[0]])
            case "backward":
                items.append([])
            case "flags":
                group.verbose |= "x" in token[0]
            case "open" | "look":
                on, _, off = token[0].partition("-") if token[0].endswith(":") else ("", "", "")
                groups.append(_Group((group.verbose or "x" in on) and "x" not in off, token.lastgroup == "open"))
            case "close" if len(groups) > 1:
                groups.pop()
                groups[-1].alternatives[-1].append(group.shortest())
            case "branch":
                group.alternatives.append([])
            case "repeat" if items:
                times = int(token["least"] or token[0].startswith("+"))
                # The engine unrolls counted repeats while compiling, where its time limit does not reach.
                if sum(map(len, items[:-1])) + len(items[-1]) * times > limits.LINK_CHARACTERS:
                    raise ValueError(f"{quote(pattern)} asks for text longer than any link")
                items[-1] *= times


@cache
def _characters() -> str:
    """The characters to try when generating a match, plainest first."""
    return "x1" + string.ascii_letters + string.digits + "".join(map(chr, range(0x20, 0xD800))) + "\t\n"


@lru_cache(maxsize=1024)
def _character_matching(one: str) -> str:
    if len(one) == 1 and one != ".":
        return one
    found = re.search(one, _characters()) or re.search(one, "".join(map(chr, range(0xE000, 0x20000))))
    return found[0] if found else ""
