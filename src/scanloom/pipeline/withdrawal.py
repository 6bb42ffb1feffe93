"""Withdrawing one person from a model, and undoing that. Registered versions and the source data are not touched."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from scanloom.data.cache import CaseCache
from scanloom.data.splitting.ledger import Ledger, read_ledger, update_ledger
from scanloom.data.splitting.recognition import Sighting, may_have_withdrawn, withdrawn_scans
from scanloom.errors import InputError, ServerError
from scanloom.inference.batch_progress import unfinished_batches
from scanloom.pipeline.cleanup import cached_cases, own_runs
from scanloom.pipeline.named_person import find_request, identify
from scanloom.pipeline.run_folder import Run, shared_cache
from scanloom.storage.root import home, open_root
from scanloom.storage.store import WORK


@dataclass(frozen=True)
class Withdrawal:
    person: str  # the pseudonym in the ledger
    cases: list[str]  # the names that the person's scans have in the data, and had in the deleted working files
    versions: list[int]  # trained or validated on a patient who has withdrawn
    runs: list[str]  # run folders whose working files were deleted. Their reports may still name or show the patient
    not_reached: list[str]  # run folders that were removed or moved, or are on another machine


def withdraw(name: str, patient: str, *, even_if_unknown: bool = False) -> Withdrawal:
    """`patient` is an id, the name of one of the patient's cases, or a pseudonym from the ledger."""
    ledger = read_ledger(name)
    own = own_runs(name, ledger)
    runs = _open_runs(list(reversed(ledger.is_finished)))
    shared = CaseCache(open_root(shared_cache(name)))
    caches = {run.cache: run.cases for run in runs} | {shared.root.uri: shared}
    cached = {uri: list(cached_cases(cache).values()) for uri, cache in caches.items()}
    latest = next((run for run in runs if run.name == name), None)
    request = find_request(patient, ledger, latest, list(cached.values()))

    def mark(ledger: Ledger) -> tuple[Ledger, str]:
        person = identify(request, ledger, even_if_unknown=even_if_unknown)
        ledger.withdrawn = sorted({*ledger.withdrawn, person})
        return ledger, person

    ledger, person = update_ledger(name, mark)
    only_this_person = ledger.model_copy(update={"withdrawn": [person]})
    found = {
        uri: withdrawn_scans([Sighting.of(case, ledger) for case in cases], only_this_person)
        for uri, cases in (cached | {"": request.in_data}).items()
    }
    # A folder that another model has since taken over may still hold the copies of this model's run.
    own |= {run.folder: open_root(run.folder) for run in runs if found[run.cache]}
    _remove_withdrawn(shared, ledger)
    for root in own.values():
        root.delete(WORK)
    # A batch prediction's progress files name no model or patient, so every unfinished batch is removed.
    for folder in unfinished_batches():
        home().delete(folder)
    return Withdrawal(
        person=person,
        cases=sorted(set().union(*found.values())),
        versions=ledger.versions_with_withdrawn(),
        runs=sorted(own),
        not_reached=sorted(ledger.is_finished.keys() - own.keys() - {run.folder for run in runs}),
    )


def undo_withdrawal(name: str, patient: str) -> str:
    """Let later runs use the person again, in the split that they had. Return their pseudonym."""

    def unmark(ledger: Ledger) -> str:
        person = ledger.find_person(patient)
        if person not in ledger.withdrawn:
            raise InputError(
                f"No patient {patient!r} has withdrawn from {name}.",
                fix=f"Give the id or the pseudonym of one who has: {', '.join(ledger.withdrawn) or 'nobody has'}.",
            )
        ledger.withdrawn.remove(person)
        return person

    return update_ledger(name, unmark)


def _open_runs(folders: Sequence[str]) -> list[Run]:
    runs = []
    for folder in folders:
        with suppress(InputError, ServerError):
            runs.append(Run.open_latest(folder))
    return runs


def _remove_withdrawn(cache: CaseCache, ledger: Ledger) -> None:
    cases = cached_cases(cache)
    # A stopped pod may have left arrays without their JSON file. They could be any patient's.
    for key in {entry.name.partition(".")[0] for entry in cache.root.entries()} - {""}:
        case = cases.get(key)
        if not case or may_have_withdrawn(Sighting.of(case, ledger), ledger):
            cache.remove(key)
