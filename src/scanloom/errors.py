"""Errors that are shown as a message, with no traceback."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import PurePath

CREDENTIALS = re.compile(r"(?<=://)[^/\s:@]*(:(?!\d+/)\S*)?@")
QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s'\"]*")  # the query of a signed URL is a credential
UNPRINTABLE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
HOW_TO_RESUME = "Finished work is kept. To resume, run the same command again, or press Retry in KFP."


def displayed(text: str) -> str:
    """Make text safe to print: remove the credentials from URLs, and escape terminal control characters."""
    text = QUERY.sub(r"\1", CREDENTIALS.sub("", text))
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


class Problem(str):
    """A message about bad input. It keeps its cause and its fix apart, so that `scanloom check` can show each."""

    __slots__ = ("cause", "fix")
    cause: str
    fix: str

    def __new__(cls, cause: str, *, fix: str = "") -> "Problem":
        separator = "\n" if "\n" in fix else " "
        problem = super().__new__(cls, f"{cause}{separator}{fix}" if fix else cause)
        problem.cause = cause
        problem.fix = fix
        return problem

    @classmethod
    def of(cls, message: str) -> "Problem":
        """A plain message becomes a problem with no separate fix."""
        return message if isinstance(message, Problem) else cls(message)

    def about(self, subject: object) -> "Problem":
        """A copy with the name of the file or case in front."""
        own_name = f"{PurePath(str(subject)).name}: "  # the DICOM reader has already named a single file
        return Problem(f"{subject}: {self.cause.removeprefix(own_name)}", fix=self.fix)

    def reworded(self, change: Callable[[str], str]) -> "Problem":
        return Problem(change(self.cause), fix=change(self.fix))


class InputError(Exception):
    """Bad input or usage. Each problem names the file and the cause, and ends with the fix.

    Pass the fix as `fix` if the error can become a finding of `scanloom check`.
    """

    def __init__(self, *problems: str, fix: str = "") -> None:
        if fix:
            problems = tuple(Problem(cause, fix=fix) for cause in problems)
        self.problems = tuple(Problem.of(problem).reworded(displayed) for problem in problems)
        super().__init__(*self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return str(self.problems[0])
        return f"{len(self.problems)} problems:\n" + "\n".join(f"- {problem}" for problem in self.problems)


class RunFailedError(Exception):
    """A run on a cluster, or in containers, did not succeed."""


class ServerError(Exception):
    """A server refused a request. This is not an `InputError`, which could get a good case skipped as bad input."""

    def __init__(self, message: str) -> None:
        super().__init__(displayed(message))


class OutageError(ServerError):
    """A server is temporarily unreachable."""

    def __init__(self, service: str, cause: str) -> None:
        super().__init__(f"{service} cannot be reached ({cause}). Check its address, or wait for it.")
        self.service = service


def is_out_of_memory(error: BaseException) -> bool:
    """Whether the error means that memory ran out.

    torch raises a plain `RuntimeError` when a CPU, cuBLAS or cuDNN allocation fails, so the message is checked.
    """
    if isinstance(error, RuntimeError):
        return bool(
            re.search("out of memory|allocate memory|enough memory|_ALLOC_FAILED|ALLOCATION_FAILED", str(error))
        )
    return isinstance(error, MemoryError)


def describe_failure(error: BaseException) -> str | None:
    """The message for the user. None means a bug in scanloom, which should show its traceback."""
    if isinstance(error, OutageError):
        return f"{error} {HOW_TO_RESUME}"
    if isinstance(error, InputError | ServerError | RunFailedError | FloatingPointError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return f"Stopped. {HOW_TO_RESUME}"
    if is_out_of_memory(error):
        return f"Memory ran out. {HOW_TO_RESUME} To train in less memory, lower plan.batch or plan.patch."
    if isinstance(error, OSError):  # NumPy gives no errno for a full disk
        return displayed(f"A file could not be written or read ({error}). Is the disk full? {HOW_TO_RESUME}")
    return None


def raise_problems(problems: Sequence[str]) -> None:
    """Report all problems at once, so that the user can fix them in one pass."""
    if problems:
        raise InputError(*problems)


@contextmanager
def collecting(problems: list[str] | list[Problem]) -> Iterator[None]:
    """Catch an `InputError` from the block, and append its problems to `problems`."""
    try:
        yield
    except InputError as error:
        problems.extend(error.problems)


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put the name of a file or case in front of each `InputError` from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(*(problem.about(subject) for problem in error.problems)) from error


@contextmanager
def reading(subject: object) -> Iterator[None]:
    """Like `about`, for a block that parses a file. Any error from the parsing library becomes an `InputError`."""
    with about(subject):
        try:
            yield
        except (InputError, ServerError, MemoryError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"it cannot be read ({cause}).", fix="Export it again.") from error


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that is most similar to `word`, for a "Did you mean" hint."""
    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]
