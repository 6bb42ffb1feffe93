"""Retrying calls to a server that is temporarily unreachable."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

from scanloom.errors import OutageError
from scanloom.progress import say
from scanloom.variables import time_limit_from_environment

DEFAULT_WAIT_MINUTES = 10
LONGEST_PAUSE_SECONDS = 15

_may_wait = ContextVar("waits", default=True)


@contextmanager
def without_waiting() -> Iterator[None]:
    """In this block and this thread, an outage raises at once."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


def retry_on_outage[**Arguments, Result](call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Retry a call until the outage ends. The call must be safe to repeat after it was partly done."""

    @wraps(call)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        retrying = Retrying(
            retry=retry_if_exception_type(OutageError),
            stop=stop_after_delay(60 * _wait_minutes() if _may_wait.get() else 0),
            wait=wait_exponential(max=LONGEST_PAUSE_SECONDS),
            before_sleep=_say_once,
            reraise=True,
        )
        return retrying(call, *args, **kwargs)

    return wrapper


def _wait_minutes() -> float:
    return time_limit_from_environment("SCANLOOM_WAIT_MINUTES", DEFAULT_WAIT_MINUTES)


def _say_once(state: RetryCallState) -> None:
    """Announce the first retry. The cause is left out, because an object's key in it may name a patient."""
    if state.attempt_number != 1 or state.outcome is None:
        return
    outage = state.outcome.exception()
    if isinstance(outage, OutageError):
        say(f"{outage.service} cannot be reached. Trying again for up to {_wait_minutes():g} minutes.")
