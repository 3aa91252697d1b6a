"""From a stored reply to an answer in the contract's shape."""

from pydantic import ValidationError

from navcheck.model import expressions
from navcheck.model.answer import Answer
from navcheck.model.errors import TargetError
from navcheck.model.json_data import check_shape
from navcheck.model.run import Attempt
from navcheck.model.text import quote
from navcheck.model.validation import adapter, explain

_BLOCKED = Answer(status="unsupported", category="content_filter", message="A content filter blocked the request.")


def read_answer(attempt: Attempt, mapping: str | None) -> Answer:
    """Raises TargetError where the call failed or the reply is no answer."""
    if attempt.error:
        raise TargetError(attempt.error.type, attempt.error.message)
    if attempt.blocked:
        return _BLOCKED
    data = attempt.reply
    if mapping:
        try:
            data = expressions.evaluate(mapping, data)
            check_shape(data)
        except ValueError as error:
            raise TargetError("bad_reply", f"the reply does not fit the `reply` mapping: {error}") from None
    try:
        return adapter(Answer).validate_python(data)
    except ValidationError as error:
        cause = explain(error, Answer, data)[0]
        hint = "Check the target's `reply` mapping." if mapping else "Map it with the target's `reply` setting."
        raise TargetError("bad_reply", f"the reply {quote(attempt.reply)} is no answer ({cause}). {hint}") from None


def is_answered(attempt: Attempt, mapping: str | None) -> bool:
    """Whether a stored call gave an answer. One that failed, or whose reply is no answer, is worth making again."""
    if attempt.pinned:
        return attempt.pinned.result.verdict != "error"
    try:
        read_answer(attempt, mapping)
    except TargetError:
        return False
    return True
