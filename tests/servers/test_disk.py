"""On a store in S3, local disk is bounded, and a retried pod goes on from what it has uploaded."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from samples import write_2d_dataset
from single_steps import step_function

from scanloom.config.loading import load_config
from scanloom.data.settings import DataSettings
from scanloom.inference.batch import predict_cases
from scanloom.inference.model import Model
from scanloom.pipeline import checkpoints, working_set
from scanloom.pipeline.run_folder import start_in_store
from scanloom.pipeline.steps.train import weights_file
from scanloom.storage import s3
from scanloom.storage.case_files import CaseFiles
from scanloom.storage.copies import shared_folder, shared_local_copies
from scanloom.storage.root import home
from scanloom.storage.store import Store
from scanloom.training import loop

pytestmark = pytest.mark.servers

assemble = step_function("assemble")
convert = step_function("convert")
evaluate = step_function("evaluate")
fingerprint = step_function("fingerprint")
plan = step_function("plan")
preprocess = step_function("preprocess")
search = step_function("search")
split = step_function("split")
super_resolve = step_function("super_resolve")
train = step_function("train")

SETTINGS = {"steps": 16, "search.enabled": False, "plan.members": 1, "plan.batch": 2}
FETCHER = """
from scanloom.storage import s3
from scanloom.storage.root import home
save = s3._save
s3._save = lambda *args: (print("downloaded"), save(*args))
home().fetch_files(map(str, range(20)))
assert len(list(home().fetch("folder").iterdir())) == 5
"""


@pytest.fixture
def pod(monkeypatch):
    """Runs a block on an empty disk. Notes the peak bytes of cases there, and the files that are uploaded."""

    @contextmanager
    def new_pod(stop_after=None):
        seen = SimpleNamespace(peak=0, uploaded=[])
        save, send = s3._save, s3.S3Root.send

        def note_disk():
            total = 0
            for parent, _, names in os.walk(shared_folder()):
                for name in names:
                    with suppress(FileNotFoundError):
                        total += Path(parent, name).stat().st_size if name.endswith((".npy", ".npz")) else 0
            seen.peak = max(seen.peak, total)

        def noting_send(self, *names):
            note_disk()
            if cases := [name for name in names if name.endswith((".npy", ".npz"))]:
                if len(seen.uploaded) == stop_after:
                    raise KeyboardInterrupt
                seen.uploaded.append(cases)
            send(self, *names)

        with monkeypatch.context() as patch, shared_local_copies():
            patch.setattr(s3, "_save", lambda *args: (note_disk(), save(*args)))
            patch.setattr(s3.S3Root, "send", noting_send)
            yield seen
            note_disk()

    return new_pod


@pytest.fixture
def start(bucket, tmp_path):
    def start_run(count, **settings):
        name = f"{tmp_path.name}-{count}"
        data = bucket.upload(write_2d_dataset(tmp_path / name, [f"c{number}" for number in range(count)]), name)
        return start_in_store(data, load_config(overrides={"name": name, **SETTINGS, **settings}), "1")

    return start_run


def prepare(run):
    cases = split(run, convert(run, fingerprint(run)))
    resolved = super_resolve(run, cases)
    prepared = preprocess(run, cases, resolved, plan(run, cases, resolved))
    return cases, resolved, prepared, search(run, cases, prepared)


def test_steps_that_go_case_by_case_need_no_more_disk_for_more_cases(start, pod):
    peaks = []
    for count in 5, 15:
        run = start(count, **{"super_resolution.method": "bicubic", "steps": 2})
        with pod() as before:
            cases, resolved, prepared, searched = prepare(run)
        with pod():
            trained = train(run, cases, prepared, searched, fold=0)
        with pod() as after:
            evaluated = evaluate(run, cases, assemble(run, cases, resolved, prepared, searched, [trained]))
            for case in cases.test:  # as the gate and the report do
                truth = cases.task.read_truth(cases.test_cases(run), case)
                assert evaluated.read_prediction(run, case)["values"].shape == truth.values.shape
        assert max(before.peak, after.peak) < 2 * prepared.stored_bytes / len(cases.fitting)
        peaks.append((before.peak, after.peak))
    assert all(many < 1.5 * few for few, many in zip(*peaks, strict=True))


def test_a_retried_pod_does_only_the_cases_that_are_left(start, pod, bucket, monkeypatch):
    def interrupted(step, total, *inputs):
        with pytest.raises(KeyboardInterrupt), pod(stop_after=1):
            step(run, *inputs)
        with pod() as retry:
            result = step(run, *inputs)
        assert len(retry.uploaded) == total - 1 > 0
        return result

    run = start(8, **{"super_resolution.method": "bicubic", "steps": 2, "data.test_share": 0.3})
    cases = split(run, convert(run, fingerprint(run)))
    resolved = interrupted(super_resolve, len(cases.fitting), cases)
    planned = plan(run, cases, resolved)
    prepared = interrupted(preprocess, len(cases.fitting), cases, resolved, planned)

    image = f"work/{prepared.key}/{cases.fitting[0].index}-image.npy"
    whole = run.store.work.read(image)
    run.store.work.write(image, b"damaged")
    assert preprocess(run, cases, resolved, planned) == prepared and run.store.work.read(image) == whole

    searched = search(run, cases, prepared)
    assembled = assemble(run, cases, resolved, prepared, searched, [train(run, cases, prepared, searched, fold=0)])
    evaluated = interrupted(evaluate, len(cases.test), cases, assembled)
    run.store.work.delete(f"work/{evaluated.key}")
    assert evaluate(run, cases, assembled).scores == evaluated.scores

    model, predict, predicted = Model.load(assembled.model_folder(run), device="cpu"), Model.predict_images, []

    def predict_until_stopped(*args, **options):
        predicted.append(True)
        if len(predicted) == 5:
            raise KeyboardInterrupt
        return predict(*args, **options)

    monkeypatch.setattr(Model, "predict_images", predict_until_stopped)
    arguments = model, f"{run.data}/images", f"{bucket.uri}/masks", DataSettings()
    with pytest.raises(KeyboardInterrupt):
        predict_cases(*arguments)
    for name in "c0.png", "volumes.csv":  # a killed pod writes no table
        bucket.s3.delete_object(Bucket=bucket.name, Key=f"masks/{name}")
    left, earlier = 8 - len(bucket.names("masks/c")), len(predicted)
    assert predict_cases(*arguments).written == 8 and len(predicted) - earlier == left < 8
    assert len(bucket.read("masks/volumes.csv").splitlines()) == 1 + 8 * 2 and not bucket.names("store/predictions")


def test_files_of_another_generator_are_not_resumed_from(bucket):
    store = Store(home(), home())
    CaseFiles(store, "step", made_with="one")
    home().write("work/step/0.npy", b"")
    assert CaseFiles(store, "step", made_with="one").are_uploaded("0.npy")
    for _ in range(2):
        assert not CaseFiles(store, "step", made_with="another").are_uploaded("0.npy")


def test_training_keeps_to_the_disk_limit_and_repeats_when_resumed(start, pod, monkeypatch):
    run = start(14, steps=60)
    cases, _, prepared, searched = prepare(run)

    def weights():
        key = train(run, cases, prepared, searched, fold=0).key
        stored = run.store.read(key, weights_file(0))
        for folder in key, checkpoints.FOLDER:
            run.store.work.delete(f"work/{folder}")
        return stored

    limit, map_case, mapped = 0.6 * prepared.stored_bytes, working_set.WorkingSet._map, set()
    monkeypatch.setenv("SCANLOOM_DISK_GB", str(limit / 1e9))
    monkeypatch.setattr(working_set.WorkingSet, "_map", lambda self, index: mapped.add(index) or map_case(self, index))
    with pod() as seen:
        unbroken = weights()
    assert limit / 2 < seen.peak <= limit and mapped >= {case.index for case in cases.training()}

    save = checkpoints.CheckpointFiles.save

    def save_and_stop(self, state):
        if state["history"]["steps"] == 23:
            save(self, state)
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), pod():
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(checkpoints.CheckpointFiles, "save", save_and_stop)
        weights()
    with pod():
        assert weights() == unbroken


def test_processes_that_share_copies_download_each_file_once(bucket):
    for name in [*map(str, range(20)), *(f"folder/{number}" for number in range(5))]:
        home().write(name, b"content")
    with shared_local_copies():
        folder = shared_folder()
        ranks = [subprocess.Popen([sys.executable, "-c", FETCHER], stdout=subprocess.PIPE, text=True) for _ in "ab"]
        assert sum(rank.communicate()[0].count("downloaded") for rank in ranks) == 25
    assert [rank.returncode for rank in ranks] == [0, 0] and not folder.exists()
