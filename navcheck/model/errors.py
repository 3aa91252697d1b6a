"""The errors that navcheck raises on purpose. Anything else is a bug."""

from collections.abc import Sequence


class NavcheckError(Exception):
    """navcheck cannot do the job. The message names the place and the cause."""


class InputError(NavcheckError):
    """One or more faults in a user's files, a line each."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = tuple(problems)


class TargetError(NavcheckError):
    """One call gave no usable answer. It costs its own case only."""

    def __init__(self, kind: str, message: str, retryable: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retryable = retryable
        self.retry_after = retry_after


def missing_extra(extra: str) -> NavcheckError:
    return NavcheckError(f"This needs the {extra} extra. In navcheck's checkout, run: pip install '.[{extra}]'")
