"""The one place that knows which strings are secret."""

import base64
import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, quote_plus, unquote

from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import encode
from navcheck.project.config.credentials import SECRET_NAME, secrets_in_command, secrets_in_header, user_and_password
from navcheck.project.config.lookups import Anchors, Prefixes, folded

_HTTP_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
# Base64 of anything shorter would match innocent text.
_SHORTEST_ENCODED = 8
_SHORTEST_LINE = 16
# What is left of a secret where navcheck or a library shortened a text, and marked the cut.
SHORTEST_PART = 4
PART_STAND_IN = "redacted-part"
_CUT = re.compile(r"…|\.\.\.")
_AT_CUT = r"(?=…|\.\.\.)"
_BROKEN_ESCAPE = r"(?:[%\\&][%\\#\w]{0,24}|\ufffd)?"
_AFTER_CUT = re.compile(rf"""(?<=\.\.\.)[^\s'"\\]{{{SHORTEST_PART},}}""")
# The first few secrets of one name are told apart by "-x", and the rest by a number.
_UNNUMBERED = 3


class Span(NamedTuple):
    """A stretch of a text, and what is to take its place."""

    start: int
    end: int
    stand_in: str


def replaced(text: str, spans: Iterable[Span]) -> str:
    """The text with each span replaced. The spans are in order."""
    parts, done = [], 0
    for span in spans:
        parts += [text[done : span.start], span.stand_in]
        done = span.end
    return "".join(parts) + text[done:]


def _spellings(character: str) -> str:
    """A pattern for one character as an echo may spell it: plain, percent-encoded, or escaped for JSON or HTML."""
    if character.isascii() and character.isalnum():
        return character
    units = character.encode("utf-16-be", "surrogatepass").hex()
    forms = [
        "".join(f"%(?:25){{0,3}}{byte:02x}" for byte in character.encode(errors="surrogatepass")),
        "".join(rf"\\{{1,4}}u{units[start : start + 4]}" for start in range(0, len(units), 4)),
        f"&(?:#0*{ord(character)}|#x0*{ord(character):x}|{_ENTITIES.get(character, '#')});",
        r"\\{0,7}" + re.escape(character),
        *{" ": [r"\+"], "+": [" "], "\n": [r"\\{1,4}n"], "\t": [r"\\{1,4}t"], "\r": [r"\\{1,4}r"]}.get(character, []),
    ]
    return f"(?:{'|'.join(forms)})"


def _pattern_for(secret: str) -> str:
    return "".join(map(_spellings, secret))


@lru_cache(maxsize=4096)
def _compiled(secret: str) -> re.Pattern[str]:
    return re.compile(_pattern_for(secret), re.IGNORECASE)


@lru_cache(maxsize=256)
def _start_up_to_a_cut(secret: str) -> re.Pattern[str]:
    """A pattern for a secret that was truncated, even in the middle of an escape sequence."""
    rest = "".join(f"(?:{_spellings(one)}|{_BROKEN_ESCAPE}{_AT_CUT})" for one in secret[SHORTEST_PART:])
    return re.compile(_pattern_for(secret[:SHORTEST_PART]) + rest + _AT_CUT, re.IGNORECASE)


class Secrets:
    """The known secrets, and the means to hide them in text and data.

    Each secret has its own stand-in, so that equal values stay equal and different ones stay different.
    """

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}
        # Narrower sets made from this one, each with the text whose words it leaves readable.
        self._narrower: list[tuple[Secrets, str]] = []
        self._labels: Counter[str] = Counter()
        self._anchors = Anchors()
        # The secrets by their first characters, and an index of those.
        self._by_start: dict[str, list[str]] = {}
        self._starts = Anchors()
        # The commonest spellings of each secret, in lower case, for finding one that comes in pieces.
        self.spellings = Prefixes()
        self._spelled: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._stand_ins)

    def add(self, value: str, name: str) -> None:
        value = value.strip()
        scheme = _HTTP_SCHEME.match(value)
        if scheme:
            value = value.rstrip("/")
        if not value or value in self._stand_ins:
            return
        label = self._new_label(name)
        # An address stays an address, so that links on it can still be read.
        self._keep(value, f"{scheme[0].lower()}{label}.invalid" if scheme else label)
        if len(value) >= _SHORTEST_ENCODED:
            self._keep(_base64(value), f"{label}-base64")
        # Hide each line of a multi-line key too, since a log's tail or a message may show only some of them.
        for line in map(str.strip, value.splitlines()):
            if len(line) >= _SHORTEST_LINE:
                self._keep(line, f"{label}-line")
        if "://" in value:
            self.add_url(value)

    def _new_label(self, name: str) -> str:
        label = "redacted-" + re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        self._labels[label] += 1
        if self._labels[label] > _UNNUMBERED:
            return f"{label}-{self._labels[label]}x"
        while any(label in taken for taken in self._stand_ins.values()):
            label += "-x"
        return label

    def _keep(self, value: str, stand_in: str) -> None:
        if value in self._stand_ins:
            return
        self._stand_ins[value] = stand_in
        self._anchors.add(value)
        if len(value) > SHORTEST_PART:
            if (start := value[:SHORTEST_PART]) not in self._by_start:
                self._starts.add(start)
            self._by_start.setdefault(start, []).append(value)
        raw = value.encode(errors="surrogatepass")
        escaped = json.dumps(value)[1:-1]
        for spelling in (value, quote(raw), quote(raw, safe=""), quote_plus(raw), html.escape(value), escaped):
            self._spelled.setdefault(folded(spelling), stand_in)
            self.spellings.add(folded(spelling))
        for narrower, public in self._narrower:
            if value not in public:
                narrower._keep(value, stand_in)

    def add_url(self, url: str, *, query: bool = True) -> None:
        """Register a URL's password as a secret, and each query value whose name suggests one."""
        if credentials := user_and_password(url):
            user, password = map(unquote, credentials)
            self.add_password(user, password)
            if not re.fullmatch(_pattern_for(password), credentials[1], re.IGNORECASE):
                self.add(credentials[1], "password")
        for name, value in parse_qsl(url.partition("?")[2]) if query else ():
            if SECRET_NAME.search(name) and "{" not in value:
                self.add(value, name)

    def add_password(self, user: str, password: str) -> None:
        """Register a password as a secret, and also its Base64 form in a Basic auth header."""
        if password:
            self.add(password, "password")
            self.add(_base64(f"{user}:{password}"), "credentials")

    def add_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            for secret in secrets_in_header(name, value):
                self.add(secret, name)

    def add_command(self, command: Sequence[str]) -> None:
        """Register the credentials among a command's arguments, which it may repeat when it fails."""
        for name, secret in secrets_in_command(command):
            self.add(secret, name)

    def except_those_in(self, public: str) -> "Secrets":
        """A copy without the secrets that appear in the text `public`.

        For example, the user name `admin` may also be a dashboard's slug, which should stay readable.
        """
        rest = Secrets()
        for value, stand_in in self._stand_ins.items():
            if value not in public:
                rest._keep(value, stand_in)
        # Remember the copy, so that it also gets secrets that are added later, such as a session cookie.
        self._narrower.append((rest, public))
        return rest

    def hide(self, text: str) -> str:
        """Replace each secret in a text with its stand-in, including one truncated with "…" or "..."."""
        return replaced(text, self.spans(text)) if self._stand_ins else text

    def spans(self, text: str) -> list[Span]:
        """Where the secrets are in a text, in order and with no overlap."""
        found = [
            Span(*match.span(), self._stand_ins[value])
            for value in self._anchors.possibly_in(text)
            for match in _compiled(value).finditer(text)
        ]
        if _CUT.search(text):
            found += self._truncated(text, {span.start: span.end for span in sorted(found)})
        spans, done = [], 0
        for start, end, stand_in in sorted(found, key=lambda span: (span.start, -span.end)):
            if end > done:
                spans.append(Span(max(start, done), end, stand_in))
                done = end
        return spans

    def _truncated(self, text: str, ends_of_whole: Mapping[int, int]) -> Iterator[Span]:
        """Yield each start of a secret that runs up to a mark of truncation, and each end that follows such a mark."""
        for start in self._starts.possibly_in(text):
            for match in _compiled(start).finditer(text):
                at = match.start()
                if not (cut := _CUT.search(text, match.end())):
                    break
                if at in ends_of_whole and not self.spellings.goes_on_from(folded(text[at : ends_of_whole[at]])):
                    continue
                if self.spellings.goes_on_from(kept := folded(text[at : cut.start()])):
                    yield Span(at, cut.start(), PART_STAND_IN)
                    continue
                for value in self._by_start[start]:
                    # The long pattern is slow to compile, and seldom needed.
                    may_fit = " " not in kept or " " in value or "+" in value
                    if may_fit and (part := _start_up_to_a_cut(value).match(text, at)):
                        yield Span(*part.span(), PART_STAND_IN)
        for end in _AFTER_CUT.finditer(text):
            if any(value.endswith(end[0]) for value in self._stand_ins):
                yield Span(*end.span(), PART_STAND_IN)

    def stand_in_for(self, spelling: str) -> str:
        """The stand-in for one of `spellings`."""
        return self._spelled[spelling]

    def is_telling(self, start: str, shortest: int) -> bool:
        """Whether this start of one of `spellings` is worth hiding. That of an address is in every link to its host."""
        return len(start) >= shortest and not start.startswith("http")

    def part_at_end(self, text: str, shortest: int) -> list[Span]:
        """The start of a secret at the very end of a text that was cut off, if there is one."""
        starts = [start for start in self.spellings.begun_at_end_of(folded(text)) if self.is_telling(start, shortest)]
        return [Span(len(text) - len(start), len(text), PART_STAND_IN) for start in starts[:1]]

    def parts_at_edges(self, piece: str) -> list[Span]:
        """What one piece of a stream holds of a secret that began in the piece before it, or goes on in the next."""
        text, head = folded(piece), 0
        first = text[:SHORTEST_PART]
        for spelling in self._spelled if len(first) == SHORTEST_PART else ():
            at = -1 if spelling.startswith("http") else spelling.find(first)
            while at >= 0:
                shared = min(len(text), len(spelling) - at)
                if text[:shared] == spelling[at : at + shared]:
                    head = max(head, shared)
                at = spelling.find(first, at + 1)
        tail = [span for span in self.part_at_end(piece, SHORTEST_PART) if span.start >= head]
        return [Span(0, head, PART_STAND_IN), *tail] if head else tail

    def hide_in(self, data: Any) -> Any:
        """Hide the secrets in JSON data. If it has none, the same object is returned, so callers can test with `is`."""
        if not self._stand_ins or self.hide(text := encode(data).decode()) == text:
            return data
        return self._hide_within(data)

    def _hide_within(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self.hide(key): self._hide_within(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self._hide_within(item) for item in data]
        if type(data) in (str, int, float):
            hidden = self.hide(str(data))
            return data if hidden == str(data) else hidden
        return data

    def restore(self, text: str) -> str:
        """Put the secrets back in place of their stand-ins, so that a stored link can be opened."""
        for value, stand_in in sorted(self._stand_ins.items(), key=lambda pair: -len(pair[1])):
            text = text.replace(stand_in, value)
        return text

    @contextmanager
    def kept_out_of_errors(self) -> Iterator[None]:
        try:
            yield
        except NavcheckError as error:
            error.args = (self.hide(str(error)),)
            raise error from None


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogatepass")).decode().rstrip("=")
