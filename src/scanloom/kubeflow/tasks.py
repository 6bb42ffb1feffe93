"""What the components call. Only the run folder and the keys of manifests pass between pods."""

import json
import shlex
import shutil
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

from scanloom.errors import InputError
from scanloom.steps.load_config import load_config, parse_assignments
from scanloom.steps.run_folder import Run, claim_folder
from scanloom.storage.files import write_whole
from scanloom.storage.store import Manifest

PROBLEMS_FILE = ".problems.txt"


def start(data: str, run_folder: str, options: dict[str, object], settings: str) -> None:
    """Check the form, and claim the run folder. An empty or zero option is unset."""
    words = shlex.shlex(settings, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""  # backslashes belong to patterns
    config = load_config(overrides=parse_assignments(words) | {key: value for key, value in options.items() if value})
    folder = Path(run_folder)
    with _private_problems(folder), claim_folder(data, folder, config):
        (folder / PROBLEMS_FILE).unlink(missing_ok=True)


def fold_jobs(run_folder: str, **keys: str) -> list[str]:
    """Each job holds all of its inputs: inside a loop, kfp.local replaces any earlier task's output by the item."""
    return [json.dumps({**keys, "fold": fold}) for fold in range(Run.open(Path(run_folder)).config.folds)]


def run_step(name: str, run_folder: str, **arguments: str | list[str] | int) -> str:
    """Call the step of that name, with each key replaced by its manifest, and return the result's key."""
    run = Run.open(Path(run_folder))
    step = getattr(import_module(f"scanloom.steps.{name}"), name)
    kinds = get_type_hints(step)

    def load(kind: type[Manifest], value: str | list[str] | int) -> object:
        if isinstance(value, list):
            return [load(get_args(kind)[0], key) for key in value]
        return run.store.load(kind, value) if isinstance(value, str) else value

    with _private_problems(run.folder):
        return step(run, **{parameter: load(kinds[parameter], value) for parameter, value in arguments.items()}).key


def export_report(run_folder: str, key: str, page: str) -> dict[str, float]:
    """Copy the shared report to `page`, and return the mean test scores."""
    from scanloom.steps.report import Reported  # slow to import

    reported = Run.open(Path(run_folder)).store.load(Reported, key)
    shutil.copyfile(reported.shared_report, page)
    return reported.summary.model_dump(exclude={"intervals"}, exclude_none=True)


@contextmanager
def _private_problems(folder: Path) -> Iterator[None]:
    """Messages about the data name patients and files, which pod logs must not."""
    try:
        yield
    except Exception as error:
        write_whole(folder / PROBLEMS_FILE, f"{error}\n" if isinstance(error, InputError) else traceback.format_exc())
        raise SystemExit(
            f"The run cannot go on. The cause and the fix are in the run folder's {PROBLEMS_FILE}."
        ) from None
