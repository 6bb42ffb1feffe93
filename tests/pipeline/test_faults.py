"""Each fault ends in recovery or a clear error. Real kills are in test_kills.py, and real outages in servers/."""

import os
import resource
import shutil
import signal
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import pytest
import torch
from loopback import free_port, serving
from mlflow import MlflowClient
from samples import weights, write_2d_dataset

from scanloom.data.splitting.ledger import ledger_uri, read_ledger
from scanloom.errors import InputError, OutageError, ServerError
from scanloom.pipeline.checkpoints import CheckpointFiles
from scanloom.pipeline.steps import register, report
from scanloom.registry import client, promotion
from scanloom.registry.versions import list_versions, resolve_version
from scanloom.storage import outages
from scanloom.storage.root import open_root
from scanloom.training import loop, supervised

STEPS = "--steps", "8", "--set", "search.enabled=false"


@pytest.fixture
def run(cli, tmp_path):
    """Runs one command, of a model with the test's own name."""
    data = write_2d_dataset(tmp_path / "data", "abcdef")

    def call(*options, status=0):
        return cli("run", data, "--out", call.folder, "--name", call.name, *STEPS, *options, status=status).err

    call.folder, call.name, call.data = tmp_path / "run", tmp_path.name, data
    call.versions = lambda: [version for version in list_versions() if version.name == call.name]
    return call


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    from scanloom.cli.main import main

    root = tmp_path_factory.mktemp("unbroken")
    assert main(["run", str(write_2d_dataset(root / "unbroken", "abcdef")), "--out", str(root / "run"), *STEPS]) == 0
    return weights(root / "run")


@contextmanager
def at_step(number, event):
    """Call `event` with the objective, right after that step of training."""
    step = supervised.Supervised.step

    def step_then_event(self, done, *args):
        losses = step(self, done, *args)
        if done + 1 == number:
            event(self)
        return losses

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(supervised.Supervised, "step", step_then_event)
        yield


@contextmanager
def failing(owner, name, error=KeyboardInterrupt):
    def fail(*args, **options):
        raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, fail)
        yield


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) * 2 // 3] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_in_a_fit_loses_no_step(run, unbroken, number):
    with at_step(5, lambda _: os.kill(os.getpid(), number)):
        assert "run the same command again" in run(status=1)
    assert "Resuming from a checkpoint, at step 5" in run()
    assert weights(run.folder) == unbroken


@pytest.mark.parametrize("damage", [flip_a_bit, lambda file: os.truncate(file, 999)])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(run, unbroken, monkeypatch, damage):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with at_step(5, lambda _: os.kill(os.getpid(), signal.SIGTERM)):
        run(status=1)
    damage(next(run.folder.glob("work/checkpoints/*-0.pt")))
    assert "checkpoint is damaged" in (said := run()) and "at step 4" in said
    assert weights(run.folder) == unbroken


def test_damaged_results_are_made_again_and_the_version_is_not(run, unbroken):
    run()
    scores = (run.folder / "metrics.json").read_bytes()
    patterns = (
        "cases/*.npz",
        "plan-*/manifest.json",
        "preprocess-*/*-image.npy",
        "train-*/weights*",
        "assemble-*/model/f*",
    )
    for file in (damaged := [min(run.folder.glob(f"work/{pattern}")) for pattern in patterns]):
        flip_a_bit(file)
    before = [file.read_bytes() for file in damaged]
    max(run.folder.glob("work/cases/*.json")).write_bytes(b"")
    assert run().count("is damaged, and is made again") == 4
    assert all(file.read_bytes() != content for file, content in zip(damaged, before, strict=True))
    assert (weights(run.folder), (run.folder / "metrics.json").read_bytes()) == (unbroken, scores)
    assert len(run.versions()) == 1


def test_a_model_with_one_changed_bit_is_refused(run, cli, tmp_path):
    run()
    flip_a_bit(run.folder / "model/fold-0.safetensors")
    said = cli("predict", run.folder, run.data / "images", "--out", tmp_path / "masks", status=2).err
    assert "fold-0.safetensors has changed" in said


def test_a_disk_that_fills_at_each_stage_loses_nothing(run, unbroken):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for largest_file in 100, 6_000, 200_000:  # the run's identity; a manifest or preprocessed case; a checkpoint
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
        try:
            said = run(status=1)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert "Is the disk full?" in said and not list(run.folder.rglob(".partial-*"))
    assert "Training" in said
    run()
    assert weights(run.folder) == unbroken and len(run.versions()) == 1


def test_what_a_killed_run_was_writing_is_removed(run):
    run("--plan-only")
    (left := run.folder / "work/cases/.partial-1").write_bytes(b"half a scan")
    run("--plan-only")
    assert not left.exists()


@pytest.mark.parametrize(("step", "message"), [(3, "loss had become nan by step 4"), (8, "no longer finite by step 8")])
def test_training_that_diverges_leaves_no_model(run, step, message):
    with at_step(step, lambda objective: objective.network.head.weight.data.fill_(np.nan)):
        assert message in run(status=1)
    assert not (run.folder / "model").exists() and not run.versions()


@pytest.mark.parametrize("allocate", [torch.empty, np.empty])
def test_memory_that_runs_out_is_named(run, allocate):
    with at_step(1, lambda _: allocate(1 << 55)):
        assert "Memory ran out" in run(status=1)


@pytest.mark.parametrize("call", ["set_terminated", "log_text", "set_registered_model_tag", "set_model_version_tag"])
def test_a_stop_within_registering_ends_in_one_version_one_move_and_each_point_once(run, call):
    with failing(MlflowClient, call):
        run(status=1)
    run()
    (version,) = run.versions()
    assert version.aliases == ["champion"] and [move.version for move in promotion.history(run.name)] == [1]
    with client.connect() as mlflow:
        assert len(mlflow.get_metric_history(version.run_id, "training/fold_0/loss")) == 8


def test_a_warm_start_that_is_stopped_after_its_promotion_does_not_start_again_from_itself(run):
    with failing(report, "draw_curves"):
        run("--set", "warm_start=true", status=1)
    assert "Training" not in run("--set", "warm_start=true") and len(run.versions()) == 1


def test_a_damaged_champion_does_not_keep_its_successor_out_of_the_registry(run, state):
    run()
    flip_a_bit(next(state.glob(f"artifacts/{run.versions()[0].run_id}/**/fold-0.safetensors")))
    said = run("--set", "warm_start=true", "--seed", "1", "--overwrite")
    assert "afresh: the champion is damaged" in said and "The champion is damaged" in said and "version 2" in said


def test_a_run_that_claimed_a_promotion_and_never_came_back_does_not_block_all_others(run, monkeypatch):
    with failing(MlflowClient, "set_registered_model_alias"):
        run("--steps", "60", status=1)
    monkeypatch.setattr(register, "CLAIM_LASTS", timedelta(0))
    assert "version 2 of" in (said := run("--steps", "60", "--seed", "1", "--overwrite")) and "the champion: " in said


def test_a_removal_that_was_stopped_is_finished_by_the_next(tmp_path):
    (place := open_root(tmp_path)).write("work/scan", b"pixels")
    with failing(shutil, "rmtree"), pytest.raises(KeyboardInterrupt):
        place.delete("work")
    place.delete("work")
    assert not list(tmp_path.iterdir())


def test_a_registry_that_is_away_does_not_stop_training(run, unbroken, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"http://user:hunter2@127.0.0.1:{free_port()}")
        said = run(status=1)
    assert "The run goes on" in said and "Finished work is kept" in said and "hunter2" not in said
    assert weights(run.folder) == unbroken and (run.folder / "metrics.json").exists()
    assert "Training" not in run()
    assert resolve_version(run.name).version == 1


def test_a_registry_that_refuses_the_user_stops_the_run_before_it_trains(run, monkeypatch):
    with serving(lambda *_: (401, b"You are not authenticated.")) as url:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
        assert "not authenticated" in (said := run(status=2)) and "Training" not in said
    assert not read_ledger(run.name).is_test, ledger_uri(run.name)


def test_a_registry_whose_making_was_stopped_is_made_again(tmp_path, monkeypatch):
    from mlflow.store.db import utils

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with failing(utils, "_upgrade_db"), pytest.raises(KeyboardInterrupt):
        list_versions()
    assert not (tmp_path / "scanloom/mlflow.db").exists()


def test_an_experiment_that_was_deleted_is_named(run):
    with client.connect() as mlflow:
        mlflow.delete_experiment(mlflow.create_experiment(run.name))
    assert "mlflow experiments restore" in run(status=2)


@pytest.fixture
def flaky_s3(monkeypatch):
    """A place whose server answers with these statuses in turn, and then well."""
    statuses = []
    with serving(lambda *_: (statuses.pop(0) if statuses else 200, b"")) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        monkeypatch.setattr(outages, "LONGEST_PAUSE_SECONDS", 0)
        yield open_root("s3://bucket/prefix"), statuses


def test_an_outage_of_s3_is_waited_out_and_is_no_bad_input(flaky_s3, monkeypatch):
    place, statuses = flaky_s3
    for status, error in (403, ServerError), (503, OutageError):
        statuses[:] = [status] * 2
        with pytest.raises(error) as raised:
            place.write("a", b"")
        assert not isinstance(raised.value, InputError), "data.skip_bad_cases would leave a case out for it"
    statuses[:] = [503] * 3
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "1")
    place.write("a", b"")
    assert not statuses


def test_a_fit_does_not_wait_for_s3_to_take_a_checkpoint(flaky_s3, monkeypatch, capsys):
    from scanloom.storage.store import Store

    place, statuses = flaky_s3
    statuses[:] = [503] * 10
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "1")
    CheckpointFiles(Store(place, place), "fit").save({})
    assert "goes on without this checkpoint" in capsys.readouterr().err and statuses
