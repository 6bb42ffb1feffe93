"""Errors that are shown as a message, with no traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Bad input or usage. The message names the file, the cause and the fix."""


class RunFailedError(Exception):
    """A run on a cluster did not succeed."""


def raise_problems(problems: Sequence[str]) -> None:
    """Report all problems at once, so that they can be mended in one pass."""
    if len(problems) == 1:
        raise InputError(problems[0])
    if problems:
        raise InputError(f"{len(problems)} problems:\n" + "\n".join(f"- {problem}" for problem in problems))


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file or case in errors from code that sees only arrays."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def require_format(found: object, supported: int, subject: object) -> None:
    if found != supported:
        raise InputError(
            f"{subject} has format version {found}, but this scanloom reads version {supported}. Upgrade scanloom."
        )


def nearest(word: str, choices: Iterable[str]) -> str:
    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]
