"""Errors that are shown as a message, with no traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import PurePath


class InputError(Exception):
    """Bad input or usage. Each problem names the file and the cause, and its last sentence is the fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return f"{len(self.problems)} problems:\n" + "\n".join(f"- {problem}" for problem in self.problems)


class RunFailedError(Exception):
    """A run on a cluster did not succeed."""


def raise_problems(problems: Sequence[str]) -> None:
    """Report all problems at once, so that they can be mended in one pass."""
    if problems:
        raise InputError(*problems)


@contextmanager
def collecting(problems: list[str]) -> Iterator[None]:
    """Note the block's problems, and carry on after it."""
    try:
        yield
    except InputError as error:
        problems += error.problems


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file or case in errors from code that sees only arrays."""
    try:
        yield
    except InputError as error:
        own_name = f"{PurePath(str(subject)).name}: "  # a lone DICOM file's reader has named it already
        raise InputError(*(f"{subject}: {problem.removeprefix(own_name)}" for problem in error.problems)) from error


@contextmanager
def reading(subject: object) -> Iterator[None]:
    """Like `about`, for a block that parses a file: each library has its own errors for a damaged one."""
    with about(subject):
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"it cannot be read ({cause}). Export it again.") from error


def require_format(found: object, supported: int, subject: object) -> None:
    if found != supported:
        fix = "Make it again" if isinstance(found, int) and found < supported else "Upgrade scanloom"
        raise InputError(f"{subject} has format version {found}, but this scanloom reads version {supported}. {fix}.")


def nearest(word: str, choices: Iterable[str]) -> str:
    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]
