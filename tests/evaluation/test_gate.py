import json
import runpy
from itertools import islice

import numpy as np
import pytest
from loopback import ROOT, free_port
from samples import QUICK, read_array, write_2d_dataset, write_2d_image

from scanloom.data.splitting.ledger import read_ledger, update_ledger
from scanloom.evaluation.gate import CaseResult, GateSettings, Pair, judge
from scanloom.pipeline.run_folder import Run

GOOD = "--steps", "150", "--set", "search.enabled=false"


def pairs(differences, patients=None):
    rows = np.reshape(differences, (len(differences), -1))
    owners = range(len(rows)) if patients is None else patients
    return [
        Pair(str(owner), False, CaseResult(0.8 + row, 1), CaseResult([0.8] * len(row), 1))
        for owner, row in zip(owners, rows, strict=True)
    ]


def failures(cases, **settings):
    decision = judge(cases, "abcdefghij"[: len(cases[0].champion.scores)], GateSettings(**settings))
    failed = [reason for reason in decision.reasons if reason.startswith("Failed")]
    assert decision.promote == (not failed)
    return " ".join(failed)


def empty_case(patient, new, old):
    return Pair(patient, True, *(CaseResult([0 if size else None], size) for size in (new, old)))


def test_each_rule_holds_a_challenger_back():
    assert not failures(pairs([0.001] * 10))
    assert failures(pairs([0.05] * 9)) == "Failed: 9 test patients; gate.patients asks for 10."
    assert "5 test patients" in failures(pairs([0.05] * 50, np.arange(50) % 5))
    assert failures(pairs([-0.001] * 10)) == "Failed: the mean Dice difference is -0.0010; it must be above 0."
    assert failures(pairs([0.0] * 10)) == "Failed: the mean Dice difference is +0.0000; it must be above 0."
    # The standard error is 0.01, and tables give t = 4.781 for 9 degrees of freedom.
    assert failures(pairs([0.06, 0.0] * 5)) == "Failed: its lower bound is -0.0178; it must be above -0.01."
    assert not failures(pairs([0.06, 0.0] * 5), margin=0.02)
    assert (
        failures(pairs([[0.1, -0.04]] * 10))
        == "Failed: the lower bound for label b is -0.0400; it must be above -0.03."
    )
    assert not failures(pairs([[0.1, -0.04]] * 10), label_margin=0.05)


def test_without_a_scored_patient_nothing_is_promoted():
    assert not judge([], ["a"], GateSettings()).promote
    assert failures([empty_case("0", 0, 0)]) == "Failed: 0 test patients; gate.patients asks for 10."


def test_marking_more_of_an_empty_case_holds_it_back():
    def with_empty_case(new, old):
        return [*pairs([0.05] * 10), empty_case("empty", new, old)]

    assert failures(with_empty_case(9, 8)) == "Failed: in 1 empty case it marks 9, and the champion 8."
    assert not failures(with_empty_case(8, 8)) and not failures(with_empty_case(0, 0))


def test_a_clear_win_needs_four_patients_a_gain_on_each_and_a_mean_gain_of_a_tenth():
    assert not failures(pairs([0.1] * 4))
    assert not failures(pairs([0.001, 0.01, 0.2, 0.19]))
    assert not failures(pairs([0.001] * 9 + [1]))
    for differences in [0.2] * 3, [0.099] * 4, [0.2, 0.2, 0.2, 0], [0.2] * 8 + [-0.001]:
        assert "gate.patients asks for 10" in failures(pairs(differences))
    assert "3 test patients" in failures(pairs([0.2] * 12, np.arange(12) % 3))
    assert not failures(pairs([0.2] * 3), patients=3)
    assert "gate.patients asks for 20" in failures(pairs([0.2] * 19), patients=20)


def test_a_clear_win_survives_a_noisy_label_but_not_a_lost_one():
    assert not failures(pairs([[0.4, -0.2], [0.4, 0.1], [0.4, -0.1], [0.4, 0]]))
    lost = "Failed: the mean difference for label b is -0.5000; it must be above -0.1."
    assert failures(pairs([[0.8, -0.5]] * 4)) == lost


def test_a_clear_win_counts_false_findings_patient_by_patient():
    wins = pairs([0.2] * 4)
    for new, old in (0, 0), (0, 8), (7, 8):
        assert not failures([*wins, empty_case("empty", new, old)])
    for new, old in (1, 0), (9, 8):
        assert "empty case" in failures([*wins, empty_case("empty", new, old)])
    assert not failures([*pairs([0.2] * 80, np.arange(80) % 4), empty_case("0", 1, 0)])


def test_a_classifier_wins_clearly_only_if_the_champion_errs_on_every_patient():
    def answers(champions):
        rows = enumerate(champions)
        return [Pair(str(number), False, CaseResult([1, None]), CaseResult([old, None])) for number, old in rows]

    assert not failures(answers([0, 0, 0, 0]))
    assert failures(answers([0, 0, 0, 1])) and failures(answers([1] * 30)) and failures(answers([0] + [1] * 29))
    assert not failures(answers([0] * 12 + [1] * 18))


def share_promoted(tries, trials, **scenario):
    nights = runpy.run_path(ROOT / "benchmarks/repeated_gating.py")["nights"]
    random = np.random.default_rng(1)
    return np.mean([any(islice(nights(random, **scenario), tries)) for _ in range(trials)])


@pytest.mark.parametrize("patients", [10, 30])
@pytest.mark.parametrize(("labels", "spread"), [(1, 0.02), (1, 0.04), (3, 0.04)])
def test_thirty_nights_seldom_promote_a_worse_model(patients, labels, spread):
    assert share_promoted(30, 150, patients=patients, labels=labels, spread=spread, gain=-0.01) < 0.05


@pytest.mark.parametrize("labels", [1, 3])
def test_a_better_model_is_promoted_on_any_night(labels):
    assert share_promoted(1, 150, patients=30, labels=labels, spread=0.02, gain=0.02) > 0.9


@pytest.fixture
def retrain(tmp_path, cli):
    """Train on 12 test patients and 12 others, and return what the registry then says of the newest version."""
    data, runs = write_2d_dataset(tmp_path / "data", [f"p{number}" for number in range(24)]), []

    def call(*options):
        runs.append(tmp_path / f"run{len(runs) + 1}")
        cli("run", data, "--out", runs[-1], "--name", tmp_path.name, "--set", "data.test_share=0.5", *options)
        return json.loads(cli("models", "show", f"{tmp_path.name}/{len(runs)}", "--json").out)

    return call


def test_a_better_model_is_promoted_a_worse_one_is_not_and_a_rollback_stands(retrain, cli, tmp_path, webhook):
    name = tmp_path.name
    assert retrain(*QUICK)["aliases"] == ["champion"]
    assert "no champion before" in cli("models", "rollback", name, status=2).err
    assert retrain(*GOOD)["aliases"] == ["champion"]
    worse = retrain(*QUICK)
    assert worse["aliases"] == ["challenger"]
    assert worse["gate"]["reasons"][0] in (tmp_path / "run3/report.html").read_text()

    assert "Version 3 is now" in cli("models", "promote", name, "--reason", "a test").out
    assert [json.loads(cli("models", "rollback", name, "--json").out)["champion"] for _ in range(2)] == [2, 1]
    cli("run", tmp_path / "data", "--out", tmp_path / "run2", "--name", name, "--set", "data.test_share=0.5", *GOOD)
    held = retrain(*GOOD)
    assert held["aliases"] == ["challenger"] and "rollback" in held["gate"]["reasons"][0]
    assert [(move["kind"][0], move["version"]) for move in held["history"]] == list(
        zip("ppprr", (1, 2, 3, 2, 1), strict=True)
    )
    assert held["history"][2]["reason"] == "a test"
    assert [message["event"] for message in webhook] == ["promoted", "promoted", "held_back", "held_back"]


def test_changed_labels_leave_promotion_to_a_person(retrain, tmp_path):
    retrain(*QUICK)
    write_2d_image(tmp_path / "data/labels/p0.png", np.full((32, 32), 5, np.uint8))
    version = retrain(*GOOD, "--set", "warm_start=true")
    assert (version["aliases"], version["started_from"]) == (["challenger"], "")
    assert "labels differ" in version["gate"]["reasons"][0]


@pytest.mark.slow
def test_a_warm_start_inherits_the_champion_until_a_patient_withdraws(retrain, cli, tmp_path):
    name, options = tmp_path.name, ("--preset", "full", "--set", "morphology.size=3", "--set", "search.nodes=1")
    first = retrain(*options, "--steps", "150")
    warm = (*options, "--steps", "2", "--set", "warm_start=true")
    tested = {case["case"] for case in json.loads((tmp_path / "run1/metrics.json").read_text())["cases"]}
    gone, leaving = sorted({f"p{number}" for number in range(24)} - tested)[:2]
    for part in "images", "labels":
        (tmp_path / f"data/{part}/{gone}.png").unlink()
    second = retrain(*warm)
    assert (second["started_from"], second["genotype"]) == ("1", first["genotype"])
    assert second["dice"] > first["dice"] - 0.05 > 0.4
    assert read_ledger(name).fitted_on["2"] == read_ledger(name).fitted_on["1"]

    assert "no patient 'nobody'" in cli("models", "withdraw", name, "nobody", status=2).err
    assert json.loads(cli("models", "withdraw", name, leaving, "--json").out)["versions"] == [1, 2]
    assert not list(tmp_path.glob("run*/work"))
    assert retrain(*warm)["started_from"] == ""
    cache = Run.open(str(tmp_path / "run3")).cases
    assert len(cache.entries()) == 22 and leaving not in {cache.find(key).name for key in cache.entries()}
    assert read_ledger(name).versions_with_withdrawn() == [1, 2]


def test_clean_spares_versions_results_and_unfinished_runs(retrain, cli, tmp_path):
    name = tmp_path.name
    retrain(*QUICK)
    cli("run", tmp_path / "data", "--out", tmp_path / "unfinished", "--name", name, *QUICK, "--plan-only")
    assert "Would free" in cli("clean", name, "--dry-run").out and (tmp_path / "run1/work").exists()
    cli("clean", name)
    assert not (tmp_path / "run1/work").exists() and (tmp_path / "unfinished/work").exists()
    for model in tmp_path / "run1", f"models:/{name}@champion":
        cli("predict", model, tmp_path / "data/images/p0.png", "--out", tmp_path / "masks")


def test_a_webhook_that_is_down_stops_nothing_and_is_not_named(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("SCANLOOM_WEBHOOK_URL", f"http://127.0.0.1:{free_port()}/s3cret")
    log = cli("run", write_2d_dataset(tmp_path / "hooked", "abcde"), "--out", tmp_path / "run", *QUICK).err
    assert "webhook could not be called" in log and "s3cret" not in log


def test_a_challenger_gains_nothing_by_a_label_that_the_masks_have_lost(retrain, tmp_path):
    retrain(*QUICK)
    for mask in (tmp_path / "data/labels").iterdir():
        write_2d_image(mask, read_array(mask).clip(max=1))
    assert "labels differ" in retrain(*GOOD)["gate"]["reasons"][0]


def test_of_two_runs_that_beat_one_champion_only_the_first_is_promoted(retrain, tmp_path):
    retrain(*QUICK)
    update_ledger(tmp_path.name, lambda ledger: ledger.promotions.update({1: 99}))  # the other run's claim
    version = retrain(*GOOD)
    assert version["aliases"] == ["challenger"] and "changed meanwhile" in version["gate"]["reasons"][0]


def test_a_useless_first_model_is_registered_but_only_a_person_makes_it_champion(retrain, cli, tmp_path, webhook):
    name, idle = tmp_path.name, ("--steps", "1", "--set", "training.learning_rate=1e-9", *QUICK[2:])
    for mask in (tmp_path / "data/labels").iterdir():  # only the small lesion, so that marking everything is useless
        write_2d_image(mask, read_array(mask) // 2)
    useless = retrain(*idle)
    assert useless["dice"] < 0.1 and (useless["aliases"], useless["history"]) == (["challenger"], [])
    assert "which is under 0.1" in useless["gate"]["reasons"][0]
    said = cli("run", tmp_path / "data", "--out", tmp_path / "run1", "--name", name, "--set=data.test_share=0.5", *idle)
    assert "but not made champion" in said.err and f"scanloom models promote {name}/1" in said.err
    assert "champion is unchanged" not in said.err + (tmp_path / "run1/report.html").read_text()
    assert name in cli("models", "list").out
    scan = tmp_path / "data/images/p0.png"
    refused = cli("predict", f"models:/{name}@champion", scan, "--out", tmp_path / "masks", status=2).err
    assert "no champion yet" in refused and f"scanloom models promote {name}/1" in refused

    good = retrain(*GOOD, "--set", "warm_start=true")
    assert (good["aliases"], good["started_from"]) == (["champion"], "")
    assert [message["event"] for message in webhook] == ["held_back", "promoted"]
    assert "Version 1 is now the champion" in cli("models", "promote", f"{name}/1").out


def test_a_clear_win_on_four_patients_replaces_the_champion(tmp_path, cli):
    data = write_2d_dataset(tmp_path / tmp_path.name, [f"p{number}" for number in range(20)])
    assert "the champion: " in cli("run", data, "--out", tmp_path / "first", *QUICK).err
    said = cli("run", data, "--out", tmp_path / "second", *GOOD).err
    assert "the champion: " in said and "better on each of 4 test patients" in said


def test_another_spelling_leaves_promotion_to_a_person_but_a_first_name_does_not(retrain, tmp_path):
    retrain(*QUICK)
    (tmp_path / "data/dataset.json").write_text(json.dumps({"labels": {"organ": 1, "lesion": 2}}))
    assert retrain(*GOOD)["aliases"] == ["champion"]
    (tmp_path / "data/dataset.json").write_text(json.dumps({"labels": {"Organ": 1, "lesion": 2}}))
    assert "calls label 1 'organ', and this version 'Organ'" in retrain(*QUICK)["gate"]["reasons"][0]


def test_swapped_mask_values_stop_the_run_and_then_leave_promotion_to_a_person(retrain, cli, tmp_path):
    retrain(*GOOD)
    for mask in (tmp_path / "data/labels").iterdir():
        write_2d_image(mask, np.array([0, 2, 1], np.uint8)[read_array(mask)])
    said = cli("run", tmp_path / "data", "--out", tmp_path / "refused", "--name", tmp_path.name, *QUICK, status=2).err
    assert "in 24 scans" in said and "what was '1' is now '2'" in said and "data.relabelled" in said
    version = retrain(*QUICK, "--set", "data.relabelled=*")
    assert version["aliases"] == ["challenger"]
    assert "What is now labelled 1 is what the champion calls 2" in version["gate"]["reasons"][0]
