"""Withdrawing one person from a model, and undoing that. Registered versions and the source data are not touched."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from scanloom.data.cache import CaseCache
from scanloom.data.case import Case, describe_case
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.splitting.ledger import KnownScan, Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.data.splitting.recognition import Sighting, find_known_scans, may_have_withdrawn, withdrawn_scans
from scanloom.errors import InputError, ServerError
from scanloom.inference.batch_progress import unfinished_batches
from scanloom.pipeline.cleanup import cached_cases, own_runs
from scanloom.pipeline.run_folder import Run, shared_cache
from scanloom.storage.root import home, open_root
from scanloom.storage.store import WORK


@dataclass(frozen=True)
class Withdrawal:
    person: str  # the pseudonym in the ledger
    cases: list[str]  # the person's cases whose converted copies were deleted
    versions: list[int]  # trained or validated on a patient who has withdrawn
    runs: list[str]  # run folders whose working files were deleted. Their reports may still name or show the patient
    not_reached: list[str]  # run folders that were removed or moved, or are on another machine


def withdraw(name: str, patient: str, *, even_if_unknown: bool = False) -> Withdrawal:
    """`patient` is an id, a case's name where the data has no ids, or a pseudonym from the ledger."""
    ledger = read_ledger(name)
    runs = own_runs(name, ledger)
    shared = CaseCache(open_root(shared_cache(name)))
    newest_first = [Run.open(folder) for folder in reversed(ledger.is_finished) if folder in runs]
    caches = {shared.root.uri: shared} | {run.cache: run.cases for run in newest_first}
    cached = [list(cached_cases(cache).values()) for cache in caches.values()]
    in_data = _cases_in_data(newest_first[0], patient) if newest_first else []
    in_caches = next(filter(None, (_cases_of(patient, cases) for cases in cached)), [])

    def mark(ledger: Ledger) -> tuple[Ledger, str]:
        person = ledger.find_person(patient)
        if person:
            _require_same_person(ledger, patient, person, [Sighting.of(case, ledger) for case in in_data])
        elif in_data or in_caches or even_if_unknown:
            person = _enter(ledger, patient, [Sighting.of(case, ledger) for case in in_data or in_caches])
        else:
            raise InputError(
                f"{ledger_uri(name)} has no patient {patient!r}. Give the id as the data has it. "
                "If no run has read their scans yet, add --even-if-unknown."
            )
        ledger.withdrawn = sorted({*ledger.withdrawn, person})
        return ledger, person

    ledger, person = update_ledger(name, mark)
    _remove_withdrawn(shared, ledger)
    for root in runs.values():
        root.delete(WORK)
    # A batch prediction's progress files name no model or patient, so every unfinished batch is removed.
    for folder in unfinished_batches():
        home().delete(folder)
    only_this_person = ledger.model_copy(update={"withdrawn": [person]})
    sightings = [Sighting.of(case, ledger) for cases in cached for case in cases]
    return Withdrawal(
        person=person,
        cases=sorted(withdrawn_scans(sightings, only_this_person)),
        versions=ledger.versions_with_withdrawn(),
        runs=list(runs),
        not_reached=sorted(ledger.is_finished.keys() - runs.keys()),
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


def _cases_of(patient: str, cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if (case.patient or case.name) == patient]


def _cases_in_data(run: Run, patient: str) -> list[Case]:
    """The cases that have this id or name now. Only the listing is searched, and not the DICOM headers."""
    cases = []
    with suppress(InputError, ServerError):  # the data may have been moved or deleted since
        data = open_data(run.data, run.config.data)
        for index, source in enumerate(data.sources):
            if (source.patient or source.name) == patient:
                with suppress(InputError):
                    cases.append(describe_case(load_case(data, source, run.config.data), index))
    return _cases_of(patient, cases)


def _require_same_person(ledger: Ledger, patient: str, person: str, in_data: list[Sighting]) -> None:
    """Refuse a name that has passed to someone else since the last run, as it does when files are renumbered."""
    owners = {scan.person for scan in find_known_scans(in_data, ledger).values()}
    has_scans = person in ledger.people_with_scans()
    is_a_stranger = has_scans and any(each.image and not each.has_id for each in in_data)
    if person not in owners and (owners or is_a_stranger):
        now = "No run has trained on the scan that has the name now, so remove that from the data instead."
        if owners:
            now = f"For the person who has the name now, give {min(owners)}."
        raise InputError(
            f"{patient!r} is now the name of another scan than in the last run that trained.",
            fix=f"For the person who had the name then, give {person} as the patient. {now}",
        )


def _enter(ledger: Ledger, patient: str, sightings: list[Sighting]) -> str:
    """The person behind an id that the ledger lacks: the owner of its scans, or else someone new."""
    known = find_known_scans(sightings, ledger)
    owners = sorted({scan.person for scan in known.values()})
    if len(owners) > 1:
        raise InputError(
            f"Earlier runs took the scans of {patient!r} for those of several people.",
            fix=f"If they are one person, withdraw each of these: {', '.join(owners)}.",
        )
    person = owners[0] if owners else ledger.pseudonym("patient", patient)
    ledger.ids[ledger.pseudonym("patient", patient)] = person
    for each in sightings:
        if each.image and each.name not in known:
            ledger.scans[each.image] = KnownScan(person=person, signature=each.signature)
    return person


def _remove_withdrawn(cache: CaseCache, ledger: Ledger) -> None:
    cases = cached_cases(cache)
    # A stopped pod may have left arrays without their JSON file. They could be any patient's.
    for key in {entry.name.partition(".")[0] for entry in cache.root.entries()} - {""}:
        case = cases.get(key)
        if not case or may_have_withdrawn(Sighting.of(case, ledger), ledger):
            cache.remove(key)
