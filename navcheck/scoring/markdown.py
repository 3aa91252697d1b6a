"""The links and words of a Markdown text, as a chat's renderer would show them."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Stands for a link among the words, so that the word after one does not seem to begin a sentence.
_LINK_MARK = "\ufffc"
# What follows `[text](url` when a space in the URL kept it from being a link.
_REST_AFTER_SPACE = re.compile(r"[^\n]*?\w[^\n]*?\)")
# What follows a link that a `)` in its URL ended: the rest of the URL, and the bracket that should have ended it.
_REST_AFTER_BRACKET = re.compile(r"[^\s(]*?[\w&][^\s(]*\)")
_FAILED_LINK = re.compile(r"\]\((/[^\n)]*)")


class ProseLink(NamedTuple):
    url: str
    # The text after it that was meant to be part of its URL.
    cut_off: str = ""


@dataclass(slots=True)
class Prose:
    links: list[ProseLink] = field(default_factory=list)
    # All that a reader sees, with a line for each paragraph.
    words: str = ""
    words_outside_links: str = ""
    # Relative URLs that were written as `[text](url)` and are shown as plain text.
    failed_links: list[str] = field(default_factory=list)


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("gfm-like")
    # A bare "example.com" is on another site, and looking for such names takes most of the time.
    assert renderer.linkify is not None
    renderer.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    return renderer


def _cut_off(before: str, after: str, *, is_bare: bool) -> str:
    if is_bare and not before.endswith("]("):
        return ""
    found = (_REST_AFTER_SPACE if is_bare else _REST_AFTER_BRACKET).match(after[:300])
    return found[0][:-1] if found else ""


def read_markdown(text: str) -> Prose:
    prose, words, outside = Prose(), list[str](), list[str]()
    for block in _renderer().parse(text):
        if block.type in ("fence", "code_block", "html_block"):
            words.append(block.content)
        tokens, opened_at = block.children or [], None
        for place, token in enumerate(tokens):
            if token.type == "link_open":
                opened_at = place
            elif token.type == "link_close" and opened_at is not None:
                opening, before = tokens[opened_at], tokens[opened_at - 1].content if opened_at else ""
                after = tokens[place + 1].content if place + 1 < len(tokens) else ""
                cut_off = _cut_off(before, after, is_bare=opening.markup == "linkify")
                prose.links.append(ProseLink(str(opening.attrGet("href")), cut_off))
                outside.append(_LINK_MARK)
                opened_at = None
            elif token.type in ("text", "code_inline", "softbreak", "hardbreak"):
                words.append(token.content if token.content or token.type == "text" else "\n")
                if opened_at is None:
                    outside.append(words[-1])
                if token.type == "text":
                    prose.failed_links += _FAILED_LINK.findall(token.content)
        if tokens:
            words.append("\n")
            outside.append("\n")
    prose.words, prose.words_outside_links = "".join(words), "".join(outside)
    return prose
