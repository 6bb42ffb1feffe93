"""Removes working files to free space. Registered versions are not touched."""

import time
from contextlib import suppress

from scanloom.data.cache import CaseCache
from scanloom.data.case import Case
from scanloom.data.splitting.ledger import Ledger, ledger_uri, read_ledger
from scanloom.errors import InputError, ServerError
from scanloom.inference.batch_progress import unfinished_batches
from scanloom.pipeline.run_folder import Run, folder_in_store, shared_cache
from scanloom.storage.root import Entry, StorageRoot, home, open_root
from scanloom.storage.store import WORK

# An unfinished run or batch prediction that has been idle for less than this may still be resumed.
IDLE_SECONDS = 7 * 24 * 3600


def clean(name: str, *, dry_run: bool = False) -> int:
    """Remove the working files of ended runs and batches, and outdated conversions. Return the bytes freed."""
    ledger = read_ledger(name)
    freed = 0
    is_busy = False
    if not ledger.is_finished:
        raise InputError(f"There is no ledger at {ledger_uri(name)}. Check the name and SCANLOOM_STORE.")
    for folder, root in own_runs(name, ledger).items():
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
    newest = {case.name: key for key, case in cached_cases(cache).items()}
    outdated = keys - set(newest.values())
    freed = sum(file.size for file in cache.root.entries() if file.name.partition(".")[0] in outdated)
    if not dry_run:
        for key in outdated:
            cache.remove(key)
    return freed


def cached_cases(cache: CaseCache) -> dict[str, Case]:
    """The intact cases by key, oldest first."""
    entries = cache.entries()
    cases = {key: cache.find(key) for key in sorted(entries, key=lambda key: entries[key].modified)}
    return {key: case for key, case in cases.items() if case}


def own_runs(name: str, ledger: Ledger) -> dict[str, StorageRoot]:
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
