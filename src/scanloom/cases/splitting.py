"""Patients to training, validation and test. Choices follow a plain hash of the real id, never the ledger's key."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from scanloom.cases.audit import Case
from scanloom.cases.ledger import Ledger
from scanloom.errors import InputError, raise_problems

Patients = dict[str, list[Case]]


def group_by_patient(cases: Sequence[Case]) -> Patients:
    patients = defaultdict(list)
    for case in cases:
        patients[case.patient or case.name].append(case)
    return {patient: patients[patient] for patient in _shuffled(patients, "test")}


def assign_test_patients(patients: Patients, ledger: Ledger, share: float) -> set[str]:
    """Enter new patients in the ledger, and return the test patients among `patients`."""
    raise_problems(
        [
            f"Patient {patient} has rows marked {' and '.join(sorted(sides))}. Give all of a patient's rows one split."
            for patient, cases in patients.items()
            if len(sides := {case.side for case in cases if case.side}) > 1
        ]
    )
    test = set()
    groups = _linked_by_images(patients)
    fixed = [_fixed_side(group, ledger) for group in groups]
    wanted = max(round(share * len(patients)), 1) - sum(len(g) for g, side in zip(groups, fixed, strict=True) if side)
    for group, is_test in zip(groups, fixed, strict=True):
        if is_test is None:
            is_test = wanted > 0
            wanted -= len(group)
        for patient, cases in group.items():
            ledger.is_test[ledger.pseudonym("patient", patient)] = is_test
            ledger.is_test_image |= dict.fromkeys(_image_keys(cases, ledger), is_test)
        test |= set(group) if is_test else set()
    if not test or len(patients) - len(test) < 2:
        raise InputError(
            f"The data has {len(test)} test patient(s) and {len(patients) - len(test)} other(s); a run needs at least "
            "1 and 2. Add patients, or correct the split or patient column of a case sheet."
        )
    return test


def assign_folds(patients: Patients, *, folds: int, validation_share: float) -> dict[str, int]:
    """The fold in which each validation patient is held out. `patients` has no test patient."""
    order = _shuffled(patients, "validation")
    marked = [patient for patient in order if any(case.side == "validation" for case in patients[patient])]
    if folds > len(order):
        raise InputError(
            f"{folds} folds need as many patients outside the test set; there are {len(order)}. Lower folds."
        )
    if folds > 1:
        return {patient: place % folds for place, patient in enumerate(order)}
    if len(marked) == len(order):
        raise InputError("No patient is left for training. Mark some rows of the split column as train.")
    count = min(max(round(validation_share * len(order)), 1), len(order) - 1)
    return dict.fromkeys(marked or order[:count], 0)


def _shuffled(patients: Iterable[str], purpose: str) -> list[str]:
    return sorted(patients, key=lambda patient: hashlib.sha256(f"{purpose}:{patient}".encode()).digest())


def _image_keys(cases: Iterable[Case], ledger: Ledger) -> list[str]:
    return [ledger.pseudonym("image", case.pixel_digest) for case in cases if case.pixel_digest]


def _linked_by_images(patients: Patients) -> list[Patients]:
    """Patients who share an identical image must stay on one side."""
    group_of = {patient: {patient: cases} for patient, cases in patients.items()}
    owners: dict[str, str] = {}
    for patient, cases in patients.items():
        for digest in filter(None, (case.pixel_digest for case in cases)):
            group = group_of[owners.setdefault(digest, patient)]
            group |= group_of[patient]
            group_of |= dict.fromkeys(group, group)
    return list({id(group): group for group in group_of.values()}.values())


def _fixed_side(group: Patients, ledger: Ledger) -> bool | None:
    """Whether the ledger or the split column makes these test patients; None if neither says."""
    cases = [case for cases in group.values() for case in cases]
    marked = {case.side == "test" for case in cases if case.side}
    remembered = {ledger.is_test.get(ledger.pseudonym("patient", patient)) for patient in group}
    remembered = (remembered | set(map(ledger.is_test_image.get, _image_keys(cases, ledger)))) - {None}
    if len(marked) > 1:
        raise InputError(
            f"Patients {', '.join(group)} share an identical image, across the test split. Remove the copy."
        )
    if len(marked | remembered) > 1:
        raise InputError(
            f"Patient {', '.join(group)} would change sides: the ledger has them, or one of their images, "
            f"{'in' if remembered == {True} else 'outside'} the test set. "
            "Restore the earlier split and patient ids, or start afresh with another --name."
        )
    return next(iter(marked | remembered), None)
