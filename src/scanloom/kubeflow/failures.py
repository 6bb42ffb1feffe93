"""Reports a task's failure. The run folder gets the full message, and the KFP UI gets a copy with pseudonyms."""

import signal
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from textwrap import fill
from typing import TYPE_CHECKING

from scanloom.errors import InputError, ServerError, describe_failure, displayed
from scanloom.kubeflow.notes import FAILURE, Notes
from scanloom.kubeflow.redaction import HIDDEN, redact
from scanloom.signals import interrupt, on_signals
from scanloom.storage.root import open_root

if TYPE_CHECKING:
    from scanloom.data.sources import DataSet

PROBLEMS_FILE = ".problems.txt"
ALL_PROBLEMS_FILES = ".problems*.txt"
PROBLEMS_SHOWN = 20
LOG_COLUMNS = 70  # the UI shows a log in a narrow pane, and does not wrap its lines
IN_THE_FORM = "In the run form, --name is model_name, and --set KEY=VALUE is KEY=VALUE in other_settings."


class TaskFailed(SystemExit):
    """Ends a failed task. Python prints the message and exits with status 1, without a traceback."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        lines = [fill(line, LOG_COLUMNS, break_long_words=False, break_on_hyphens=False) for line in cause.splitlines()]
        rule = "=" * LOG_COLUMNS  # sets the cause off from the lines of KFP's launcher
        super().__init__("\n".join(["", rule, "The run cannot go on.", "", *lines, rule]))


class Cause:
    """Formats a task's failure in two versions: with pseudonyms for KFP, and with real names for the run's owner."""

    def __init__(self, folder: str, public: Sequence[str]) -> None:
        self.folder = folder
        self.public = [folder, *public]
        self.pseudonyms: dict[str, str] = {}

    def learn_names(self, data: DataSet, model_name: str) -> None:
        from scanloom.data.splitting.ledger import read_ledger  # too heavy an import for the watchdog's pod

        ledger = read_ledger(model_name)
        for source in data.sources:
            case = ledger.pseudonym("case", source.name)
            paths = dict.fromkeys((*source.paths, *source.images.values()), f"the scan of {case}")
            paths |= dict.fromkeys((*source.labels, *source.regions.values()), f"the mask of {case}")
            for path, title in paths.items():
                # pathlib writes s3://bucket as s3:/bucket.
                self.pseudonyms |= dict.fromkeys((str(path), str(path).replace("s3:/", "s3://", 1), path.name), title)
            for patient in filter(None, (source.patient, source.volume)):
                self.pseudonyms[patient] = ledger.pseudonym("patient", patient)
            self.pseudonyms[source.name] = case

    def shared(self, error: Exception) -> str:
        message = describe_failure(error)
        if isinstance(error, InputError):
            counts = Counter(map(self._redact, error.problems[:PROBLEMS_SHOWN]))
            problems = [line if count == 1 else f"{line} ({count} times)" for line, count in counts.items()]
            more = len(error.problems) - counts.total()
            if more:
                problems.append(f"… and {more} more.")
            text = "\n".join(problems)
        elif message:
            text = self._redact(message)
        else:
            frames = "".join(traceback.format_tb(error.__traceback__))
            text = f"This is a fault in scanloom. Please report it.\n{frames}{type(error).__name__}: "
            text += self._redact(str(error))
        return f"{text}\n{IN_THE_FORM}" if "--name" in text or "--set" in text else text

    def private(self, error: Exception, shared: str) -> str:
        """The unredacted message, followed by the real name behind each pseudonym in `shared`."""
        text = describe_failure(error) or "".join(traceback.format_exception(error))
        names = {pseudonym: name for name, pseudonym in self.pseudonyms.items() if " " not in pseudonym}
        legend = [f"In KFP, {name} is called {pseudonym}." for pseudonym, name in names.items() if pseudonym in shared]
        return displayed("\n".join([text, *legend])) + "\n"

    def _redact(self, message: str) -> str:
        return redact(message, pseudonyms=self.pseudonyms, public=self.public)


@contextmanager
def reporting_failure(task: str, folder: str, public: Sequence[str] = (), *, part: object = None) -> Iterator[Cause]:
    """Report an error from the block to the run folder and, redacted, to KFP.

    `public` lists texts that need no redaction, such as the form's fields. Each parallel task gives its own `part`.
    """
    cause = Cause(folder, public)
    if part is None:
        note = f"{FAILURE}-{task}"
        file = PROBLEMS_FILE
    else:
        note = f"{FAILURE}-{task}-{part}"
        file = f".problems-{task}-{part}.txt"
    try:
        with on_signals(interrupt, signal.SIGTERM):
            yield cause
            # Remove the failure note and the problems file that an earlier attempt may have left.
            Notes(folder).remove(note)
            open_root(folder).delete(file)
    except KeyboardInterrupt:
        raise SystemExit("Stopped. A retry carries on from here.") from None
    except Exception as error:
        shared = cause.shared(error)
        with suppress(InputError, ServerError, OSError):  # the store itself may be the cause
            open_root(folder).write(file, cause.private(error, shared).encode())
            if HIDDEN in shared or any(pseudonym in shared for pseudonym in cause.pseudonyms.values()):
                shared += f"\nThe real names are in {folder}/{file}"
            Notes(folder).write(note, shared)
        raise TaskFailed(shared) from None
