"""Who is who, over several runs of one model name, on real files."""

import json
import re
import shutil
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import PIL.Image
import pytest
from samples import QUICK, write_sheet

from scanloom.config.loading import load_config
from scanloom.data.phantoms import make_phantom
from scanloom.data.splitting.ledger import ledger_uri, read_ledger, update_ledger
from scanloom.errors import InputError
from scanloom.pipeline.graph import step_named
from scanloom.pipeline.run_folder import claim_folder
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.withdrawal import undo_withdrawal, withdraw

STORED = Path(__file__).parents[1] / "stored/0.1/pictures"
SIDE = 64
EXPORTS = {
    "as it is": lambda image: image,
    "jpeg": lambda image: image,
    "larger": lambda image: image.resize((96, 96), PIL.Image.BICUBIC),
    "dimmer": lambda image: image.point(lambda value: 10 + 0.7 * value),
    "brighter": lambda image: image.point(lambda value: 255 * (value / 255) ** 0.45),
    "turned": lambda image: image.transpose(PIL.Image.ROTATE_90),  # beyond recognition
}


@dataclass(frozen=True)
class Scan:
    person: int
    name: str
    patient: str = ""  # the id in the sheet
    visit: int = 0
    export: str = "as it is"


class Hospital:
    """Exports scans, and splits them as a run does."""

    def __init__(self, folder):
        self.folder, self.data, self.runs = folder, folder / "data", count()

    def export(self, scans):
        shutil.rmtree(self.data, ignore_errors=True)
        (self.data / "labels").mkdir(parents=True)
        (self.data / "images").mkdir()
        rows = []
        for scan in scans:
            pixels, label = make_phantom((SIDE, SIDE), np.random.default_rng([scan.person, scan.visit]))
            image = EXPORTS[scan.export](PIL.Image.fromarray(pixels))
            file = f"images/{scan.name}.{'jpg' if scan.export == 'jpeg' else 'png'}"
            image.save(self.data / file, quality=90)
            mask = PIL.Image.fromarray(np.rot90(label) if scan.export == "turned" else label)
            mask.resize(image.size, PIL.Image.NEAREST).save(self.data / f"labels/{scan.name}.png")
            rows.append({"image": file, "label": f"labels/{scan.name}.png", "patient": scan.patient})
        if scans[0].patient:
            write_sheet(self.data / "cases.csv", rows)

    def start(self, scans, **settings):
        self.export(scans)
        config = load_config(overrides={"name": "m"} | {f"data.{key}": value for key, value in settings.items()})
        with claim_folder(self.data, self.folder / f"run{next(self.runs)}", config) as run:
            runner = Runner(run)
            runner.run_until("split")
        return runner

    def run(self, scans, **settings):
        """The people who are trained on, and those who are tested on."""
        runner = self.start(scans, **settings)
        runner.run_step(step_named("record_split"))
        self.split = runner.find("split")
        person_of = {scan.name: scan.person for scan in scans}
        return [{person_of[case.name] for case in cases} for cases in (self.split.fitting, self.split.test)]


@pytest.fixture
def hospital(tmp_path, monkeypatch):
    monkeypatch.setenv("SCANLOOM_STORE", str(tmp_path / "store"))
    return Hospital(tmp_path)


def cohort(people, *, with_ids=False, prefix="scan", export="as it is"):
    """The files are numbered in the order of `people`."""
    return [
        Scan(person, f"{prefix}{number:03}", f"MRN{person}" if with_ids else "", export=export)
        for number, person in enumerate(people)
    ]


def change_at_random(scans, random, newcomers, tag):
    """One of the things that happen to a data set between two nights."""
    has_ids = bool(scans[0].patient)
    people = sorted({scan.person for scan in scans})
    what = random.choice(["add", "visit", "rename", "renumber", "export", "remove", "new ids", "shuffle ids"])
    if what == "add":
        new = [next(newcomers) for _ in range(random.randint(1, 3))]
        scans = scans + [Scan(person, f"new{person}", f"N{person}" if has_ids else "") for person in new]
    elif what == "visit" and has_ids:
        visit = next(newcomers)
        scans = [*scans, replace(random.choice(scans), name=f"new{visit}", visit=visit)]
    elif what == "rename":
        scans = [replace(scan, name=f"{tag}{number}") for number, scan in enumerate(scans)]
    elif what == "export":
        export, share = random.choice(["jpeg", "larger", "dimmer"]), random.choice([0.3, 1])
        scans = [replace(scan, export=export) if random.random() < share else scan for scan in scans]
    elif what == "remove" and len(people) > 10:
        gone = random.sample(people, 2)
        scans = [scan for scan in scans if scan.person not in gone]
    elif what.endswith("ids") and has_ids:
        prefix = tag if what == "new ids" else "MRN"
        ids = {person: f"{prefix}{n}" for n, person in enumerate(random.sample(people, len(people)))}
        scans = [replace(scan, patient=ids[scan.person]) for scan in scans]
    if what == "renumber" or random.random() < 0.3:
        scans = [replace(scan, name=f"scan{n:03}") for n, scan in enumerate(random.sample(scans, len(scans)))]
    return scans


@pytest.mark.parametrize("seed", range(6))
def test_nobody_changes_splits_and_only_the_withdrawn_are_left_out(hospital, seed):
    random, newcomers = Random(seed), count(100)
    scans = cohort(range(16), with_ids=seed % 2 == 0)
    trained, tested, withdrawn, passed = set(), set(), set(), 0
    for night in range(6):
        try:
            fitting, test = hospital.run(scans)
        except InputError as error:
            assert re.search("0 test patients|data.new_patients=true", str(error))
        else:
            passed += 1
            trained |= fitting
            tested |= test
            assert trained.isdisjoint(tested)
            assert fitting | test == {scan.person for scan in scans} - withdrawn
            if random.random() < 0.4:
                scan = random.choice([scan for scan in scans if scan.person in fitting])
                withdraw("m", scan.patient or scan.name)
                withdrawn.add(scan.person)
        for change in "ab":
            scans = change_at_random(scans, random, newcomers, f"{'uvwxyz'[night]}{change}")
    assert passed > 1


@pytest.mark.parametrize("export", ["as it is", "jpeg", "larger", "dimmer"])
def test_people_are_recognised_under_new_names_in_a_new_export(hospital, export):
    fitting, test = hospital.run(cohort(range(15)))
    gone = min(fitting)
    withdraw("m", f"scan{gone:03}")
    assert hospital.run(cohort(range(14, -1, -1), prefix="study", export=export)) == [fitting - {gone}, test]
    assert [finding.cases for finding in hospital.split.findings] == [[f"study{14 - gone:03}"]]


def test_the_split_does_not_depend_on_the_ledgers_key_and_the_ledger_holds_no_name(hospital):
    scans = cohort(range(10), with_ids=True)
    first, ledger = hospital.run(scans), read_ledger("m")
    assert not re.search("MRN|scan0", ledger.model_dump_json())
    Path(ledger_uri("m")).unlink()
    assert hospital.run(scans) == first and ledger.is_test.keys().isdisjoint(read_ledger("m").is_test)


def test_strangers_in_place_of_the_patients_stop_the_run_until_they_are_confirmed(hospital):
    before = hospital.run(cohort(range(15)))
    turned = cohort(range(15), export="turned")
    with pytest.raises(InputError, match=r"(?s)lost 15 patients.*data.new_patients=true"):
        hospital.run(turned)
    assert hospital.run(turned, new_patients=True) == before, "a newcomer takes the split of a vanished namesake"
    assert hospital.run([*turned, *cohort(range(20, 35), prefix="later")])[1] > before[1]


@pytest.mark.parametrize(("stay", "replaced", "new"), [(25, 5, 0), (12, 8, 3), (6, 4, 0)])
def test_one_sites_patients_replaced_by_strangers_stop_the_run(hospital, stay, replaced, new):
    hospital.run(cohort(range(stay + replaced)))
    strangers = cohort(range(stay, stay + replaced + new), prefix="other", export="turned")
    with pytest.raises(InputError, match=f"lost {replaced} patients"):
        hospital.run([*cohort(range(stay)), *strangers])


def test_a_re_export_beside_its_original_joins_its_split(hospital):
    fitting, test = hospital.run(scans := cohort(range(20)))
    copies = [Scan(person, f"scan{100 + person}", export="brighter") for person in range(20)]
    assert hospital.run(scans + copies) == [fitting, test]


def test_a_respelt_id_keeps_its_split_and_does_not_bring_back_a_withdrawn_person(hospital):
    fitting, test = hospital.run(scans := cohort(range(10), with_ids=True))
    for person in min(test), min(fitting):
        scans[person] = replace(scans[person], patient=f"mrn0{person}", visit=1)
    assert hospital.run(scans) == [fitting, test]
    gone = max(fitting)
    withdraw("m", f"MRN{gone}")
    scans[gone] = replace(scans[gone], patient=f"MRN00{gone}", visit=1)
    with pytest.raises(InputError, match=f"under these ids are: MRN00{gone}"):
        hospital.run(scans)


def test_an_id_whose_scans_have_been_parted_names_them_all(hospital):
    scans = [*cohort(range(10), with_ids=True), Scan(3, "scan010", "MRN3", visit=1)]
    hospital.run(scans)
    hospital.run(by_study := [replace(scan, patient=f"study{n}") for n, scan in enumerate(scans)])
    with pytest.raises(InputError, match="several people") as refusal:
        withdraw("m", "MRN3")
    for name in re.findall(r"scan\d+", str(refusal.value)):
        withdraw("m", name)
    assert set.union(*hospital.run(by_study)) == set(range(10)) - {3}


@pytest.mark.parametrize("given", ["images/P03", "P03", "P03L"])
def test_a_patient_from_a_pattern_is_withdrawn_by_any_name_that_the_user_sees(hospital, given):
    scans = [Scan(n, f"P{n:02}{side}", visit=visit) for n in range(8) for visit, side in enumerate("LR")]
    hospital.run(scans, patient_pattern=r"(.*\d)")
    assert withdraw("m", given).cases == ["P03L", "P03R"]
    assert set.union(*hospital.run(scans, patient_pattern=r"(.*\d)")) == set(range(8)) - {3}


def test_copies_in_a_folder_that_another_model_has_taken_over_are_removed(hospital, cli):
    hospital.export(cohort(range(8)))
    for name in "m", "other":
        cli("run", hospital.data, "--out", hospital.folder / "out", "--name", name, *QUICK, "--plan-only")
    assert withdraw("m", "scan003").not_reached == [] and not list(hospital.folder.glob("out/**/*.npz"))


def test_a_confirmation_is_not_saved_for_later_runs(hospital):
    hospital.run(cohort(range(8)), new_patients=True, relabelled="*")
    assert load_config(hospital.folder / "run0/config.yaml").data == load_config().data


def test_unchanged_ids_carry_patients_through_any_export(hospital):
    before = hospital.run(cohort(range(15), with_ids=True))
    assert hospital.run(cohort(range(14, -1, -1), with_ids=True, export="turned")) == before


def test_one_withdrawal_removes_one_person_after_renumbering_and_can_be_undone(hospital, cli):
    hospital.run(cohort(range(1, 15), with_ids=True))
    scans = cohort(range(15), with_ids=True)
    fitting, test = hospital.run(scans)
    said = cli("models", "withdraw", "m", "MRN7").out
    assert "deleted: scan006, scan007\n" in said, "the names of this person's scan in the two runs"
    visit = Scan(7, "scan100", "MRN7", visit=1)
    assert hospital.run([*scans, visit]) == [fitting - {7}, test - {7}]
    assert not [file for file in hospital.folder.glob("run2/work/cases/*.json") if "MRN7" in file.read_text()]
    cli(*re.search("undo it: scanloom (.*)", said)[1].split())
    assert hospital.run([*scans, visit]) == [fitting, test]
    with pytest.raises(InputError, match="nobody has"):
        undo_withdrawal("m", "MRN7")


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_new_person_under_a_freed_file_name_is_used(hospital, with_ids):
    scans = cohort(range(10), with_ids=with_ids)
    hospital.run(scans)
    withdraw("m", scans[9].patient or scans[9].name)
    assert set.union(*hospital.run(cohort([*range(9), 500], with_ids=with_ids))) == {*range(9), 500}
    assert [finding.kind for finding in hospital.split.findings] == ([] if with_ids else ["reused name"])


def test_a_name_that_has_passed_to_someone_else_withdraws_nobody(hospital):
    hospital.run(cohort(range(10)))
    hospital.export(renumbered := cohort(range(9, -1, -1)))
    with pytest.raises(InputError, match="now the name of another scan") as refusal:
        withdraw("m", "scan002")
    withdraw("m", re.search(r"name now, give (patient-\w+)", str(refusal.value))[1])
    assert set.union(*hospital.run(renumbered)) == set(range(10)) - {7}


def test_a_withdrawn_scan_under_a_second_id_does_not_withdraw_that_patient(hospital):
    scans = cohort(range(10), with_ids=True)
    hospital.run(scans)
    withdraw("m", "MRN3")
    misfiled = Scan(3, "scan100", "MRN4", export="jpeg")
    assert set.union(*hospital.run([*scans, misfiled])) == set(range(10)) - {3}


def test_a_withdrawn_patients_broken_case_stops_nothing(hospital, cli):
    hospital.run(cohort(range(10), with_ids=True))
    withdraw("m", "MRN3")
    (hospital.data / "labels/scan003.png").unlink()
    said = cli("run", hospital.data, "--out", hospital.folder / "next", "--name", "m", *QUICK, "--plan-only").err
    assert "have withdrawn: 1 case" in said and "scan003" not in said


def test_a_stranger_under_a_withdrawn_id_stops_the_run_once_ids_are_known_to_move(hospital):
    hospital.run(cohort(range(10), with_ids=True))
    withdraw("m", "MRN9")
    shuffled = [Scan(person, f"scan{n}", f"MRN{n}") for n, person in enumerate([*range(8, -1, -1), 500])]
    with pytest.raises(InputError, match=r"(?s)under these ids are: MRN9.*data.new_patients"):
        hospital.run(shuffled)
    assert 500 in set.union(*hospital.run(shuffled, new_patients=True)) == set.union(*hospital.run(shuffled))


def test_ids_that_join_a_trained_and_a_tested_scan_stop_the_run(hospital):
    fitting, test = hospital.run(cohort(range(10)))
    joined = [replace(scan, patient=f"MRN{scan.person}") for scan in cohort(range(10))]
    joined[min(test)] = replace(joined[min(test)], patient=f"MRN{min(fitting)}")
    with pytest.raises(InputError, match=f"tested on others: MRN{min(fitting)}"):
        hospital.run(joined)


def test_versions_follow_a_person_whose_scans_were_joined_or_parted(hospital):
    fitting, _ = hospital.run(cohort(range(10)))
    one, other = sorted(fitting)[:2]
    seen = [case.patient_pseudonym for case in hospital.split.fitting if case.name == f"scan{other:03}"]
    update_ledger("m", lambda ledger: ledger.fitted_on.update({"1": seen}))
    scans = cohort(range(10), with_ids=True)
    hospital.run([replace(scan, patient=f"MRN{one}") if scan.person == other else scan for scan in scans])
    hospital.run(scans)
    assert withdraw("m", f"MRN{other}").versions == [1]
    assert hospital.run(scans)[0] == fitting - {other}


@pytest.mark.parametrize("options", [["--plan-only"], ["--set", "plan.patch=[8,8,8]"], ["--set", "data.exclude="]])
def test_a_plan_or_a_refused_run_fixes_nothing_but_can_be_withdrawn_from(hospital, cli, options):
    hospital.export(scans := cohort(range(8)))
    if "data.exclude=" in options:
        (hospital.data / "labels/scan007.png").unlink()
    out = hospital.folder / "try"
    cli("run", hospital.data, "--out", out, "--name", "m", *QUICK, *options, status=0 if len(options) == 1 else 2)
    ledger = read_ledger("m")
    assert (ledger.is_test, ledger.labels, ledger.ids) == ({}, [], {})
    shutil.rmtree(hospital.data)
    result = withdraw("m", "scan003")
    assert (result.runs, result.cases) == ([str(out)], ["scan003"]) and not list(out.rglob("*.npz"))
    assert 3 not in set.union(*hospital.run([replace(scan, name=f"x{scan.person}") for scan in scans]))


def test_someone_can_withdraw_before_any_run_has_read_them(hospital):
    withdraw("m", "scan003", even_if_unknown=True)
    assert 3 not in set.union(*hospital.run(cohort(range(8))))
    assert set.union(*hospital.run(cohort(range(7, -1, -1)))) == set(range(8)) - {3}


def test_of_two_runs_that_split_a_patient_differently_only_the_first_trains(hospital):
    scans = cohort(range(10))
    same, other = hospital.start(scans), hospital.start(scans, test_share=0.5)
    hospital.run(scans)
    same.run_step(step_named("record_split"))
    with pytest.raises(InputError, match="Another run"):
        other.run_step(step_named("record_split"))


def test_a_ledger_of_release_0_1_gains_signatures(hospital, cli):
    Path(ledger_uri("m")).parent.mkdir(parents=True)
    shutil.copyfile(STORED / "ledger.json", ledger_uri("m"))
    tested = [case["case"] for case in json.loads((STORED / "run/metrics.json").read_text())["cases"]]

    def split_of(data):
        with claim_folder(data, hospital.folder / f"run-{data.name}", load_config(overrides={"name": "m"})) as run:
            runner = Runner(run)
            runner.run_until("split")
            runner.run_step(step_named("record_split"))
        return [case.name for case in runner.find("split").test]

    assert split_of(STORED / "data") == tested
    again = shutil.copytree(STORED / "data", hospital.folder / "again")
    for file in list(again.glob("*/*.png")):
        PIL.Image.open(file).resize((64, 64), PIL.Image.NEAREST).save(file.with_stem(f"x{file.stem}"))
        file.unlink()
    assert split_of(again) == [f"x{name}" for name in tested]
