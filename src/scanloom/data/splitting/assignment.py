"""Assigning patients to splits. Patients are shuffled by a hash of their real id, not of their ledger pseudonym."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet

from scanloom.data.case import Case
from scanloom.data.settings import name_key
from scanloom.data.splitting.groups import joined_by
from scanloom.errors import InputError
from scanloom.wording import count

Patients = dict[str, list[Case]]


def group_by_patient(cases: Sequence[Case]) -> Patients:
    patients = defaultdict(list)
    for case in cases:
        patients[case.patient or case.name].append(case)
    return {patient: patients[patient] for patient in _shuffled(patients, "test")}


def link_patients(patients: Patients, alike: Iterable[Collection[str]]) -> dict[str, str]:
    """Group the patients who may be the same person, and map each patient to the first of their group.

    `alike` holds groups of case names.
    """
    owners = {case.name: patient for patient, cases in patients.items() for case in cases}
    sets = DisjointSet(patients)
    for first, *others in alike:
        for other in others:
            sets.merge(owners[first], owners[other])
    firsts: dict[str, str] = {}
    for patient in patients:
        firsts.setdefault(sets[patient], patient)
    return {patient: firsts[sets[patient]] for patient in patients}


def assign_test_patients(
    patients: Patients,
    links: Mapping[str, str],
    share: float,
    *,
    earlier: Mapping[str, bool],
    wished: Mapping[str, bool],
) -> set[str]:
    """The test patients. Linked patients stay together if they can.

    `earlier` says whether the ledger has a patient in the test set. `wished` counts only where nothing else decides.
    """
    groups = _linked_by_images(patients)
    fixed = [(group, links[next(iter(group))], _fixed_split(group, earlier)) for group in groups]
    is_test_by_link = {links[patient]: is_test for patient, is_test in wished.items()}
    is_test_by_link |= {link: is_test for _, link, is_test in fixed if is_test is not None}
    test: set[str] = set()
    free: dict[str, list[str]] = defaultdict(list)
    for group, link, is_fixed_as_test in fixed:
        # A group with no split of its own follows a group that it is linked to.
        is_test = is_test_by_link.get(link) if is_fixed_as_test is None else is_fixed_as_test
        if is_test is None:
            free[link] += group
        elif is_test:
            test.update(group)
    test = _fill_test_set(test, free.values(), _rarest_classes(patients), share)
    others = len(patients) - len(test)
    if not test or others < 2:
        raise InputError(
            f"The data has {count(len(test), 'test patient')} and {count(others, 'other')}. "
            "A run needs at least 1 test patient and 2 others.",
            fix="Add patients, or correct the split or patient column of a case sheet.",
        )
    return test


def assign_folds(
    patients: Patients, links: Mapping[str, str], *, folds: int, validation_share: float, draw: str = "validation"
) -> dict[str, int]:
    """The fold in which each validation patient is held out.

    `patients` must not include test patients. `draw` seeds the shuffle.
    """
    marked = [patient for patient, cases in patients.items() if any(case.side == "validation" for case in cases)]
    linked: Patients = defaultdict(list)
    for patient, cases in patients.items():
        linked[links[patient]] += cases
    order = _shuffled(linked, draw)
    classes = _rarest_classes(linked)
    # With several folds, patients are assigned class by class, so that each fold gets its share of each class.
    if folds > 1:
        order.sort(key=classes.__getitem__)
    else:
        order = _in_proportion(order, classes)
    if folds > len(order):
        raise InputError(
            f"{folds} folds need at least {folds} patients outside the test set; there are {len(order)}.",
            fix="Use fewer folds.",
        )
    if folds == 1 and (len(marked) == len(patients) or len(order) < 2):
        raise InputError(
            "No patient is left for training.", fix="Add patients, or mark some rows of the split column as train."
        )
    if folds == 1 and marked:
        firsts = {links[patient] for patient in marked}
        unmarked = [patient for patient, cases in patients.items() if not any(case.side for case in cases)]
        return dict.fromkeys([*marked, *(patient for patient in unmarked if links[patient] in firsts)], 0)
    if folds == 1:
        wanted = max(round(validation_share * len(order)), 1)
        order = order[: min(wanted, len(order) - 1)]
    held_out = {first: position % folds for position, first in enumerate(order)}
    return {patient: held_out[links[patient]] for patient in patients if links[patient] in held_out}


def _shuffled(patients: Iterable[str], purpose: str) -> list[str]:
    return sorted(patients, key=lambda patient: hashlib.sha256(f"{purpose}:{patient}".encode()).digest())


def _rarest_classes(patients: Patients) -> dict[str, str]:
    """Each patient's rarest class, by which the split is stratified. Without classes, it is the same for all."""
    classes = {patient: sorted({name_key(case.class_name) for case in cases}) for patient, cases in patients.items()}
    sizes = Counter(name for names in classes.values() for name in names)
    return {patient: min(names, key=sizes.__getitem__) for patient, names in classes.items()}


def _fill_test_set(test: set[str], free: Iterable[list[str]], classes: Mapping[str, str], share: float) -> set[str]:
    """Add unassigned groups to the test set until each class has its share. Each class keeps a non-test patient."""
    test = set(test)
    sizes = Counter(classes.values())
    tested = Counter(classes[patient] for patient in test)
    for group in free:
        name = classes[group[0]]
        joined = tested + Counter(classes[patient] for patient in group)
        is_wanted = tested[name] < round(share * sizes[name]) or (not test and sizes[name] == max(sizes.values()))
        if is_wanted and all(joined[classes[patient]] < sizes[classes[patient]] for patient in group):
            tested = joined
            test.update(group)
    return test


def _in_proportion(order: Sequence[str], classes: Mapping[str, str]) -> list[str]:
    """Spread each class evenly along the order, so that any prefix has the classes in proportion."""
    members = defaultdict(list)
    for patient in order:
        members[classes[patient]].append(patient)
    positions = {patient: (rank + 0.5) / len(group) for group in members.values() for rank, patient in enumerate(group)}
    positions |= {group[-1]: 1 for group in members.values()}  # so that each class keeps someone to train on
    return sorted(order, key=positions.__getitem__)


def _linked_by_images(patients: Patients) -> list[Patients]:
    """Group the patients who share an identical image. Each group must stay in one split."""
    pairs = [(patient, case) for patient, cases in patients.items() for case in cases]
    groups = joined_by(pairs, lambda pair: pair[0], lambda pair: pair[1].pixel_digest)
    return [{patient: patients[patient] for patient, _ in group} for group in groups]


def _fixed_split(group: Patients, earlier: Mapping[str, bool]) -> bool | None:
    """Whether the group is in the test set, according to the ledger or the split column. None if neither says."""
    marked = {case.side == "test" for cases in group.values() for case in cases if case.side}
    remembered = {earlier[patient] for patient in group if patient in earlier}
    if len(marked | remembered) > 1:
        raise InputError(
            f"Patient {', '.join(group)} would change splits: the ledger has them, or one of their images, "
            f"{'in' if remembered == {True} else 'outside'} the test set.",
            fix="Restore the earlier split and patient ids, or start afresh with another --name.",
        )
    return next(iter(marked | remembered), None)
