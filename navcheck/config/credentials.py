"""Finds the credentials in a URL or a header."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

SECRET_NAME = re.compile(r"auth|token|key|secret|passw|cookie|signature|^sig$|^code$", re.IGNORECASE)
_SESSION_NAME = re.compile(r"sess|sid|jwt|[cx]srf", re.IGNORECASE)
# Accept any scheme, or none. A mistyped URL is quoted in an error message, so its password must be found too.
_SCHEME = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:/+)?", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"(\[[^]]*\]|[^:]*)(?::(?:\d*|\*|\$\{\w+\}))?")
_KNOWN_HOST = re.compile(r"localhost|\[.*|.*\..*")
# As in /@kim and ?owner=kim@example.com.
_ORDINARY_AT_SIGN = re.compile(r"/@|[?&#][^=@]+=[^=@]+@")
# A shorter cookie, such as theme=dark, is a setting that would match innocent text.
_SHORTEST_COOKIE = 8
_SHORTEST_SESSION_COOKIE = 4


def user_and_password(url: str) -> tuple[str, str] | None:
    """The user and password in a URL, as written, or None.

    They are found even if the password has a `/`, `?` or `#` that should have been percent-encoded.
    """
    rest = _SCHEME.sub("", url, count=1)
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    tail = rest[len(authority) :]
    is_cut = "@" in tail and not _ends_at_its_host(authority, tail)
    user, _, password = (rest if is_cut else authority).rpartition("@")[0].partition(":")
    return (user, password) if password and not re.search(r"[\s/]", user) else None


def _ends_at_its_host(authority: str, tail: str) -> bool:
    """Tells `search:8000/@kim`, a host and a path, from `me:8000/x@search`, a user and a password."""
    host = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    if not host:
        return False
    return bool(_ORDINARY_AT_SIGN.search(tail) or (_KNOWN_HOST.fullmatch(host[1]) and not tail.startswith("#")))


def secrets_in_header(name: str, value: str) -> Iterator[str]:
    """Yield a secret header's value, and each part of it that a server might echo, such as one cookie."""
    if not SECRET_NAME.search(name):
        return
    yield re.sub(r"^(Bearer|Basic|Token) +", "", value, flags=re.IGNORECASE)
    if "cookie" in name.lower():
        for cookie in value.split(";"):
            cookie_name, _, text = cookie.partition("=")
            text = text.strip().strip('"')
            is_session = SECRET_NAME.search(cookie_name) or _SESSION_NAME.search(cookie_name)
            if len(text) >= (_SHORTEST_SESSION_COOKIE if is_session else _SHORTEST_COOKIE):
                yield from (text, unquote(text))
    elif after_scheme := re.fullmatch(r"[\w-]+ +(\S{8,})", value.strip()):
        yield after_scheme[1]
