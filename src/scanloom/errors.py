"""Errors that are shown as a message, with no traceback."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import PurePath

CREDENTIALS = re.compile(r"(?<=://)[^/\s:@]*(:(?!\d+/)\S*)?@")
QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s'\"]*")  # that of a signed URL is its password
UNPRINTABLE = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
CARRIES_ON = "Finished work is kept: the same command carries on, or on a cluster KFP's Retry."


def displayed(text: str) -> str:
    """Without the credentials of any URL, and with what a terminal would obey spelt out."""
    text = QUERY.sub(r"\1", CREDENTIALS.sub("", text))
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


class InputError(Exception):
    """Bad input or usage. Each problem names the file and the cause, and its last sentence is the fix."""

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(map(displayed, problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return f"{len(self.problems)} problems:\n" + "\n".join(f"- {problem}" for problem in self.problems)


class RunFailedError(Exception):
    """A run on a cluster, or in containers, did not succeed."""


class ServerError(Exception):
    """A server refuses. This is no `InputError`, or a case would be left out for it as a bad one."""

    def __init__(self, message: str) -> None:
        super().__init__(displayed(message))


class OutageError(ServerError):
    """A server is away."""

    def __init__(self, service: str, cause: str) -> None:
        super().__init__(f"{service} cannot be reached ({cause}). Check its address, or wait for it.")
        self.service = service


def is_out_of_memory(error: BaseException) -> bool:
    """On a CPU, torch has no error of its own for it."""
    is_torchs = isinstance(error, RuntimeError) and re.search("out of memory|allocate memory|enough memory", str(error))
    return isinstance(error, MemoryError) or bool(is_torchs)


def describe_failure(error: BaseException) -> str | None:
    """What to tell the user. None for a fault of scanloom's own, which needs its traceback."""
    if isinstance(error, OutageError):
        return f"{error} {CARRIES_ON}"
    if isinstance(error, InputError | ServerError | RunFailedError | FloatingPointError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return f"Stopped. {CARRIES_ON}"
    if is_out_of_memory(error):
        return f"Memory ran out. {CARRIES_ON} To train in less memory, lower plan.batch or plan.patch."
    if isinstance(error, OSError):  # NumPy gives no errno for a full disk
        return displayed(f"A file could not be written or read ({error}). Is the disk full? {CARRIES_ON}")
    return None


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
        except (InputError, ServerError, MemoryError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"it cannot be read ({cause}). Export it again.") from error


def nearest(word: str, choices: Iterable[str]) -> str:
    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]
