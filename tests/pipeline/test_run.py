import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from filelock import FileLock
from samples import QUICK, read_array, weights, write_2d_dataset, write_2d_image, write_sheet

import scanloom
from scanloom.data.cache import CaseCache
from scanloom.data.phantoms import make_phantom
from scanloom.data.splitting.ledger import ledger_uri, read_ledger
from scanloom.kubeflow.task import opened
from scanloom.pipeline import checkpoints
from scanloom.training import loop

NAMES = [f"scan{number}" for number in range(10)]


@pytest.fixture
def data(tmp_path):
    """Its folder's name, and so its model's, is the test's own."""
    return write_2d_dataset(tmp_path / tmp_path.name, NAMES)


def cases_tested(run):
    return {case["case"] for case in json.loads((run / "metrics.json").read_text())["cases"]}


def versions(cli, name):
    listed = json.loads(cli("models", "list", "--json").out)
    return [(version["version"], version["aliases"]) for version in listed if version["name"] == name]


def test_the_same_command_reuses_all_and_new_data_makes_a_challenger(data, cli, tmp_path):
    command = "run", data, "--out", tmp_path / "run", *QUICK
    assert "Training: 4 steps" in cli(*command).err
    assert "Training" not in cli(*command).err
    assert versions(cli, data.name) == [(1, ["champion"])]

    before = cases_tested(tmp_path / "run")
    write_2d_dataset(data, [f"new{number}" for number in range(10)], seed=1)
    assert "the data has changed" in cli(*command, status=2).err
    cli(*command, "--overwrite")
    after = cases_tested(tmp_path / "run")
    assert len(after) == 4 and after & set(NAMES) == before
    assert versions(cli, data.name) == [(1, ["champion"]), (2, ["challenger"])]
    assert data.name in cli("models", "list").out
    assert "version: 2" in cli("models", "show", f"{data.name}@challenger").out
    fitted_on = json.loads(Path(ledger_uri(data.name)).read_text())["fitted_on"]
    assert {version: len(patients) for version, patients in fitted_on.items()} == {"1": 8, "2": 16}


@pytest.mark.slow
def test_a_run_stopped_in_each_training_stage_ends_with_the_weights_of_an_unbroken_one(
    data, cli, tmp_path, monkeypatch
):
    options = "--steps", "40", "--set", "super_resolution.method=srgan", "--set", "search.trial_share=0.2"
    options += "--set", "search.enabled=true", "--set", "plan.members=2"
    assert "after 4 steps, NAS-Unet" in cli("run", data, "--out", tmp_path / "unbroken", *options).err
    save, stopped = checkpoints.CheckpointFiles.save, set()

    def save_then_stop(self, state):
        save(self, state)
        if state["history"]["steps"] == 3 and self.name not in stopped:
            stopped.add(self.name)
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(checkpoints.CheckpointFiles, "save", save_then_stop)
    # Another name has another key, which must not matter.
    command = "run", data, "--out", tmp_path / "broken", "--name", "broken", *options
    for _ in ("SRGAN", "search", "first trial", "second trial", "training"):
        cli(*command, status=1)
    assert "Resuming from a checkpoint" in cli(*command).err
    assert weights(tmp_path / "broken") == weights(tmp_path / "unbroken")
    assert len(set(weights(tmp_path / "broken"))) == 2


def test_each_fold_is_judged_by_its_own_members_and_a_warm_start_goes_on_from_each(data, cli, tmp_path):
    options = "--steps", "8", "--set", "folds=2", "--set", "plan.members=2"
    cli("run", data, "--out", tmp_path / "first", *options)
    cli("models", "promote", f"{data.name}/1")  # four steps a network do not earn it
    warm = "--set", "warm_start=true", "--set", "training.learning_rate=1e-9"
    assert "Starting from version 1" in cli("run", data, "--out", tmp_path / "second", *options, *warm).err
    first, second = (scanloom.load_model(tmp_path / run) for run in ("first", "second"))
    assert first.of_fold(1).networks == first.networks[2:] and len(set(weights(tmp_path / "first"))) == 4
    for before, after in zip(first.networks, second.networks, strict=True):
        assert np.allclose(before.head.weight.detach(), after.head.weight.detach(), atol=1e-6)


def test_test_patients_are_not_read_until_the_model_is_finished(data, cli, tmp_path, monkeypatch):
    early = set()

    read = CaseCache.arrays

    def spy(cache, case):
        if not (tmp_path / "run/model").exists():
            early.add(case.name)
        return read(cache, case)

    monkeypatch.setattr(CaseCache, "arrays", spy)
    cli("run", data, "--out", tmp_path / "run", "--steps", "8", "--preset", "full", "--set", "super_resolution.scale=4")
    assert early == set(NAMES) - cases_tested(tmp_path / "run")


def test_the_plan_can_be_edited_and_an_edit_is_not_lost(data, cli, tmp_path):
    command, file = ("run", data, "--out", tmp_path / "run"), tmp_path / "run/config.yaml"
    assert "32 x 32, in batches of 3" in cli(*command, *QUICK, "--plan-only").err
    config = yaml.safe_load(file.read_text())
    config["plan"] |= {"patch": [16, 32], "width": 12}
    file.write_text(yaml.safe_dump(config))
    assert "was edited (plan.patch, plan.width)" in cli(*command, *QUICK, "--seed", "1", status=2).err
    cli(*command, "--config", file)
    plan = scanloom.load_model(tmp_path / "run").spec.plan
    assert (plan.patch, plan.network.widths[0]) == ((16, 32), 12)
    assert "Training" not in cli(*command, "--config", file).err


def test_a_folder_that_is_not_this_runs_is_left_alone(data, cli, tmp_path):
    def refusal(source, out, *options):
        return cli("run", source, "--out", out, *QUICK, *options, status=2).err

    (tmp_path / "mine/model").mkdir(parents=True)
    assert "not a run folder" in refusal(data, tmp_path / "mine")
    assert "not a run folder" in refusal(data, tmp_path / "mine", "--overwrite")
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["model"]
    assert "lies in your data" in refusal(data, data / "run")

    run = tmp_path / "run"
    cli("run", data, "--out", run, *QUICK)
    first = weights(run)
    assert "other settings (seed)" in refusal(data, run, "--seed", "1")
    assert "other data" in refusal(shutil.copytree(data, tmp_path / "copy"), run)
    for lock in ".lock", ".runner-lock":
        with FileLock(run / lock):
            assert "Another run" in refusal(data, run)
    (link := tmp_path / "link").symlink_to(run)
    with opened("audit", str(link)):
        assert "A container" in refusal(data, run)
    assert weights(run) == first
    (run / ".task-lock-of-a-killed-container").touch()
    cli("run", data, "--out", run, *QUICK, "--seed", "1", "--overwrite")
    assert weights(run) != first and not list(run.glob(".task-lock-*"))


def test_a_name_belongs_to_its_ledger_and_its_patients(data, cli, tmp_path):
    cli("run", data, "--out", tmp_path / "first", *QUICK)
    strangers = write_2d_dataset(tmp_path / "elsewhere" / data.name, "abcde", seed=1)
    assert "model of other patients" in cli("run", strangers, "--out", tmp_path / "second", *QUICK, status=2).err
    Path(ledger_uri(data.name)).unlink()
    assert "another ledger" in cli("run", data, "--out", tmp_path / "third", *QUICK, status=2).err
    assert not read_ledger(data.name).is_test


def test_2d_images_in_groups_stop_the_run_before_the_split(cli, tmp_path):
    data = write_2d_dataset(tmp_path / "grouped", [f"eye{eye}_{scan}" for eye in range(5) for scan in range(3)])
    command = "run", data, "--out", tmp_path / "run", *QUICK
    assert "data.patient_pattern=" in cli(*command, status=2).err
    assert not read_ledger("grouped").is_test
    cli(*command, "--set", r"data.patient_pattern=(eye\d)")
    assert len({case[:4] for case in cases_tested(tmp_path / "run")}) == 1
    assert len(cases_tested(tmp_path / "run")) == 3


def test_several_channels_are_matched_by_name_and_masks_keep_their_values(cli, tmp_path):
    rows = []
    for number in range(6):
        scan, label = make_phantom((30, 26 + number), np.random.default_rng(number))
        colour = np.dstack([scan, scan, 255 - scan]) if number else scan
        files = {"image_photo": colour, "image_depth": scan // 2, "label": (label > 0) * np.uint8(255)}
        row = {column: write_2d_image(tmp_path / column / f"{number}.png", array) for column, array in files.items()}
        rows.append(row | {"spacing": 1 + number % 2})
    sheet = write_sheet(tmp_path / "cases.csv", rows)
    cli("run", sheet, "--out", tmp_path / "run", "--steps", "60", "--set", "search.enabled=false")
    swapped = write_sheet(tmp_path / "swapped.csv", [dict(reversed(row.items())) for row in rows])
    for source in sheet, swapped:  # the second call would refuse to replace a mask that differs
        cli("predict", tmp_path / "run", source, "--out", tmp_path / "masks")
    mask = read_array(tmp_path / "masks/3.png")
    assert mask.shape == (30, 29) and set(np.unique(mask)) == {0, 255}
    lone = cli("predict", tmp_path / "run", rows[1]["image_photo"], "--out", tmp_path / "lone", status=2)
    assert "inputs are photo, depth" in lone.err


def test_bad_data_is_refused_with_the_file(data, cli, tmp_path):
    assert "no such file" in cli("run", tmp_path / "absent", "--out", tmp_path / "run", status=2).err
    assert not (tmp_path / "run").exists()
    (data / "labels/scan3.png").unlink()
    assert "scan3.png: it has no label" in cli("run", data, "--out", tmp_path / "run", status=2).err


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("patient", lambda n: "" if n % 2 else f"p{n}", "empty for 5 case"),
        ("volume", lambda n: f"p{n // 2}_{n}", "5 groups"),
    ],
)
def test_a_sheet_that_may_hide_a_patient_is_refused(data, cli, tmp_path, column, cell, message):
    rows = [
        {"image": f"images/{name}.png", "label": f"labels/{name}.png", column: cell(n)} for n, name in enumerate(NAMES)
    ]
    assert message in cli("run", write_sheet(data / "cases.csv", rows), "--out", tmp_path / "run", status=2).err


def test_the_search_is_off_by_default_and_a_random_cell_costs_none_of_the_budget(data, cli, tmp_path):
    said = cli("run", data, "--out", tmp_path / "auto", "--steps", "4").err
    assert "the search is off by default" in said and "Training: 4 steps" in said
    options = [
        part for each in ("enabled=true", "method=random", "trial=false") for part in ("--set", f"search.{each}")
    ]
    said = cli("run", data, "--out", tmp_path / "random", "--steps", "4", *options).err
    assert "NAS-Unet" in said and "Search:" not in said and "Training: 4 steps" in said
