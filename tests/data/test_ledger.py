import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from scanloom.data.annotations.mask import Legend, Named
from scanloom.data.case import Case
from scanloom.data.labels import find_labels
from scanloom.data.splitting.assignment import assign_folds, assign_test_patients, group_by_patient, link_patients
from scanloom.data.splitting.ledger import Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.errors import InputError
from scanloom.imaging.io.masks import COLOUR

RED, GREEN, BLUE = COLOUR | 0xFF0000, COLOUR | 0xFF00, COLOUR | 0xFF


def case(patient, side=None, image=None):
    return Case.model_construct(name=patient, patient=patient, side=side, pixel_digest=image or patient)


def assign(cases, ledger, alike=()):
    patients = group_by_patient(cases)
    test = assign_test_patients(patients, link_patients(patients, alike), 0.2, earlier=ledger.is_test, wished={})
    ledger.is_test |= {patient: patient in test for patient in patients}
    return test


def folds_of(cases, alike=(), **options):
    patients = group_by_patient(cases)
    return assign_folds(patients, link_patients(patients, alike), **options)


def legends(masks):
    return [Legend(codes={code: 1 for code in mask if code}) for mask in masks]


@pytest.mark.parametrize("seed", range(5))
def test_patients_never_move_as_the_data_changes(seed):
    random, ledger, sides = Random(seed), Ledger(), {}
    for size in 10, 20, 50:
        names = [f"p{n}" for n in random.sample(range(60), size)]
        test = assign(map(case, names), ledger)
        assert all(sides.setdefault(name, name in test) == (name in test) for name in names)
    assert 0.15 <= len(test) / 50 <= 0.3


def test_the_split_depends_on_the_patients_and_not_on_their_order():
    cases = [case(f"p{n}") for n in range(20)]
    assert assign(cases, Ledger()) == assign(cases[::-1], Ledger())


def test_a_split_column_is_followed_but_cannot_contradict_the_ledger():
    ledger = Ledger()
    assert assign([case("a", "test"), case("b", "train"), case("c", "validation")], ledger) == {"a"}
    with pytest.raises(InputError, match=r"a would change splits.*--name"):
        assign([case("a", "train"), case("b", "train"), case("d", "test")], ledger)


def test_near_copies_stay_in_one_split_and_in_one_fold():
    cases, pairs = [case(f"p{n}") for n in range(40)], [(f"p{n}", f"p{n + 20}") for n in range(20)]
    test, folds = assign(cases, Ledger(), pairs), folds_of(cases, pairs, folds=5, validation_share=0.1)
    assert 6 <= len(test) <= 16
    assert all((one in test, folds[one]) == (other in test, folds[other]) for one, other in pairs)


def test_identical_images_stay_in_one_split():
    ledger, cases = Ledger(), [case(f"p{n}", image=f"image {n // 2}") for n in range(20)]
    test = assign(cases, ledger)
    assert all((f"p{n}" in test) == (f"p{n ^ 1}" in test) for n in range(20))


def test_too_few_patients_are_refused():
    with pytest.raises(InputError, match="at least 1 test patient and 2 others"):
        assign([case("a"), case("b")], Ledger())


def test_folds_hold_out_each_patient_once():
    cases = [case(f"p{n}") for n in range(10)]
    assert sorted(folds_of(cases, folds=5, validation_share=0.1).values()) == sorted([*range(5)] * 2)
    assert len(folds_of(cases, folds=1, validation_share=0.3)) == 3
    marked = [case("a", "train"), case("b", "validation"), case("c", "validation")]
    assert folds_of(marked, folds=1, validation_share=0.1) == {"b": 0, "c": 0}


def of_classes(prefix, **sizes):
    names = [name for name, size in sizes.items() for _ in range(size)]
    return [case(f"{name}-{prefix}-{n}").model_copy(update={"class_name": name}) for n, name in enumerate(names)]


@pytest.mark.parametrize("seed", range(10))
def test_as_data_grows_each_class_keeps_its_share_and_someone_to_train_on(seed):
    cases, ledger = of_classes(seed, linked=3, rare=10, usual=90), Ledger()
    for night in range(11):
        test = assign(cases, ledger, alike=[[each.name for each in cases[:3]]])
        cases += of_classes(f"{seed}-{night}", rare=1, usual=9, new=night == 5)
    assert Counter(patient.split("-")[0] for patient in test) == {"rare": 4, "usual": 36}


@pytest.mark.parametrize("seed", range(20))
def test_each_split_and_fold_gets_its_share_of_a_rare_class(seed):
    cases = of_classes(seed, rare=10, usual=90)
    rare = {each.patient for each in cases[:10]}
    assert len(rare & assign(cases, Ledger())) == 2
    assert len(rare & folds_of(cases, folds=1, validation_share=0.1).keys()) == 1
    folds = folds_of(cases, folds=5, validation_share=0.1)
    assert sorted(folds[patient] for patient in rare) == sorted([*range(5)] * 2)


@pytest.mark.parametrize("seed", range(30))
def test_every_small_class_keeps_someone_to_train_on(seed):
    random = Random(seed)
    sizes = {"first": 2, "second": 2} | {f"class{n}": random.choice([1, 2]) for n in range(random.randrange(8))}
    cases = of_classes(seed, **sizes)
    test = assign(cases, Ledger())
    others = [each for each in cases if each.patient not in test]
    validation = folds_of(others, folds=1, validation_share=0.1)
    assert len(test) == 1
    assert {each.class_name for each in others if each.patient not in validation} == sizes.keys()


def test_validation_does_not_take_the_only_patient_of_a_class():
    validation = folds_of(of_classes(0, only=1, usual=9), folds=1, validation_share=0.8)
    assert [patient.split("-")[0] for patient in validation] == ["usual"] * 8


def test_the_ledger_is_saved_only_on_success_and_a_newer_one_is_refused():
    file = Path(ledger_uri("saved"))
    with pytest.raises(InputError):
        update_ledger("saved", lambda ledger: assign([case("a")], ledger))
    assert not file.exists()
    update_ledger("saved", lambda ledger: assign(map(case, "abcde"), ledger))
    assert sorted(read_ledger("saved").is_test.values()) == [False] * 4 + [True]
    file.write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match="format version 3"):
        read_ledger("saved")


@pytest.mark.parametrize(
    ("masks", "expected"),
    [
        ([[0, 2], [0, 7]], {2: [2], 7: [7]}),
        ([[0, 255]], {1: [255]}),
        ([[0, 255], [0, 1]], {1: [1, 255]}),
        ([[0, 255], [0, 128, 255]], {128: [128], 255: [255]}),
        ([[0, RED], [GREEN, 255]], {1: [GREEN], 2: [RED], 3: [255]}),
    ],
)
def test_labels_are_numbered_over_the_whole_data_set(masks, expected):
    labels = find_labels(legends(masks), names={})
    assert {label.number: label.codes for label in labels} == expected


def test_one_and_white_are_two_labels_if_both_are_named():
    assert [label.name for label in find_labels(legends([[1], [255]]), names={1: "a", 255: "b"})] == ["a", "b"]


def test_a_label_never_changes_its_number():
    known = find_labels(legends([[RED, GREEN]]), names={1: "cup", 2: "disc"})
    later = find_labels(legends([[BLUE, RED]]), names={}, known=known)
    assert [(label.name, label.codes) for label in later] == [("cup", [GREEN]), ("disc", [RED]), ("3", [BLUE])]
    with pytest.raises(InputError, match="Label 1 was 'cup'"):
        find_labels(legends([[RED]]), names={1: "disc", 2: "cup"}, known=known)


def test_a_structure_keeps_its_number_by_its_name():
    known = find_labels([Legend(structures={"Liver": Named(number=3)})], names={})
    later = find_labels([Legend(structures={"GTV": Named(number=3), "LIVER": Named(number=1)})], names={}, known=known)
    assert [(label.number, label.name) for label in later] == [(3, "Liver"), (4, "GTV")]
    with pytest.raises(InputError, match="unnamed values 1"):
        find_labels([*legends([[1]]), Legend(structures={"Liver": Named(number=1)})], names={})
