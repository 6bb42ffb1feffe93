"""Whole runs on a real Kubeflow Pipelines."""

import io
import json
import os

import numpy as np
import pytest
import torch
from samples import write_2d_image, write_nifti

import scanloom
from scanloom.data.phantoms import make_phantom
from scanloom.kubeflow.notes import OUTCOME, Notes
from scanloom.kubeflow.pages import Outcome
from scanloom.kubeflow.pools import place_on_pool
from scanloom.kubeflow.sizes import DISK, GPU
from scanloom.kubeflow.workflow import STEP_LABEL
from scanloom.registry.versions import list_versions, show_version
from scanloom.storage.root import open_root

pytestmark = pytest.mark.cluster

ALWAYS = ["audit", "check", "evaluate", "preprocess", "register", "results", "train", "watch"]
QUICK = "steps=60"


def phantoms(folder, numbers):
    for number in numbers:
        scan, label = make_phantom((24, 24, 16), np.random.default_rng(number))
        write_nifti(folder / f"images/zorblax{number}.nii.gz", scan)
        write_nifti(folder / f"labels/zorblax{number}.nii.gz", label)
    return folder


@pytest.fixture
def data(kubeflow, tmp_path):
    return kubeflow.upload(phantoms(tmp_path / "data", range(12)))


def outcome(kubeflow, run):
    return Notes(kubeflow.folder(run)).read(OUTCOME, Outcome)


def main_container(pod):
    return next(each for each in pod["spec"]["containers"] if each["name"] == "main")


def test_the_doctor_finds_no_fault(kubeflow, cli):
    addresses = ["--mlflow-uri", kubeflow.settings["MLFLOW_TRACKING_URI"]]
    addresses += ["--s3-endpoint", kubeflow.settings.get("AWS_ENDPOINT_URL", "")]
    results = json.loads(cli("kubeflow", "doctor", *kubeflow.options, *addresses).out)
    assert {"Config map", "Store", "MLflow"} <= {each["check"] for each in results if each["verdict"] == "ok"}


def test_a_run_from_the_form_registers_a_model_that_predicts(kubeflow, data, tmp_path):
    run = kubeflow.wait(kubeflow.start("train", data_uri=data, minutes="0.3", gpu_pool="cpu"))
    assert kubeflow.steps(run) == ALWAYS
    shown = outcome(kubeflow, run)
    assert shown.scores["dice"] > 0.5 and "zorblax" not in shown.summary
    for pod in kubeflow.pods(run):
        container = main_container(pod)
        assert not [each for each in container["env"] if each["name"].startswith(("AWS_ACCESS", "AWS_ENDPOINT"))]
        if pod["metadata"]["labels"][STEP_LABEL] not in ("check", "watch", "results"):
            assert DISK in container["resources"]["requests"]
    mask = scanloom.load_model(f"models:/{kubeflow.name}@champion").predict(tmp_path / "data/images/zorblax0.nii.gz")
    assert mask.array.any()

    masks = kubeflow.data / "masks"
    kubeflow.wait(kubeflow.start("predict", scans_uri=f"{data}/images", masks_uri=masks.uri, gpu_pool="cpu"))
    assert sum(entry.name.endswith(".nii.gz") for entry in masks.entries()) == 12


def test_a_mistyped_uri_fails_in_the_first_pod(kubeflow, data, webhook):
    run = kubeflow.wait(kubeflow.start("train", data_uri=f"{data}-typo"), "FAILED")
    assert kubeflow.steps(run) == ["check"]
    assert kubeflow.causes(run) == f"{data}-typo holds nothing. Correct the URI."
    assert webhook in (None, ["failed"])


def test_a_bad_mask_is_named_by_its_pseudonym(kubeflow, data, webhook):
    kubeflow.data.write("data/labels/zorblax3.nii.gz", b"not a mask")
    run = kubeflow.wait(kubeflow.start("train", data_uri=data), "FAILED")
    assert kubeflow.steps(run) == ["audit", "check", "results", "watch"]
    assert "the mask of case-" in kubeflow.causes(run) and "zorblax" not in kubeflow.causes(run)
    assert webhook in (None, ["failed"])


def test_retry_carries_on_after_a_failure_and_shows_the_results(kubeflow, data, tmp_path):
    """The scan is taken away between the listing and the audit, and then put back."""
    run = kubeflow.start("train", data_uri=data, other_settings=QUICK, gpu_pool="cpu")
    notes, scan = Notes(kubeflow.folder(run)), "data/images/zorblax9.nii.gz"
    kubeflow.eventually(lambda: notes.read("Listed", str), "the listing")
    kubeflow.data.delete(scan)
    kubeflow.wait(run, "FAILED")
    kubeflow.data.write(scan, (tmp_path / scan).read_bytes())
    kubeflow.server.client._run_api.run_service_retry_run(run)
    kubeflow.eventually(lambda: outcome(kubeflow, run), "the retry's end")
    kubeflow.wait(run)
    (last,) = (pod for pod in kubeflow.pods(run) if pod["metadata"]["labels"][STEP_LABEL] == "results")
    assert last["status"]["phase"] == "Succeeded" and not kubeflow.causes(run)


def test_the_full_preset_runs_all_of_the_papers_methods_on_two_folds(kubeflow, data, cli):
    options = "--preset", "full", "--minutes", "0.5", "--set", "folds=2", "--gpu-pool", "cpu", "--wait"
    submitted = cli(
        "kubeflow",
        "submit",
        data,
        "--name",
        kubeflow.name,
        "--pipeline",
        kubeflow.pipeline,
        *options,
        *kubeflow.options,
    )
    (run,) = json.loads(submitted.out)
    assert kubeflow.steps(run["id"]) == sorted([*ALWAYS, "super_resolve", "search", "train"])
    version = show_version(f"{kubeflow.name}/1")
    assert version.genotype and version.settings["training.optimizer"] == "acqnh"
    spec = scanloom.load_model(f"models:/{kubeflow.name}/1").spec
    assert (spec.super_resolution.method, spec.morphology.operations, spec.folds) == (
        "srgan",
        ("erosion", "closing"),
        2,
    )


def schedule(kubeflow, cli, data, *options):
    command = "schedule", data, "--name", kubeflow.name, "--pipeline", kubeflow.pipeline, "--cron", "*/2 * * * *"
    listed = json.loads(cli("kubeflow", *command, *options, *kubeflow.options).out)
    (made,) = (each["id"] for each in listed if each["name"] == kubeflow.name)
    return lambda number: kubeflow.eventually(lambda: kubeflow.scheduled_runs(made)[number:], "a scheduled run")[0]


def test_a_schedule_skips_unchanged_data_and_the_gate_judges_a_retrained_model(kubeflow, data, cli, tmp_path, webhook):
    run_number = schedule(kubeflow, cli, data, "--steps", "60", "--set", "data.test_share=0.5", "--gpu-pool", "cpu")
    assert kubeflow.steps(kubeflow.wait(run_number(0))) == ALWAYS
    assert kubeflow.steps(kubeflow.wait(run_number(1))) == ["check"]
    kubeflow.upload(phantoms(tmp_path / "later", range(12, 22)))
    for number in range(2, 5):  # the next run may have listed the scans before all had arrived
        shown = outcome(kubeflow, kubeflow.wait(run_number(number)))
        if shown and "11 test patients" in shown.summary:
            break
    *_, latest = (version for version in list_versions() if version.name == kubeflow.name)
    assert latest.version > 1 and any("11 test patients" in reason for reason in latest.gate.reasons)
    assert latest.aliases == ["champion" if latest.gate.promote else "challenger"]
    assert webhook is None or (webhook[0], webhook[-1]) == (
        "promoted",
        "promoted" if latest.gate.promote else "held_back",
    )


def test_a_pod_stuck_in_pending_ends_its_run_and_frees_the_schedule(kubeflow, data, cli, webhook):
    if float(kubeflow.settings.get("SCANLOOM_PENDING_MINUTES", "inf")) > 10:
        pytest.skip("it would take too long: set SCANLOOM_PENDING_MINUTES to 10 or less in the config map")
    run_number = schedule(kubeflow, cli, data, "--gpu-pool", "gke:no-such-pool")
    run = kubeflow.wait(run_number(0), "FAILED")
    assert "The step plan could not start" in kubeflow.causes(run) and "no-such-pool" in kubeflow.causes(run)
    assert run_number(1) != run
    kubeflow.eventually(lambda: all(pod["status"]["phase"] != "Running" for pod in kubeflow.pods(run)), "its last pod")
    assert webhook in (None, ["failed"])


def test_a_deleted_training_pod_is_retried_and_goes_on_from_its_checkpoint(kubeflow, data):
    def trained_seconds():
        assert kubeflow.server.status(run).state != "FAILED"
        files = open_root(f"{kubeflow.folder(run)}/work/checkpoints")
        states = [torch.load(io.BytesIO(files.read(entry.name))) for entry in files.entries()]
        return {state["history"]["seconds"] for state in states}

    run = kubeflow.start("train", data_uri=data, minutes="1.5", gpu_pool="cpu")
    kubeflow.eventually(lambda: len(trained_seconds()) == 2, "two checkpoints")
    (name,) = (
        pod["metadata"]["name"] for pod in kubeflow.pods(run) if pod["metadata"]["labels"][STEP_LABEL] == "train"
    )
    kubeflow.kubernetes.delete_namespaced_pod(name, kubeflow.namespace, _preload_content=False)
    kubeflow.eventually(lambda: name not in (pod["metadata"]["name"] for pod in kubeflow.pods(run)), "the pod's end")
    before = trained_seconds()
    after = kubeflow.eventually(lambda: trained_seconds() - before, "the retry's checkpoint")
    assert max(before) < min(after) and max(before) < 90, "a fresh start would have saved after 20 seconds"
    kubeflow.wait(run)


def test_a_study(kubeflow, data):
    form = {"vary": "training.optimizer=acqnh,adamw", "folds": "2", "other_settings": "steps=20", "gpu_pool": "cpu"}
    run = kubeflow.wait(kubeflow.start("compare", data_uri=data, **form))
    assert kubeflow.steps(run).count("fit_setting") == 4
    assert b"Paired comparisons" in open_root(kubeflow.folder(run)).read(outcome(kubeflow, run).report_file)


def test_a_classifier(kubeflow, tmp_path):
    random = np.random.default_rng(0)
    for number in range(24):
        image = random.integers(0, 60, (64, 64), np.uint8)
        image[20:44, 20:44] += np.uint8(150 * (number % 2))
        write_2d_image(tmp_path / f"data/{'spot' if number % 2 else 'clear'}/zorblax{number}.png", image)
    settings = f"{QUICK} data.task=classes network.encoder=test_resnet network.pretrained=false plan.resize=64,64"
    form = {"data_uri": kubeflow.upload(tmp_path / "data"), "other_settings": settings, "gpu_pool": "cpu"}
    shown = outcome(kubeflow, kubeflow.wait(kubeflow.start("train", **form)))
    assert shown.scores["accuracy"] == 1 and "Truly spot: " in shown.summary


def test_exactly_the_steps_that_run_networks_go_to_the_gpu_pool(kubeflow, data):
    if not (name := os.environ.get("SCANLOOM_TEST_GPU_POOL")):
        pytest.skip("SCANLOOM_TEST_GPU_POOL names no pool with two GPUs a node")
    form = {
        "preset": "full",
        "other_settings": "steps=12 super_resolution.blocks=1",
        "gpu_pool": name,
        "gpu_count": "2",
    }
    run, pool = kubeflow.wait(kubeflow.start("train", data_uri=data, **form)), place_on_pool(name, "2")
    expected = {"super_resolve": "1", "plan": "1", "search": "1", "train": "2", "evaluate": "1"}
    assert kubeflow.steps(run) == sorted({*ALWAYS, *expected})
    for pod in kubeflow.pods(run):
        gpus = expected.get(pod["metadata"]["labels"][STEP_LABEL])
        assert main_container(pod)["resources"]["limits"].get(GPU) == gpus
        assert pod["spec"].get("nodeSelector", {}) == (pool.selector if gpus else {})
        assert all(each in pod["spec"].get("tolerations", []) for each in pool.tolerations) == bool(gpus)
