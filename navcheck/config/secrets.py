"""The one place that knows which strings are secret."""

import base64
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, unquote

from navcheck.config.credentials import SECRET_NAME, secrets_in_header, user_and_password
from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import encode

_HTTP_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
# Base64 of anything shorter would match innocent text.
_SHORTEST_ENCODED = 8
_SHORTEST_LINE = 16
# What is left of a secret where navcheck or a library shortened a text, and marked the cut.
_SHORTEST_PART = 4
_PART_STAND_IN = "redacted-part"
_AT_CUT = r"(?=…|\.\.\.)"
_BROKEN_ESCAPE = r"(?:[%\\&][%\\#\w]{0,24}|\ufffd)?"
_AFTER_CUT = re.compile(rf"""(?<=\.\.\.)[^\s'"\\]{{{_SHORTEST_PART},}}""")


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


@lru_cache(maxsize=256)
def _start_of(secret: str) -> re.Pattern[str]:
    return re.compile(_pattern_for(secret[:_SHORTEST_PART]), re.IGNORECASE)


@lru_cache(maxsize=256)
def _start_up_to_a_cut(secret: str) -> re.Pattern[str]:
    """A pattern for a secret that was truncated, even in the middle of an escape sequence."""
    rest = "".join(f"(?:{_spellings(one)}|{_BROKEN_ESCAPE}{_AT_CUT})" for one in secret[_SHORTEST_PART:])
    return re.compile(_start_of(secret).pattern + rest + _AT_CUT, re.IGNORECASE)


class Secrets:
    """The known secrets, and the means to hide them in text and data.

    Each secret has its own stand-in, so that equal values stay equal and different ones stay different.
    """

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}
        # Narrower sets made from this one, each with the text whose words it leaves readable.
        self._narrower: list[tuple[Secrets, str]] = []
        self._matcher: tuple[re.Pattern[str], list[str]] | None = None

    def __bool__(self) -> bool:
        return bool(self._stand_ins)

    def add(self, value: str, name: str) -> None:
        value = value.strip()
        scheme = _HTTP_SCHEME.match(value)
        if scheme:
            value = value.rstrip("/")
        if not value or value in self._stand_ins:
            return
        label = "redacted-" + re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        while any(label in taken for taken in self._stand_ins.values()):
            label += "-x"
        # An address stays an address, so that links on it can still be read.
        self._stand_ins[value] = f"{scheme[0].lower()}{label}.invalid" if scheme else label
        if len(value) >= _SHORTEST_ENCODED:
            self._stand_ins.setdefault(_base64(value), f"{label}-base64")
        # Hide each line of a multi-line key too, since a log's tail or a message may show only some of them.
        for line in map(str.strip, value.splitlines()):
            if len(line) >= _SHORTEST_LINE:
                self._stand_ins.setdefault(line, f"{label}-line")
        self._matcher = None
        for narrower, public in self._narrower:
            narrower._take(self, public)
        if "://" in value:
            self.add_url(value)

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

    def except_those_in(self, public: str) -> "Secrets":
        """A copy without the secrets that appear in the text `public`.

        For example, the user name `admin` may also be a dashboard's slug, which should stay readable.
        """
        rest = Secrets()
        rest._take(self, public)
        # Remember the copy, so that it also gets secrets that are added later, such as a session cookie.
        self._narrower.append((rest, public))
        return rest

    def _take(self, source: "Secrets", public: str) -> None:
        self._stand_ins = {value: name for value, name in source._stand_ins.items() if value not in public}
        self._matcher = None

    def hide(self, text: str) -> str:
        """Replace each secret in a text with its stand-in, including one truncated with "…" or "..."."""
        if not self._stand_ins:
            return text
        if "…" in text or "..." in text:
            return _PART_STAND_IN.join(map(self._hide_whole, self._without_parts(text).split(_PART_STAND_IN)))
        return self._hide_whole(text)

    def _without_parts(self, text: str) -> str:
        def stand_in(part: re.Match[str]) -> str:
            return part[0] if self._is_whole(part[0]) else _PART_STAND_IN

        for value in sorted(self._stand_ins, key=len, reverse=True):
            # The long pattern is slow to compile, and seldom needed.
            if len(value) > _SHORTEST_PART and _start_of(value).search(text):
                text = _start_up_to_a_cut(value).sub(stand_in, text)
        return _AFTER_CUT.sub(
            lambda end: stand_in(end) if any(value.endswith(end[0]) for value in self._stand_ins) else end[0], text
        )

    def _is_whole(self, text: str) -> bool:
        return self._hide_whole(text) in self._stand_ins.values()

    def _hide_whole(self, text: str) -> str:
        if self._matcher is None:
            longest_first = sorted(self._stand_ins, key=len, reverse=True)
            pattern = re.compile("|".join(f"({_pattern_for(value)})" for value in longest_first), re.IGNORECASE)
            self._matcher = pattern, [self._stand_ins[value] for value in longest_first]
        pattern, stand_ins = self._matcher
        return pattern.sub(lambda match: stand_ins[(match.lastindex or 1) - 1], text)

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
