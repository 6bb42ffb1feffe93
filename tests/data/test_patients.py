"""Patients that a sheet's column or the scans' paths show, and signatures of scans."""

import json
import re
import shlex
import uuid
from pathlib import Path
from random import Random

import numpy as np
import pytest
from samples import SHARED, write_2d_dataset, write_sheet
from scipy import fft

from scanloom.data.layouts.patient_column import choose_patient_column, could_hold_patients
from scanloom.data.phantoms import make_phantom
from scanloom.data.sources import Source
from scanloom.data.splitting import signatures
from scanloom.data.splitting.patients import find_hidden_patients, patient_from
from scanloom.kubeflow.redaction import redact

WORDS = ["ash", "elm", "fir", "oak", "yew", "box", "fig", "lime", "pear", "plum", "teak", "pine"]


def findings_for(paths, *, are_slices):
    sources = [Source(name=path, images={"image": Path(f"/data/{path}.png")}) for path in paths]
    return list(find_hidden_patients(Path("/data"), sources, [""] * len(paths), are_slices=are_slices))


def assert_offers_the_patients(owners, *, are_slices):
    (finding,) = findings_for(owners, are_slices=are_slices)
    (setting,) = shlex.split(re.search(r"patients, add: --set (.*)", finding.fix)[1])
    pairs = {(patient_from(path, setting.partition("=")[2]), owner) for path, owner in owners.items()}
    assert finding.severity == "error" and len(pairs) == len(dict(pairs)) == len(set(owners.values()))


@pytest.mark.parametrize("are_slices", [True, False])
@pytest.mark.parametrize(
    "templates",
    [
        "P{p:02}L P{p:02}R",
        "P{p:02}a P{p:02}b",
        "pre_P{p:02} post_P{p:02}",
        "preP{p} postP{p}",
        "baseline_{p:03} followup_{p:03}",
        "L{p:02} R{p:02}",
        "10{p:02}_1 10{p:02}_2",
        "pre/{p} post/{p}",
        "t1_{p} t2_{p} t3_{p}",
        "visit1_{p} visit2_{p}",
        "{word}_left {word}_right",
        "left_{word} right_{word}",
        "{word}/ct1 {word}/ct2",
        "pre/{word}/t1 post/{word}/t1",
        "pre_P{p}_slice1 pre_P{p}_slice2 post_P{p}_slice1 post_P{p}_slice2",
        "2024-01-05_P{p} 2025-03-11_P{p}",
        "sub-{p:02}/ses-1/anat sub-{p:02}/ses-2/anat",
        "case{p:03} case{p:03}_2",
        "train/P{p}_a test/P{p}_b",
        "train/{p}_pre test/{p}_post",
        "HOSP-{p:03}_1 HOSP-{p:03}_2",
        "clinic_{p:03}_OD clinic_{p:03}_OS",
        "{word}Left {word}Right",
        "{word}1 {word}2",
        "V{p}_L V{p}_R",
        "102300{p:02}ED 102300{p:02}ES",
        "201001{p:02}_L 201001{p:02}_R",
    ],
)
def test_names_that_pair_up_stop_with_a_pattern_that_recovers_the_patients(templates, are_slices):
    owners = {f"images/{each}".format(p=p, word=WORDS[p]): p for p in range(12) for each in templates.split()}
    assert_offers_the_patients(owners, are_slices=are_slices)


@pytest.mark.parametrize(
    "template",
    [
        "images/Subject_{p:02}_{s:02}",
        "images/p{p}/{s}",
        "images/patient{p}slice{s}",
        "images/{word}-{s}",
        "{word}/images/{s}",
        "images/slice{s}_of_p{p}",
        "images/2024_{p}_{s}",
        "images/P00{p}f{s}",
        "images/{word}_{letter}_eye",
    ],
)
def test_the_offered_pattern_recovers_the_patients_of_slices(template):
    owners = {template.format(p=p, s=s, word=WORDS[p], letter=chr(97 + s)): p for p in range(4) for s in range(12)}
    assert_offers_the_patients(owners, are_slices=True)


@pytest.mark.parametrize("are_slices", [True, False])
@pytest.mark.parametrize(
    "template", ["site{s}_P{p}_{v}", "site{letter}/P{p}_{v}", "{word}_{s}{p:02}_{v}", "Center{letter}_{p:02}_{v}"]
)
def test_the_offered_pattern_does_not_make_a_site_one_patient(template, are_slices):
    owners = {
        f"images/{template}".format(s=s, letter="ABC"[s], word=WORDS[s], p=p, v=visit): (s, p)
        for s in range(3)
        for p in range(12)
        for visit in ("pre", "post")
    }
    assert_offers_the_patients(owners, are_slices=are_slices)


@pytest.mark.parametrize("name", ["P{:03}", "{:03}", "case{:03}"])
def test_one_follow_up_among_many_scans_is_noticed(name):
    owners = {f"images/{name.format(n)}": n for n in range(100)}
    assert_offers_the_patients(owners | {f"images/{name.format(7)}_followup": 7}, are_slices=False)


def test_one_person_with_a_folder_for_each_visit_is_noticed():
    visits = {"carl/2019/ct": "carl", "carl/2020/ct": "carl"}
    assert_offers_the_patients({f"{word}/ct": word for word in WORDS} | visits, are_slices=False)
    (finding,) = findings_for([*(f"{one}{other}/ct" for one in WORDS for other in WORDS), *visits], are_slices=False)
    assert finding.alike == [list(visits)]


def test_an_offered_pattern_is_not_hidden_from_a_pods_log_but_a_name_in_one_is():
    (finding,) = findings_for([f"{word}{side}" for word in WORDS for side in ("Left", "Right")], are_slices=True)
    assert redact(finding.fix, pseudonyms={}, public=[]) == finding.fix
    assert "Doe" not in redact("--set 'data.patient_pattern=(Doe|left)'", pseudonyms={}, public=[])


@pytest.mark.parametrize("are_slices", [True, False])
@pytest.mark.parametrize("template", ["{word}/{n}", "C{site}/img{n:04}", "201{site}_{n:04}"])
def test_a_few_large_groups_are_asked_about_with_no_pattern_for_them(template, are_slices):
    paths = [template.format(word=WORDS[n % 3], site=n % 3, n=n) for n in range(90)]
    (finding,) = findings_for(paths, are_slices=are_slices)
    assert "or sites" in finding.problem and re.findall("--set (.*)", finding.fix) == ["'data.patient_pattern=(.+)'"]


@pytest.mark.parametrize("are_slices", [True, False])
@pytest.mark.parametrize(
    "templates",
    [
        "eye_{n:03}",
        "case{n:03}/ct",
        "benign ({n})|malignant ({n})|normal ({n})",
        "cyst ({n})|cyst ({n}0)",
        "benign_{n}|malignant_{n}",
        "train/{n}|test/{n}",
        "site1_{n}|site2_{n}|site3_{n}",
        "hospital_north/{n}|hospital_south/{n}",
        "ash/P1{n:02}|elm/P2{n:02}|fir/P3{n:02}",
        "{n}_T1",
        "1.2.840.10.{n}",
        "2024-01-05_1{n:02}|2024-02-07_2{n:02}|2024-03-01_3{n:02}",
        "{uuid}|{hash}",
    ],
)
def test_plain_numbering_classes_and_sites_suggest_no_groups(templates, are_slices):
    paths = {
        f"images/{each}".format(n=n, uuid=uuid.UUID(int=Random(n).getrandbits(128)), hash=f"{hash((n, 0.5)) % 2**48:x}")
        for n in range(1, 100)
        for each in templates.split("|")
    }
    assert findings_for(sorted(paths), are_slices=are_slices) == []


def test_volumes_whose_numbers_pair_up_under_unknown_words_are_kept_together():
    paths = [f"images/{word}_{n}" for n in range(12) for word in ("nachher", "vorher")]
    (finding,) = findings_for(paths, are_slices=False)
    assert finding.severity == "note" and sorted(finding.alike) == sorted(paths[n : n + 2] for n in range(0, 24, 2))


@pytest.fixture
def patients_by_column(tmp_path, cli):
    """Checks 12 scans of 4 people, who are named in a column with this heading."""
    write_2d_dataset(tmp_path, range(12))

    def call(heading, *options, status=0, **more):
        rows = [{"image": f"images/{n}.png", "label": f"labels/{n}.png", heading: f"K0{n % 4}"} for n in range(12)]
        sheet = write_sheet(tmp_path / "cases.csv", [row | more for row in rows])
        return json.loads(cli("check", sheet, "--json", *options, status=status).out)

    return call


@pytest.mark.parametrize(
    "heading", ["patient_uid", "Patienten-ID", "Patient ID (anon)", "anon_patient_id", "person_id", "ID del paciente"]
)
def test_a_heading_that_names_the_patient_is_used(patients_by_column, heading):
    assert patients_by_column(heading, patient_age="50")["patients"] == 4


@pytest.mark.parametrize(
    "heading", ["who", "StudyInstanceUID", "Hospital number", "source_patient_id", "donor", "Fallnummer (alt)"]
)
def test_repeated_ids_under_another_heading_stop_until_one_setting_settles_it(
    patients_by_column, heading, cli, tmp_path
):
    (finding,) = patients_by_column(heading, status=2)["findings"]
    options = [shlex.split(option) for option in re.findall(r"add: (.*)", finding["fix"])]
    assert [patients_by_column(heading, *option)["patients"] for option in options] == [4, 12]
    assert "patient_column" in cli("convert", tmp_path, "--out", tmp_path.with_suffix(".out"), status=2).err


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("x", "1 1 2 2 3 3 4 4 5 5", True),
        ("x", "80412 77301 80412 12093", True),
        ("name", "ash elm fir ash", True),
        ("x", "61 45 61 70 33 45 58", False),
        ("x", "T1 T2 T3 T1 T4", False),
        ("x", "1.5 3.0 1.5 7.0", False),
        ("x", "2024-01-05 2024-01-05 2024-02-01 2024-03-09", False),
        ("x", "DCM HCM NOR DCM MINF RV", False),
        ("x", "K01 K02 K03 K04", False),
        ("x", "1 2 3 4 5 1 2 3 4 5", True),
        ("x", "20100101 77301123 77301123 12093456", True),
        ("nachname", "ash elm fir ash", True),
        ("pt", "T1 T2 T3 T1 T4", False),
        ("number_of_lesions", "1 2 1 3 5 1 4", False),
        ("organ_name", "liver lung liver colon", False),
        ("thyroid", "normal large small normal", False),
        ("gleason", "3+3 3+4 4+3 4+4 4+5 3+3", False),
        ("scanner_id", "S01 S02 S03 S01", False),
        ("age", "31 31 40 40 52 52 60 60 77", False),
    ],
)
def test_which_columns_look_like_patients(heading, cells, expected):
    assert could_hold_patients(heading, cells.split()) == expected


def test_a_stage_is_not_taken_for_the_patient():
    assert choose_patient_column(["image", "pt", "animal", "new_patient"], None) is None


def thumbnail(seed):
    return make_phantom((32, 32), np.random.default_rng(seed))[0].astype(np.float32)


def test_a_signature_does_not_change_between_releases():
    stored = (
        "0075fa2cfc8d26a3ff7473626d2397d31b5bd9c40a7f2281628665084953b692"
        "6cec8371dede1cdb4d8acf37be21d3d213ce9d5f47a3de743f74115d56c952c3"
    )
    assert signatures.nearest([signatures.keyed(signatures.signature_of(thumbnail(0)), "key")], [stored], 4) == {0: 0}


def test_signatures_under_different_keys_are_unrelated():
    plain = [signatures.signature_of(thumbnail(seed)) for seed in range(20)]
    one, other = ([signatures.keyed(each, key) for each in plain] for key in "ab")
    assert signatures.nearest(one, [*plain, *other], signatures.SIMILAR_SCAN) == {}


def test_undoing_a_signatures_sums_does_not_give_the_image():
    for seed in range(20):
        image = thumbnail(seed)
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(signatures.signature_of(image)), np.uint8))
        signs = np.where(signatures._random_bits("signs", image.size), 1, -1)
        drawn = fft.idct(2.0 * bits - 1, n=image.size) * signs
        assert abs(np.corrcoef(drawn, image.ravel())[0, 1]) < 0.2


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real data sets")
@pytest.mark.slow
def test_a_patients_two_phases_are_no_copies(cli):
    findings = json.loads(cli("check", SHARED / "data/acdc", "--json").out)["findings"]
    assert not [finding for finding in findings if "identical" in finding["kind"]]
