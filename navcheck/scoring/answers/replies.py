"""What a stored reply states, by the target's `reply`, `text`, `complete` and `usage` settings."""

from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import ValidationError

from navcheck.model import expressions, limits
from navcheck.model.answer import Answer
from navcheck.model.errors import TargetError
from navcheck.model.json_data import check_shape
from navcheck.model.run import Attempt
from navcheck.model.settings import Settings
from navcheck.model.text import quote
from navcheck.model.validation import adapter, explain
from navcheck.scoring.answers.markdown import without_reasoning
from navcheck.scoring.answers.shapes import advice_on, advice_on_its_end

_BLOCKED = Answer(status="unsupported", category="content_filter", message="A content filter blocked the request.")
# The `open_url` of a result that is stated as data, and whose link is to be found in the prose.
LINK_IS_IN_PROSE = object()
# How OpenAI, Anthropic, Google, Ollama and Vercel each say that the model ran out of room.
_REASON_KEYS = frozenset({"finish_reason", "finishReason", "stop_reason", "done_reason", "incomplete_details"})
_LENGTH_REASONS = ("length", "max_tokens", "MAX_TOKENS", "max_output_tokens", "model_context_window_exceeded")
_LAST_EVENTS = 5


class Stated(NamedTuple):
    """An answer before any link is taken from its prose."""

    answer: Answer
    is_prose: bool = False
    # False where prose comes with no status as data.
    has_status: bool = True


def _evaluate(setting: str, expression: str, reply: Any) -> Any:
    try:
        found = expressions.evaluate(expression, reply)
        check_shape(found)
    except ValueError as error:
        raise TargetError("bad_reply", f"the reply does not fit the `{setting}` mapping: {error}") from None
    return found


def _hit_length_limit(data: Any) -> bool:
    if isinstance(data, list):
        return any(map(_hit_length_limit, data))
    return isinstance(data, dict) and any(
        (key in _REASON_KEYS and (value.get("reason") if isinstance(value, dict) else value) in _LENGTH_REASONS)
        or _hit_length_limit(value)
        for key, value in data.items()
    )


def _check_is_whole(reply: Any, settings: Settings) -> None:
    ending = reply[-_LAST_EVENTS:] if isinstance(reply, list) else reply
    if (settings.text or settings.complete or isinstance(reply, list)) and _hit_length_limit(ending):
        raise TargetError("incomplete", "the reply stops at the model's length limit")
    for event in reply if isinstance(reply, list) and settings.text else ():
        if isinstance(event, dict) and (event.get("type") == "error" or event.get("error")):
            raise TargetError("incomplete", f"the stream holds an error: {quote(event)}")
    if settings.complete and (found := _evaluate("complete", settings.complete, reply)) is not True:
        last = reply[-1] if isinstance(reply, list) and reply else reply
        raise TargetError("incomplete", f"`complete` gives {quote(found)}, not true. The reply ends with {quote(last)}")


def _prose_in(attempt: Attempt, expression: str) -> str:
    reply = attempt.reply
    found = _evaluate("text", expression, reply)
    pieces = [piece for piece in (found if isinstance(found, list) else [found]) if piece is not None]
    if not all(isinstance(piece, str) for piece in pieces):
        raise TargetError("bad_reply", f"`text` gives data, not text. {advice_on(reply, prose=True)}")
    written = "".join(pieces)
    text = "\n\n".join(filter(None, (without_reasoning(written), attempt.attached)))
    if written.strip() and not text.strip():
        raise TargetError("incomplete", "the reply holds the model's reasoning, and no answer after it")
    if not text.strip():
        raise TargetError("bad_reply", f"`text` gives no text. {advice_on(reply, prose=True)}")
    if len(text) > limits.PROSE_CHARACTERS:
        raise TargetError("too_large", f"the text is longer than the limit of {limits.PROSE_CHARACTERS:,} characters")
    return text


def _beside_prose(data: Any, text: str) -> Any:
    """Merge the data from the `reply` mapping with the prose, which becomes the answer's message.

    A result may lack a link, since that can come from the prose. A top-level `unresolved` goes to the first result.
    """
    if not isinstance(data, dict | None) or not isinstance(results := (data or {}).get("results") or [], list):
        return data
    data = data or {}
    if data.get("unresolved") is not None and all(isinstance(first, dict) for first in results[:1]):
        results = [{**(results or [{}])[0], "unresolved": data["unresolved"]}, *results[1:]]
    results = [
        one | {"open_url": one.get("open_url") or LINK_IS_IN_PROSE} if isinstance(one, dict) else one for one in results
    ]
    return data | {"message": text, "results": results}


def read_reply(attempt: Attempt, settings: Settings) -> Stated:
    """Parse a stored reply by the target's settings, without yet taking any links from its prose.

    Raises TargetError if the call failed, or the reply is incomplete or is not a valid answer.
    """
    if attempt.error:
        raise TargetError(attempt.error.type, attempt.error.message)
    if attempt.blocked:
        return Stated(_BLOCKED)
    reply = attempt.reply
    # A log may hold prose in one row, a bare link in the next, and both in a third.
    if settings.is_audit and isinstance(reply, str):
        settings = replace(settings, text="@")
    elif settings.is_audit and "text" in reply:
        settings = replace(settings, text="text", reply="{results: results}")
    _check_is_whole(reply, settings)
    data = _evaluate("reply", settings.reply, reply) if settings.reply else None if settings.text else reply
    if settings.text:
        data = _beside_prose(data, _prose_in(attempt, settings.text))
    if settings.usage and isinstance(data, dict) and not data.get("usage"):
        data = data | {"usage": _evaluate("usage", settings.usage, reply)}
    try:
        answer = adapter(Answer).validate_python(data)
    except ValidationError as error:
        cause = explain(error, Answer, data)[0]
        mapped = " by its `reply` mapping" if settings.reply else ""
        raise TargetError("bad_reply", f"the reply is no answer{mapped} ({cause}). {advice_on(reply)}") from None
    if attempt.unended and not settings.complete:
        raise TargetError("incomplete", f"nothing shows that the reply is whole. {advice_on_its_end(reply)}")
    has_status = not settings.text or (isinstance(data, dict) and data.get("status") is not None)
    return Stated(answer, bool(settings.text), has_status)


def is_answered(attempt: Attempt, settings: Settings) -> bool:
    """Whether a stored call gave an answer. One that failed, or whose reply is no answer, is worth making again."""
    if attempt.pinned:
        return attempt.pinned.result.verdict != "error"
    try:
        read_reply(attempt, settings)
    except TargetError:
        return False
    return True
