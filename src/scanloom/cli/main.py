"""Runs a command, and turns its outcome into an exit status."""

import os
import signal
import sys
from collections.abc import Sequence

from scanloom.cli.arguments import build_parser
from scanloom.errors import InputError, OutageError, ServerError, describe_failure, displayed
from scanloom.signals import interrupt, on_signals

EXIT_FAILURE = 1
EXIT_BAD_INPUT = 2
# A path that the user gave is missing, is of the wrong kind, or may not be accessed.
PATH_ERRORS = (FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError)


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    try:
        with on_signals(interrupt, signal.SIGTERM):
            args.command(args)
    except PATH_ERRORS as error:
        print(displayed(f"scanloom: {error}. Check that path and its permissions."), file=sys.stderr)
        return EXIT_BAD_INPUT
    except (Exception, KeyboardInterrupt) as error:
        message = describe_failure(error)
        if not message:
            raise
        print(f"scanloom: {message}", file=sys.stderr)
        if isinstance(error, InputError | ServerError) and not isinstance(error, OutageError):
            return EXIT_BAD_INPUT
        return EXIT_FAILURE
    return 0
