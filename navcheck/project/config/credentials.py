"""Finds the credentials in a URL, a header or a command."""

import re
from collections.abc import Iterator, Sequence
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
# Only how a name ends counts, because --max-tokens, --key-file and --auth-mode are settings.
_CREDENTIAL_NAME = (
    r"(?:(?<![a-z])(?:auth|pass|pwd|pw|pat|sig|jwt)|key|token|secret|passw(?:or)?d|passphrase|credentials?|assertion)"
)
_VALUE = r"""(?:"([^"]+)"|'([^']+)'|([^\s"'&;,}]+))"""
_NAMED_ARGUMENT = re.compile(
    rf"(?:-[\w.-]*?|[\w.-]*?(?=[\w.-]*=))({_CREDENTIAL_NAME})(?:=(.*))?", re.IGNORECASE | re.DOTALL
)
# Within one argument, as in a shell's script, a form or JSON.
_NAMED_IN_TEXT = re.compile(
    rf"""(?:(?<!\S)-[\w-]*?({_CREDENTIAL_NAME}) +(?!-)|({_CREDENTIAL_NAME})(?:=|["']: *)){_VALUE}""", re.IGNORECASE
)
_HEADER_IN_TEXT = re.compile(r"""(?:^|["'=])([\w-]+): *([^"'\n]+)""")
_USER_IN_TEXT = re.compile(r"""(?<!\S)(?:-u|--(?:proxy-)?user)[ =]?["']?[^\s:]*:([^\s"']+)""")
_URL_IN_TEXT = re.compile(r"""\w+://[^\s"']+""")
_SWITCH = re.compile(r".{,3}|true|false|none|basic|bearer|oauth2?|-.*|\$\w+", re.IGNORECASE)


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


def secrets_in_command(command: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield (name, value) for each credential among a command's arguments, or among `NAME=value` settings."""
    found = [("password", password) for password in _USER_IN_TEXT.findall(" ".join(command))]
    for word, following in zip(command, [*command[1:], ""], strict=False):
        if (named := _NAMED_ARGUMENT.fullmatch(word)) and not word.startswith("--no-"):
            found.append((named[1], following if named[2] is None else named[2]))
        found += [(flag or key, "".join(value)) for flag, key, *value in _NAMED_IN_TEXT.findall(word)]
        for name, value in _HEADER_IN_TEXT.findall(word):
            if re.search(rf"(?:{_CREDENTIAL_NAME}|authorization|cookie)$", name, re.IGNORECASE):
                found += [(name, secret) for secret in secrets_in_header(name, value)]
        for credentials in filter(None, map(user_and_password, _URL_IN_TEXT.findall(word))):
            found += [("password", credentials[1]), ("password", unquote(credentials[1]))]
    return ((name, value) for name, value in found if not _SWITCH.fullmatch(value))
