import json
from pathlib import Path
from random import Random

import pytest

from scanloom.cases.audit import Case
from scanloom.cases.labels import find_labels
from scanloom.cases.ledger import Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.cases.splitting import assign_folds, assign_test_patients, group_by_patient
from scanloom.errors import InputError
from scanloom.imaging.masks import COLOUR

RED, GREEN, BLUE = COLOUR | 0xFF0000, COLOUR | 0xFF00, COLOUR | 0xFF


def case(patient, side=None, image=None):
    facts = {"index": 0, "shape": (4, 4), "spacing": None, "inputs": {}, "codes": [], "notes": []}
    return Case(name=patient, patient=patient, side=side, pixel_digest=image or patient, **facts)


def assign(cases, ledger):
    return assign_test_patients(group_by_patient(cases), ledger, 0.2)


@pytest.mark.parametrize("seed", range(5))
def test_patients_never_move_as_the_data_changes(seed):
    random, ledger, sides = Random(seed), Ledger(), {}
    for size in 10, 20, 50:
        names = [f"p{n}" for n in random.sample(range(60), size)]
        test = assign(map(case, names), ledger)
        assert all(sides.setdefault(name, name in test) == (name in test) for name in names)
    assert 0.15 <= len(test) / 50 <= 0.3


def test_the_split_depends_on_neither_the_key_nor_the_order():
    cases, one, other = [case(f"p{n}") for n in range(20)], Ledger(), Ledger()
    assert assign(cases, one) == assign(cases[::-1], other)
    assert one.is_test.keys().isdisjoint(other.is_test)
    assert "p1" not in one.model_dump_json()


def test_a_split_column_is_followed_but_cannot_contradict_the_ledger():
    ledger = Ledger()
    assert assign([case("a", "test"), case("b", "train"), case("c", "validation")], ledger) == {"a"}
    with pytest.raises(InputError, match=r"a would change sides.*--name"):
        assign([case("a", "train"), case("b", "train"), case("d", "test")], ledger)


def test_a_patient_on_two_sides_is_refused():
    with pytest.raises(InputError, match="Patient a has rows marked test and train"):
        assign([case("a", "test"), case("a", "train"), case("b"), case("c")], Ledger())


def test_identical_images_stay_on_one_side():
    ledger, cases = Ledger(), [case(f"p{n}", image=f"image {n // 2}") for n in range(20)]
    test = assign(cases, ledger)
    assert all((f"p{n}" in test) == (f"p{n ^ 1}" in test) for n in range(20))
    renamed = [case(f"new {each.name}", image=each.pixel_digest) for each in cases]
    assert assign(renamed, ledger) == {f"new {name}" for name in test}
    with pytest.raises(InputError, match="identical image"):
        assign([case("a", "test", "x"), case("b", "train", "x"), case("c")], Ledger())


def test_too_few_patients_are_refused():
    with pytest.raises(InputError, match="at least 1 and 2"):
        assign([case("a"), case("b")], Ledger())


def test_folds_hold_out_each_patient_once():
    patients = group_by_patient([case(f"p{n}") for n in range(10)])
    assert sorted(assign_folds(patients, folds=5, validation_share=0.1).values()) == sorted([*range(5)] * 2)
    assert len(assign_folds(patients, folds=1, validation_share=0.3)) == 3
    marked = group_by_patient([case("a", "train"), case("b", "validation"), case("c", "validation")])
    assert assign_folds(marked, folds=1, validation_share=0.1) == {"b": 0, "c": 0}


def test_the_ledger_is_saved_only_on_success_and_a_newer_one_is_refused():
    file = Path(ledger_uri("saved"))
    with pytest.raises(InputError):
        update_ledger("saved", lambda ledger: assign([case("a")], ledger))
    assert not file.exists()
    update_ledger("saved", lambda ledger: assign(map(case, "abcde"), ledger))
    assert sorted(read_ledger("saved").is_test.values()) == [False] * 4 + [True]
    file.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="format version 2"):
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
    labels = find_labels(masks, names={})
    assert {label.number: label.codes for label in labels} == expected


def test_a_label_never_changes_its_number():
    known = find_labels([[RED, GREEN]], names={1: "cup", 2: "disc"})
    later = find_labels([[BLUE, RED]], names={}, known=known)
    assert [(label.name, label.codes) for label in later] == [("cup", [GREEN]), ("disc", [RED]), ("3", [BLUE])]
    with pytest.raises(InputError, match="Label 1 was 'cup'"):
        find_labels([[RED]], names={1: "disc", 2: "cup"}, known=known)


def test_a_withdrawal_covers_earlier_ids_and_renamed_scans():
    ledger = Ledger()
    for patient, name, image in ("old", "a", "x"), ("new", "a", "x"), ("new", "b", "y"), ("other", "c", "z"):
        ledger.note_owner(patient=patient, case=name, pixel_digest=image)
    ledger.fitted_on = {"1": [ledger.pseudonym("patient", "new")], "2": [ledger.pseudonym("patient", "other")]}
    ledger.withdraw("old")
    assert ledger.versions_with_withdrawn() == [1]
    assert ledger.has_withdrawn(case="b", patient="")
    assert ledger.has_withdrawn(case="renamed", patient="", pixel_digest="y")
    assert not ledger.has_withdrawn(case="c", patient="other", pixel_digest="z")
