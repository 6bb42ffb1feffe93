"""Which person a user means by an id or a case's name. Both may have changed since the ledger last saw them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from scanloom.data.audit.findings import some
from scanloom.data.case import Case, describe_case
from scanloom.data.loading import listed_patient, load_case
from scanloom.data.open_data import open_data
from scanloom.data.sources import DataSet
from scanloom.data.splitting.ledger import KnownScan, Ledger
from scanloom.data.splitting.recognition import Sighting, find_known_scans
from scanloom.errors import InputError, ServerError
from scanloom.pipeline.run_folder import Run


@dataclass(frozen=True)
class Request:
    patient: str  # the whole id, or a pseudonym
    in_data: list[Case]  # the cases that have this id now
    cached: Sequence[Sequence[Case]]  # all cases of each run, with the latest run first


def find_request(text: str, ledger: Ledger, latest: Run | None, cached: Sequence[Sequence[Case]]) -> Request:
    """Look for `text` in the data of the latest run, and in the converted cases."""
    data = None
    ids: dict[str, str] = {}  # by case name. An id in a DICOM header is not found, since only the listing is searched
    if latest:
        with suppress(InputError, ServerError):  # the data may have been moved or deleted since
            data = open_data(latest.data, latest.config.data)
            ids = {source.name: listed_patient(data, source, latest.config.data) for source in data.sources}
    if not ledger.find_person(text):
        in_caches = [{case.name: case.patient for case in cases} for cases in cached]
        text = next(filter(None, (_id_meant(text, each) for each in (ids, *in_caches))), text)
    names = {name for name, patient in ids.items() if (patient or name) == text}
    in_data = _read(data, names, latest) if data and latest else []
    if len(in_data) == 1 and not ledger.find_person(text):
        text = in_data[0].patient or text  # the id in the header of the case that was named
    return Request(text, _cases_of(text, in_data), cached)


def identify(request: Request, ledger: Ledger, *, even_if_unknown: bool) -> str:
    """The person's pseudonym. Someone whom the ledger lacks is entered in it."""
    patient = request.patient
    in_data = [Sighting.of(case, ledger) for case in request.in_data]
    candidates = ledger.shared_ids.get(ledger.pseudonym("patient", patient))
    person = ledger.find_person(patient)
    if candidates and not find_known_scans(in_data, ledger):
        raise _several_people(request, candidates, ledger)
    if person and not candidates:
        _require_same_person(ledger, patient, person, in_data)
        return person
    cases = request.in_data or next(filter(None, (_cases_of(patient, each) for each in request.cached)), [])
    if not (cases or even_if_unknown):
        raise InputError(
            f"The ledger has no patient {patient!r}, and neither have the model's runs.",
            fix="Give the id as the data has it. If no run has read their scans yet, add --even-if-unknown.",
        )
    return _enter(request, [Sighting.of(case, ledger) for case in cases], ledger)


def _id_meant(text: str, ids: dict[str, str]) -> str | None:
    """The id that is `text`, or else that of a case of this name, or else one that ends in `/text`."""
    if text in ids.values():
        return text
    if text in ids:
        return ids[text] or text
    found = sorted({patient for patient in ids.values() if patient.endswith(f"/{text}")})
    if len(found) > 1:
        raise InputError(f"{text!r} could be any of the patients {some(found)}.", fix="Give the whole id.")
    return found[0] if found else None


def _read(data: DataSet, names: set[str], run: Run) -> list[Case]:
    cases = []
    for index, source in enumerate(data.sources):
        if source.name in names:
            with suppress(InputError):
                cases.append(describe_case(load_case(data, source, run.config.data), index))
    return cases


def _cases_of(patient: str, cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if (case.patient or case.name) == patient]


def _require_same_person(ledger: Ledger, patient: str, person: str, in_data: list[Sighting]) -> None:
    """Refuse a name that has passed to someone else since the last run, as it does when files are renumbered."""
    owners = {scan.person for scan in find_known_scans(in_data, ledger).values()}
    is_a_stranger = person in ledger.people_with_scans() and any(each.image and not each.has_id for each in in_data)
    if person not in owners and (owners or is_a_stranger):
        now = "No run has trained on the scan that has the name now, so remove that from the data instead."
        if owners:
            now = f"For the person who has the name now, give {min(owners)}."
        raise InputError(
            f"{patient!r} is now the name of another scan than in the last run that trained.",
            fix=f"For the person who had the name then, give {person} as the patient. {now}",
        )


def _enter(request: Request, sightings: list[Sighting], ledger: Ledger) -> str:
    """The person is the owner of these scans, or else someone new."""
    known = find_known_scans(sightings, ledger)
    owners = sorted({scan.person for scan in known.values()})
    if len(owners) > 1:
        raise _several_people(request, owners, ledger)
    person = owners[0] if owners else ledger.pseudonym("patient", request.patient)
    ledger.give_id(request.patient, person)
    for each in sightings:
        if each.image and each.name not in known:
            ledger.scans[each.image] = KnownScan(person=person, signature=each.signature)
    return person


def _several_people(request: Request, people: Sequence[str], ledger: Ledger) -> InputError:
    names = defaultdict(list)
    latest = next((cases for cases in (request.in_data, *request.cached) if cases), ())
    for name, scan in find_known_scans([Sighting.of(case, ledger) for case in latest], ledger).items():
        names[scan.person].append(name)
    listed = [f"{person} ({some(sorted(names[person]))})" if names[person] else person for person in people]
    return InputError(
        f"The ledger has the scans of {request.patient!r} as those of several people: {', '.join(listed)}.",
        fix="Withdraw each one that you mean, by that pseudonym or by a case's name.",
    )
