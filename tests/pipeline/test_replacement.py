"""A finished run's results stay until they are replaced on request, and by a whole successor."""

import json
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from samples import weights, write_2d_dataset

import scanloom
from scanloom.config.loading import load_config
from scanloom.data.splitting.ledger import read_ledger
from scanloom.pipeline import graph, replacement, resumable_training
from scanloom.pipeline.finished_run import is_finished
from scanloom.pipeline.run_folder import Run, claim_folder
from scanloom.pipeline.steps import evaluate, report

RESULTS = "model/*", "metrics.json", "report.html", "config.yaml", "run.json"


def results_in(folder):
    return {file.name: file.read_bytes() for pattern in RESULTS for file in folder.glob(pattern)}


def interrupt(*args, **options):
    raise KeyboardInterrupt


@pytest.fixture
def run(cli, tmp_path):
    def call(*options, status=0):
        return cli(
            "run", call.data, "--out", call.folder, "--name", call.name, "--steps", 2, *options, status=status
        ).err

    call.data, call.folder, call.name = write_2d_dataset(tmp_path / "data", "abcdef"), tmp_path / "run", tmp_path.name
    return call


def test_without_overwrite_nothing_is_trained_or_replaced(run, cli, monkeypatch):
    run()
    before = results_in(run.folder)
    monkeypatch.setattr(resumable_training, "fit", None)

    def assert_refused(cause):
        for options in (), ("--plan-only",):
            said = run(*options, status=2)
            assert cause in said and "--overwrite" in said
        assert results_in(run.folder) == before and read_ledger(run.name).is_finished[str(run.folder)]

    assert "is finished" in run()
    before = results_in(run.folder)
    cli("clean", run.name)
    assert "is finished" in run("--plan-only")
    assert "is finished" in (said := run()) and "version 1" in said
    reported = scanloom.run(run.data, run.folder, name=run.name, steps=2)
    assert reported.summary.dice == json.loads(before["metrics.json"])["summary"]["dice"]
    with monkeypatch.context() as patch:
        raised = [replace(step, version=step.version + (step.name == "train")) for step in graph.STEPS]
        patch.setattr(graph, "STEPS", tuple(raised))
        assert_refused("an upgrade")
    write_2d_dataset(run.data, "gh", seed=1)
    assert_refused("the data has changed")
    (run.folder / replacement.ORIGIN_FILE).unlink()  # as release 0.1 left it
    assert_refused("an earlier release")


def test_an_overwrite_that_does_not_finish_replaces_nothing_and_is_resumed(run, monkeypatch):
    run()
    before = results_in(run.folder)
    options = "--seed", 1, "--overwrite"
    (label := run.data / "labels/a.png").rename(aside := run.data.parent / "a.png")
    assert "it has no label" in run(*options, status=2)
    aside.rename(label)
    assert "successor/config.yaml" in run(*options, "--plan-only")
    for owner, name in (resumable_training, "fit"), (evaluate, "_score"), (report, "attach_text"):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, interrupt)
            run(*options, status=1)
        assert results_in(run.folder) == before
    assert "Training" not in run(*options)
    after = results_in(run.folder)
    assert after.keys() == before.keys() and after["fold-0.safetensors"] != before["fold-0.safetensors"]
    assert Run.open(str(run.folder)).config.seed == load_config(run.folder / "config.yaml").seed == 1
    assert not list(run.folder.glob("*successor*"))
    assert "is finished" in run("--seed", 1)


def test_a_run_stopped_after_assembling_is_resumed_but_not_trained_anew(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(evaluate, "_score", interrupt)
        run(status=1)
    first = weights(run.folder)
    monkeypatch.setattr(resumable_training, "fit", None)
    (run.folder / "work").rename(aside := run.folder.parent / "work")
    assert "working files have been removed" in run(status=2)
    shutil.rmtree(run.folder / "work")
    aside.rename(run.folder / "work")
    assert "is finished" not in run()
    assert weights(run.folder) == first and (run.folder / "report.html").exists()


def test_containers_continue_only_the_overwrite_that_their_host_has_started(run):
    run()
    config = load_config(overrides={"name": run.name, "steps": 2})
    other = config.model_copy(update={"seed": 1})
    with claim_folder(run.data, run.folder, other, overwrite=True) as host:
        assert not is_finished(host)
    with claim_folder(run.data, run.folder, other, kfp_run="first-task"):
        task = Run.open_latest(str(run.folder))
    assert (task.folder, task.config.seed, task.keeps_results) == (str(run.folder), 1, False)
    with claim_folder(run.data, run.folder, config) as host:
        assert is_finished(host)
    with claim_folder(run.data, run.folder, config, kfp_run="first-task"):
        assert Run.open_latest(str(run.folder)).keeps_results


def test_a_replacement_killed_at_any_rename_mixes_no_results_and_is_completed(tmp_path, monkeypatch):
    files = "model/model.json", "metrics.json", "report.html", "config.yaml", "run.json"
    rename = Path.rename
    for last in count():
        out = tmp_path / str(last)
        for folder, text, names in (out, "old", (*files, "cells.svg")), (out / "successor", "new", files):
            for name in names:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
        left = iter(range(last + 1))

        def move(path, target, left=left):
            if next(left, None) is None:
                raise SystemExit
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", move)
            patch.setattr(Path, "replace", move)
            try:
                replacement.replace_with_successor(out)
                break
            except SystemExit:
                pass
        assert len({(out / name).read_text() for name in files[:3] if (out / name).exists()}) <= 1
        replacement.complete_replacement(out)
        found = {str(file.relative_to(out)): file.read_text() for file in out.rglob("*") if file.is_file()}
        assert found == dict.fromkeys(files, "new")
    assert last >= len(files)


@pytest.mark.slow
def test_a_finished_study_is_replaced_only_on_request_and_by_a_whole_one(cli, tmp_path, monkeypatch):
    data, out = write_2d_dataset(tmp_path / "kept-study", "abcdefghij"), tmp_path / "out"
    command = "compare", data, "--out", out, "--vary", "training.order=2,3", "--folds", 2, "--steps", 1

    def results():
        return {file: file.read_bytes() for file in (*out.glob("*.*"), *out.glob("fits/**/*.safetensors"))}

    printed = cli(*command).out
    before = results()
    shutil.rmtree(out / "work")
    with monkeypatch.context() as patch:
        patch.setattr(resumable_training, "fit", interrupt)
        assert cli(*command).out == printed
        write_2d_dataset(data, "kl", seed=1)
        assert "the data has changed" in cli(*command, status=2).err
        cli(*command, "--overwrite", status=1)
    assert results() == before
    cli(*command, "--overwrite")
    assert results().keys() == before.keys() and results() != before and not (out / "successor").exists()
