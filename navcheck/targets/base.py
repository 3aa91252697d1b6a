"""The one method that every kind of target has."""

import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

import pydantic_core

from navcheck.model import limits
from navcheck.model.errors import NavcheckError, TargetError
from navcheck.model.json_data import check_shape

_EXCERPT_LENGTH = 16_384


class Target(Protocol):
    async def ask(self, request: Any) -> Any:
        """The reply as JSON data. Raises TargetError when there is none."""


@dataclass(frozen=True)
class Blocked:
    """The reply of a content filter that stopped the request before the target saw it."""

    reply: Any


def not_a_url(url: str) -> NavcheckError:
    advice = " In a password, write # as %23, / as %2F and ? as %3F." if "@" in url else ""
    return NavcheckError(f"{url} is not an http or https URL.{advice}")


def too_large() -> TargetError:
    return TargetError("too_large", f"the reply is larger than the limit of {limits.REPLY_BYTES // limits.MEGABYTE} MB")


def parse_json(text: bytes | str) -> Any:
    """A reply as JSON data that can be stored. Raises TargetError."""
    if len(text) > limits.REPLY_BYTES:
        raise too_large()
    try:
        data = pydantic_core.from_json(text, allow_inf_nan=False)
        check_shape(data)
    except (ValueError, TypeError) as error:
        if "recursion limit" in str(error) or "nested deeper" in str(error):
            raise TargetError("too_deep", f"the reply is nested past the limit of {limits.NESTING} levels") from None
        raise TargetError("bad_reply", f"the reply is not JSON ({error}): {excerpt(text)}") from None
    return data


def excerpt(body: bytes | str) -> str:
    """The start of a body. A cut is marked with "…", by which `Secrets.hide` knows the part of a secret before it."""
    start = body[:_EXCERPT_LENGTH]
    text = start.decode(errors="replace") if isinstance(start, bytes) else start
    return f"{text}…" if len(body) > _EXCERPT_LENGTH else text or "(empty)"


def retry_after(header: str) -> float | None:
    """Seconds to wait, from a number of seconds or an HTTP date."""
    if re.fullmatch(r"\d+(\.\d+)?", header.strip(), re.ASCII):
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
