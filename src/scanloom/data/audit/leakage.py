"""Ways in which one person could end up in two splits."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from scanloom.data.audit.findings import Finding, finding_about, some
from scanloom.data.case import Case
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.data.splitting.ledger import without_zeros
from scanloom.data.splitting.patients import MAYBE_ONE_PERSON, UNCLEAR_PATIENT, find_hidden_patients


def find_leakage(cases: Sequence[Case], data: DataSet, settings: DataSettings) -> Iterator[Finding]:
    yield from _patients_in_two_splits(cases, data.sources)
    yield from _similar_ids(cases)
    yield from _shared_dicom_ids(cases)
    yield from _shared_files(data.sources)
    if not settings.patient_pattern:
        sources = [data.sources[case.index] for case in cases]
        are_slices = any(case.is_one_slice for case in cases)
        yield from find_hidden_patients(data.root, sources, [case.patient for case in cases], are_slices=are_slices)


def _patients_in_two_splits(cases: Sequence[Case], sources: Sequence[Source]) -> Iterator[Finding]:
    """Report patients with rows in two splits. Unreadable cases count too, since they will be used once corrected."""
    patient_of = {case.name: case.patient for case in cases}
    by_patient = defaultdict(list)
    for source in sources:
        patient = patient_of.get(source.name, source.patient)
        if patient:
            by_patient[patient].append(source)
    for patient, rows in by_patient.items():
        splits = sorted({source.side for source in rows if source.side})
        if len(splits) > 1:
            problem = f"Patient {patient} has rows marked {' and '.join(splits)}."
            fix = (
                "Give all of a patient's rows the same split. If each split's folder numbers its patients anew, "
                "give a data.patient_pattern whose group includes that folder, such as '^([^/]+/[^/]+)'."
            )
            yield finding_about("patient on both sides", problem, fix, rows, severity="error")


def _similar_ids(cases: Sequence[Case]) -> Iterator[Finding]:
    def plain_id(case: Case) -> str:
        return case.patient and f"{case.site}/{without_zeros(case.patient)}"

    for ids, group in _same_identity(cases, lambda case: case.patient.casefold()):
        problem = f"The patient ids {some(ids)} differ only in letter case."
        fix = "If they are one person, give them the same id. Otherwise, give them clearly different ids."
        yield finding_about(UNCLEAR_PATIENT, problem, fix, group, severity="error")
    for ids, group in _same_identity(cases, plain_id):
        problem = f"The patient ids {some(ids)} differ only in zeros."
        fix = "If they are one person, give them the same id. Otherwise, give them clearly different ids."
        yield one_person(MAYBE_ONE_PERSON, problem, fix, group)


def _shared_dicom_ids(cases: Sequence[Case]) -> Iterator[Finding]:
    if len({case.header_patient for case in cases}) < 2:  # an anonymiser may give everyone the same PatientID
        return
    with_ids = [case for case in cases if case.header_patient]
    for ids, group in _same_identity(with_ids, lambda case: f"{case.site}/{case.header_patient}"):
        problem = f"The patients {some(ids)} have the same PatientID in their DICOM files."
        fix = "If they are one person, give them the same id. If they are from two hospitals, add a site column."
        yield one_person(MAYBE_ONE_PERSON, problem, fix, group)


def one_person(kind: str, problem: str, fix: str, cases: Sequence[Case]) -> Finding:
    """A finding that keeps the cases in one split. It is an error if a split column has already parted them."""
    crosses_splits = len({case.side for case in cases if case.side}) > 1
    finding = finding_about(kind, problem, fix, cases, severity="error" if crosses_splits else "warning")
    finding.alike = [finding.cases]
    return finding


def _shared_files(sources: Sequence[Source]) -> Iterator[Finding]:
    """Report files that several cases share, often a mistake in a sheet. All cases may share one, such as an atlas."""
    users: dict[tuple[Path, object], dict[str, Source]] = defaultdict(dict)  # by file, and by frame in a cine
    for source in sources:
        # If a case has only one scan, skip that file: `find_duplicates` reports it if it is shared.
        has_one_scan = len(source.images) == 1 and not source.members
        paths = source.paths[1:] if has_one_scan else source.paths
        for path in paths:
            users[path, source.frame][source.name] = source
    # Cases that share several files get one finding.
    shared = {tuple(by_name): key for key, by_name in users.items() if 1 < len(by_name) < len(sources)}
    for names, (path, frame) in shared.items():
        group = users[path, frame].values()
        is_scan = any(path in source.images.values() for source in group)
        is_leak = is_scan and len({source.side for source in group if source.side}) > 1
        problem = f"The cases {some(names)} share the file {path}."
        fix = "Give each case its own file."
        yield finding_about("shared file", problem, fix, group, severity="error" if is_leak else "warning")


def _same_identity(cases: Sequence[Case], identity: Callable[[Case], str]) -> Iterator[tuple[list[str], list[Case]]]:
    """Groups of cases that have the same `identity` but different patient ids. Yields the ids and the cases."""
    groups = defaultdict(list)
    for case in filter(identity, cases):
        groups[identity(case)].append(case)
    for group in groups.values():
        ids = sorted({case.patient for case in group})
        if len(ids) > 1:
            yield ids, group
