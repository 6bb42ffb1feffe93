"""Ways in which one person could be on both sides of a split."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from scanloom.data.audit.findings import Finding, finding_about, some
from scanloom.data.case import Case
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.data.splitting.patients import require_known_patients
from scanloom.errors import InputError

MAYBE_ONE_PERSON = "maybe one person"


def find_leakage(cases: Sequence[Case], data: DataSet, settings: DataSettings) -> Iterator[Finding]:
    # A case that cannot be read today will be on its side once it is mended.
    read = {case.name: case.patient for case in cases}
    rows = defaultdict(list)
    for source in data.sources:
        if patient := read.get(source.name, source.patient):
            rows[patient].append(source)
    for patient, sources in rows.items():
        if len(sides := sorted({source.side for source in sources if source.side})) > 1:
            problem = f"Patient {patient} has rows marked {' and '.join(sides)}."
            yield finding_about(
                "patient on both sides", problem, "Give all of a patient's rows one split.", sources, "error"
            )
    for ids, group in _one_person(cases, lambda case: case.patient.casefold()):
        problem = f"The patient ids {some(ids)} differ only in letter case."
        yield finding_about(
            "unclear patient", problem, "Spell one person's id one way, or give two people two ids.", group, "error"
        )
    for ids, group in _one_person(cases, lambda case: re.sub(r"(?<![\d.])0+(?=\d)|\.0$", "", case.patient)):
        problem, fix = f"The patient ids {some(ids)} differ only in zeros.", "If they are one person, give them one id."
        yield finding_about(MAYBE_ONE_PERSON, problem, fix, group)
    if len({case.header_patient for case in cases}) > 1:  # anonymisers may give everyone the same
        for ids, group in _one_person(cases, lambda case: case.header_patient and f"{case.site}/{case.header_patient}"):
            problem = f"The patients {some(ids)} have one PatientID in their DICOM files."
            fix = "If they are one person, give them one id; if they are from two hospitals, add a site column."
            is_parted = len({case.side for case in group if case.side}) > 1
            yield finding_about(MAYBE_ONE_PERSON, problem, fix, group, "error" if is_parted else "warning")
    yield from _shared_files(data.sources)
    if not settings.patient_pattern:
        try:
            sources = [data.sources[case.index] for case in cases]
            are_slices = any(case.is_one_slice for case in cases)
            require_known_patients(data.root, sources, [case.patient for case in cases], are_slices=are_slices)
        except InputError as error:
            yield Finding.of_message("unclear patient", str(error))


def _shared_files(sources: Sequence[Source]) -> Iterator[Finding]:
    """A slip in filling a column down. A file that every case has is meant, like an atlas."""
    users: dict[Path, dict[str, Source]] = defaultdict(dict)
    for source in sources:
        for path in source.paths[1 if len(source.images) == 1 and not source.members else 0 :]:
            users[path][source.name] = source
    groups = {tuple(each): (path, list(each.values())) for path, each in users.items() if 1 < len(each) < len(sources)}
    for names, (path, group) in groups.items():
        is_scan = any(path in source.images.values() for source in group)
        is_parted = is_scan and len({source.side for source in group if source.side}) > 1
        problem = f"The cases {some(names)} share the file {path}."
        yield finding_about("shared file", problem, "Give each its own.", group, "error" if is_parted else "warning")


def _one_person(cases: Sequence[Case], identity: Callable[[Case], str]) -> Iterator[tuple[list[str], list[Case]]]:
    """Groups that are one person by `identity`, with their several patient ids."""
    groups = defaultdict(list)
    for case in filter(identity, cases):
        groups[identity(case)].append(case)
    for group in groups.values():
        if len(ids := sorted({case.patient for case in group})) > 1:
            yield ids, group
