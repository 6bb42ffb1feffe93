"""Runs a command, and turns its outcome into an exit status."""

import os
import sys
from collections.abc import Sequence

from scanloom.cli.arguments import build_parser
from scanloom.errors import InputError, RunFailedError

# A path that the user gave is missing, of the wrong kind, or not theirs.
PATH_ERRORS = (FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError)


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    try:
        args.command(args)
    except InputError as error:
        print(f"scanloom: {error}", file=sys.stderr)
        return 2
    except PATH_ERRORS as error:
        print(f"scanloom: {error}. Check that path and its permissions.", file=sys.stderr)
        return 2
    except (FloatingPointError, RunFailedError) as error:
        print(f"scanloom: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nscanloom: stopped. The same command carries on.", file=sys.stderr)
        return 1
    return 0
