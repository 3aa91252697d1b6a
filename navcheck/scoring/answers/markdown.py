"""The links and words of a Markdown text, as a chat's renderer would show them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Stands for a link among the words, so that the word after one does not seem to begin a sentence.
_LINK_MARK = "\ufffc"
# What follows `[text](url` when a space in the URL kept it from being a link.
_REST_AFTER_SPACE = re.compile(r"[^\n]*?\w[^\n]*?\)")
# What follows a link that a `)` in its URL ended: the rest of the URL, and the bracket that should have ended it.
_REST_AFTER_BRACKET = re.compile(r"[^\s(]*?[\w&][^\s(]*\)")
_FAILED_LINK = re.compile(r"\]\((/[^\n)]*)")
_UNBROKEN_TEXT = re.compile(r"[^\s\ufffc<>\"'`()\[\]]+")
# A path, a URL, or a host and a path.
_ADDRESS = re.compile(r"/[^/]|https?://|(?P<host>[\w-]+(\.[\w-]+)+(:\d+)?/)", re.IGNORECASE)
_VISIBLE = re.compile(r"[^\s\xad\u200b-\u200f\u2060\ufeff]")
_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_UNSEEN_ELEMENTS = ("script", "style", "template")


class ProseLink(NamedTuple):
    url: str
    # What the reader clicks on. Empty where that is the address itself, or a picture.
    text: str = ""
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

    @property
    def printed_addresses(self) -> list[str]:
        """The paths and URLs that a reader can see and cannot click."""
        texts = (text.rstrip(".,;:!?") for text in _UNBROKEN_TEXT.findall(self.words_outside_links) if "/" in text)
        return [f"//{text}" if found["host"] else text for text in texts if (found := _ADDRESS.match(text))]


def without_reasoning(text: str) -> str:
    """Remove what a model wrote between `<think>` tags, which a chat folds away.

    Many servers put the opening tag in the prompt, so a closing tag alone ends reasoning that began with the text.
    """
    kept: list[str] = []
    start, is_reasoning = 0, False
    for tag in _REASONING_TAG.finditer(text):
        if not is_reasoning:
            kept.clear() if tag[1] else kept.append(text[start : tag.start()])
        start, is_reasoning = tag.end(), not tag[1]
    return "".join(kept) + ("" if is_reasoning else text[start:])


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


class _Reader(HTMLParser):
    """Collects words and links from Markdown's tokens, and from the HTML among them."""

    def __init__(self) -> None:
        super().__init__()
        self.prose, self.words, self.outside = Prose(), list[str](), list[str]()
        # The URL of the link that is open, and where in `words` its text starts.
        self._link: tuple[str, int] | None = None
        self._link_has_picture = self._is_unseen = False

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self.words.append(data)
            if self._link is None:
                self.outside.append(data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_unseen |= tag in _UNSEEN_ELEMENTS
        self._link_has_picture |= tag in ("img", "svg")
        if tag == "a" and (url := dict(attrs).get("href")):
            self._open_link(url)
        elif tag in ("br", "p", "div", "li", "td"):
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen &= tag not in _UNSEEN_ELEMENTS
        if tag == "a":
            self.close_link()

    def _open_link(self, url: str) -> None:
        self.close_link()
        self._link, self._link_has_picture = (url, len(self.words)), False

    def close_link(self, cut_off: str = "") -> None:
        if self._link:
            (url, start), self._link = self._link, None
            text = "".join(self.words[start:]).strip()
            if self._link_has_picture or _VISIBLE.search(text):
                self.prose.links.append(ProseLink(url, "" if _ADDRESS.match(text) else text, cut_off))
                self.outside.append(_LINK_MARK)

    def read_html(self, html: str) -> None:
        self.feed(html)
        self.close()

    def read_paragraph(self, tokens: Sequence["Token"]) -> None:
        before = ""
        for place, token in enumerate(tokens):
            if token.type == "link_open":
                self._open_link(str(token.attrGet("href")))
                before = tokens[place - 1].content if place else ""
            elif token.type == "link_close":
                after = tokens[place + 1].content if place + 1 < len(tokens) else ""
                self.close_link(_cut_off(before, after, is_bare=token.markup == "linkify"))
            elif token.type == "image":
                self._link_has_picture = True
            elif token.type == "html_inline":
                self.read_html(token.content)
            elif token.type in ("softbreak", "hardbreak"):
                self.handle_data("\n")
            elif token.type in ("text", "code_inline"):
                self.handle_data(token.content)
                self.prose.failed_links += _FAILED_LINK.findall(token.content) if token.type == "text" else ()


def read_markdown(text: str) -> Prose:
    reader = _Reader()
    for block in _renderer().parse(text):
        if block.type == "html_block":
            reader.read_html(block.content)
        elif block.type in ("fence", "code_block"):
            reader.handle_data(block.content)
        elif block.children:
            reader.read_paragraph(block.children)
            reader.handle_data("\n")
    reader.close_link()
    reader.prose.words, reader.prose.words_outside_links = "".join(reader.words), "".join(reader.outside)
    return reader.prose
