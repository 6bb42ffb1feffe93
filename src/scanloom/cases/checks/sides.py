"""Ways in which one person could be on both sides of a split."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from scanloom.cases.case import Case
from scanloom.cases.findings import Finding, some
from scanloom.cases.patients import require_known_patients
from scanloom.cases.settings import DataSettings
from scanloom.cases.sources import DataSet
from scanloom.errors import InputError

ONE_HEADER_ID = "one DICOM id for several patients"


def find_split_faults(cases: Sequence[Case], data: DataSet, settings: DataSettings) -> Iterator[Finding]:
    # A case that cannot be read today will be on its side once it is mended.
    read = {case.name: case.patient for case in cases}
    rows = defaultdict(list)
    for source in data.sources:
        if patient := read.get(source.name, source.patient):
            rows[patient].append(source)
    for patient, sources in rows.items():
        if len(sides := sorted({source.side for source in sources if source.side})) > 1:
            problem = f"Patient {patient} has rows marked {' and '.join(sides)}."
            yield _finding("patient on both sides", problem, "Give all of a patient's rows one split.", sources)
    for ids, group in _one_person(cases, lambda case: case.patient.casefold()):
        problem = f"The patient ids {some(ids)} differ only in letter case."
        yield _finding("unclear patient", problem, "Spell one person's id one way, or give two people two ids.", group)
    if len({case.header_patient for case in cases}) > 1:  # anonymisers may give everyone the same
        for ids, group in _one_person(cases, lambda case: case.header_patient):
            finding = _finding(
                ONE_HEADER_ID,
                f"The patients {some(ids)} have one PatientID in their DICOM files.",
                "If they are one person, give them one id.",
                group,
            )
            yield finding.model_copy(update={"severity": "warning"})
    if not settings.patient_pattern:
        try:
            sources = [data.sources[case.index] for case in cases]
            are_slices = any(case.is_one_slice for case in cases)
            require_known_patients(data.root, sources, [case.patient for case in cases], are_slices=are_slices)
        except InputError as error:
            yield Finding.of_message("unclear patient", str(error))


def _one_person(cases: Sequence[Case], identity: Callable[[Case], str]) -> Iterator[tuple[list[str], list[Case]]]:
    """Groups that are one person by `identity`, with their several patient ids."""
    groups = defaultdict(list)
    for case in filter(identity, cases):
        groups[identity(case)].append(case)
    for group in groups.values():
        if len(ids := sorted({case.patient for case in group})) > 1:
            yield ids, group


def _finding(kind: str, problem: str, fix: str, cases: Sequence) -> Finding:
    return Finding(severity="error", kind=kind, problem=problem, fix=fix, cases=[case.name for case in cases])
