import json

import numpy as np
import pytest
from loopback import free_port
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


def failures(cases):
    decision = judge(cases, "abcdefghij"[: len(cases[0].champion.scores)], GateSettings())
    failed = [reason for reason in decision.reasons if reason.startswith("Failed")]
    assert decision.promote == (not failed)
    return " ".join(failed)


def test_each_rule_holds_a_challenger_back():
    assert not failures(pairs([0.0] * 10))
    assert failures(pairs([0.1] * 9)) == "Failed: 9 test patients; gate.patients asks for 10."
    assert "5 test patients" in failures(pairs([0.1] * 50, np.arange(50) % 5))
    assert failures(pairs([-0.001] * 10)) == "Failed: the mean Dice difference is -0.0010; it must be at least 0."
    assert failures(pairs([0.031, -0.029] * 5)).startswith("Failed: its lower bound")
    assert (
        failures(pairs([[0.1, -0.04]] * 10))
        == "Failed: the lower bound for label b is -0.0400; it must be above -0.03."
    )


def test_marking_more_of_an_empty_case_holds_it_back():
    def with_empty_case(new, old):
        return [*pairs([0.1] * 10), Pair("0", True, *(CaseResult([0 if size else None], size) for size in (new, old)))]

    assert failures(with_empty_case(9, 8)) == "Failed: in 1 empty case it marks 9, and the champion 8."
    assert not failures(with_empty_case(0, 8)) and not failures(with_empty_case(0, 0))
    assert "mean Dice" not in failures(with_empty_case(8, 8))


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
