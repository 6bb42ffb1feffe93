"""Waiting for a server that is away."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

from scanloom.errors import OutageError
from scanloom.progress import say
from scanloom.variables import number_from_environment

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

USUAL_MINUTES, LONGEST_PAUSE_SECONDS = 10, 15

_waits = ContextVar("waits", default=True)


@contextmanager
def without_waiting() -> Iterator[None]:
    """In this block and this thread, an outage raises at once."""
    token = _waits.set(False)
    try:
        yield
    finally:
        _waits.reset(token)


def retry_on_outage(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Repeat a call through an outage. It must do no harm if a part of it has been done already."""

    @wraps(call)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        retrying = Retrying(
            retry=retry_if_exception_type(OutageError),
            stop=stop_after_delay(60 * _minutes() if _waits.get() else 0),
            wait=wait_exponential(max=LONGEST_PAUSE_SECONDS),
            before_sleep=_say_once,
            reraise=True,
        )
        return retrying(call, *args, **kwargs)

    return wrapper


def _minutes() -> float:
    return number_from_environment("SCANLOOM_WAIT_MINUTES", USUAL_MINUTES, allow_zero=True, allow_infinity=True)


def _say_once(state: RetryCallState) -> None:
    """Without the cause, in which an object's key may name a patient."""
    if state.attempt_number == 1 and state.outcome and isinstance(outage := state.outcome.exception(), OutageError):
        say(f"{outage.service} cannot be reached. Trying again for up to {_minutes():g} minutes.")
