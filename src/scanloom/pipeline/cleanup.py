"""Removes working files, to free space or because a patient has withdrawn. Registered versions are not touched."""

import time
from contextlib import suppress
from dataclasses import dataclass

from scanloom.data.cache import CaseCache
from scanloom.data.case import Case
from scanloom.data.splitting.ledger import Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.errors import InputError, ServerError
from scanloom.inference.batch_progress import unfinished_batches
from scanloom.pipeline.run_folder import Run, folder_in_store, shared_cache
from scanloom.storage.root import Entry, StorageRoot, home, open_root
from scanloom.storage.store import WORK

# An unfinished run or batch prediction that has been idle for less than this may still be resumed.
IDLE_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Withdrawal:
    versions: list[int]  # trained or validated on a patient who has withdrawn
    runs: list[str]  # run folders whose report.html and metrics.json may still name or show the patient
    not_reached: list[str]  # run folders that were removed or moved, or are on another machine


def withdraw(name: str, patient: str, *, even_if_unknown: bool = False) -> Withdrawal:
    def mark(ledger: Ledger) -> Ledger:
        if ledger.pseudonym("patient", patient) not in ledger.is_test and not even_if_unknown:
            raise InputError(
                f"{ledger_uri(name)} has no patient {patient!r}. Give the id as the data has it. "
                "If no run has got as far as using them yet, add --even-if-unknown."
            )
        ledger.withdraw(patient)
        return ledger

    ledger = update_ledger(name, mark)
    cache = CaseCache(open_root(shared_cache(name)))
    cases = _cached_cases(cache)
    # A stopped pod may have left arrays without their JSON file. They could be any patient's.
    for key in {entry.name.partition(".")[0] for entry in cache.root.entries()} - {""}:
        case = cases.get(key)
        if not case or ledger.is_withdrawn(case):
            cache.remove(key)
    runs = _own_runs(name, ledger)
    for root in runs.values():
        root.delete(WORK)
    # A batch prediction's progress files name no model or patient, so every unfinished batch is removed.
    for folder in unfinished_batches():
        home().delete(folder)
    return Withdrawal(ledger.versions_with_withdrawn(), list(runs), sorted(ledger.is_finished.keys() - runs.keys()))


def clean(name: str, *, dry_run: bool = False) -> int:
    """Remove the working files of ended runs and batches, and outdated conversions. Return the bytes freed."""
    ledger = read_ledger(name)
    freed = 0
    is_busy = False
    if not ledger.is_test:
        raise InputError(f"There is no ledger at {ledger_uri(name)}. Check the name and SCANLOOM_STORE.")
    for folder, root in _own_runs(name, ledger).items():
        files = (root / WORK).entries()
        if not ledger.is_finished.get(folder) and _is_recent(files):
            is_busy = True
            continue
        freed += sum(file.size for file in files)
        if not dry_run:
            root.delete(WORK)
    for folder, files in unfinished_batches().items():
        if not _is_recent(files):
            freed += sum(file.size for file in files)
            if not dry_run:
                home().delete(folder)
    if not is_busy:  # an unfinished run may still need an outdated conversion
        freed += _remove_outdated(CaseCache(open_root(shared_cache(name))), dry_run)
    return freed


def _is_recent(files: list[Entry]) -> bool:
    return any(time.time() - file.modified < IDLE_SECONDS for file in files)


def _remove_outdated(cache: CaseCache, dry_run: bool) -> int:
    """Remove all but each case's newest intact conversion, and return the bytes freed.

    Conversions that fail the integrity check, such as those of release 0.1, are removed too.
    """
    keys = set(cache.entries())  # listed first, so that a conversion which finishes meanwhile is kept
    newest = {case.name: key for key, case in _cached_cases(cache).items()}
    outdated = keys - set(newest.values())
    freed = sum(file.size for file in cache.root.entries() if file.name.partition(".")[0] in outdated)
    if not dry_run:
        for key in outdated:
            cache.remove(key)
    return freed


def _cached_cases(cache: CaseCache) -> dict[str, Case]:
    """The intact cases by key, oldest first."""
    entries = cache.entries()
    cases = {key: cache.find(key) for key in sorted(entries, key=lambda key: entries[key].modified)}
    return {key: case for key, case in cases.items() if case}


def _own_runs(name: str, ledger: Ledger) -> dict[str, StorageRoot]:
    """The model's run folders in the store, and those in its ledger that still hold a run of this model."""
    stored = open_root(folder_in_store(name, "").rstrip("/"))
    folders = {f"{stored.uri}/{entry.name.partition('/')[0]}" for entry in stored.entries()} | ledger.is_finished.keys()
    runs = {}
    for folder in sorted(folders):
        # A server error on a folder in the store is raised, because the run may still be there.
        unreachable = (InputError,) if folder.startswith(f"{stored.uri}/") else (InputError, ServerError)
        with suppress(*unreachable):
            if Run.open(folder).name == name:
                runs[folder] = open_root(folder)
    return runs
