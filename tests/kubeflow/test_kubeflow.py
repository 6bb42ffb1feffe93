"""The pipelines' tasks: in this process, and under kfp.local."""

import json
import os
import subprocess
import sys

import pytest
from dags import all_text, list_scans, run_dag, start_run, up_to_training
from samples import write_2d_dataset

from scanloom.config.loading import load_config
from scanloom.data.splitting.ledger import update_ledger
from scanloom.errors import InputError
from scanloom.kubeflow import first_task, last_task, sizes, tasks
from scanloom.kubeflow.failures import TaskFailed
from scanloom.kubeflow.form import Form, StudyForm, as_other_settings
from scanloom.kubeflow.pools import GPU_TAINT, Placement, choose_pool, place_on_pool
from scanloom.kubeflow.sizes import GIB, Size
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps import plan
from scanloom.studies.design import Study
from scanloom.training.step_cost import StepCost


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("SCANLOOM_STORE", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def data(tmp_path):
    return write_2d_dataset(tmp_path / "data", [f"secret{number}" for number in range(10)])


def check(data, form, **fields):
    request = first_task.Request(str(data), kfp_run="7", **fields)
    return first_task.check(form, request, even_if_unchanged=False, listing=os.devnull)


def test_pools(monkeypatch):
    assert place_on_pool("cpu", "1") == choose_pool("auto", "1") == Placement("0", {}, [])
    assert place_on_pool("gke:a100s", "4") == Placement("4", {"cloud.google.com/gke-nodepool": "a100s"}, [GPU_TAINT])
    assert place_on_pool('{"selector": {"rack": "7"}}', "1") == Placement("1", {"rack": "7"}, [])
    for pool, count in ("gcp", "1"), ("eks", "0"), ("eks", "two"), ('{"selectors": {}}', "1"), ('{"selector": 1}', "1"):
        with pytest.raises(InputError, match="cannot be"):
            place_on_pool(pool, count)
    monkeypatch.setenv("SCANLOOM_GPU_POOL", "eks")
    assert choose_pool("auto", "2") == choose_pool("", "2") == Placement("2", {}, [GPU_TAINT])


def test_the_first_task_says_what_runs_where_and_a_bad_form_stops_at_once(store, data, webhook):
    outputs = check(data, Form("m", folds="2"), gpu_pool="eks", gpu_count="4")
    assert [outputs[name] for name in ("Output", "has_gpu", "super_resolves", "has_shards")] == ["yes"] * 2 + ["no"] * 2
    assert (outputs["gpu_or_disk"], outputs["tolerations"], outputs["folds"]) == (sizes.GPU, [GPU_TAINT], ["0", "1"])
    assert Run.open(outputs["run_folder"]).config.device == "cuda"
    outputs = check(data, Form("m", preset="full", search="off"))
    assert (outputs["super_resolves"], outputs["has_gpu"], outputs["gpu_or_disk"]) == ("yes", "no", sizes.DISK)
    assert not webhook
    with pytest.raises(TaskFailed, match=r"training\.optimizer cannot be 'lion'"):
        check(data, Form("m", optimizer="lion"))
    assert [message["event"] for message in webhook] == ["failed"]


def test_in_a_pod_the_first_task_names_what_no_other_pod_could_see(store, data, monkeypatch):
    monkeypatch.setenv("SCANLOOM_WORKFLOW", "a-run")
    with pytest.raises(TaskFailed, match=r"Give\sit\sas\ss3://"):
        check(data, Form("m"))
    with pytest.raises(TaskFailed, match=r"Leave\sit\sat\sauto"):
        check("s3://scans/data", Form("m"), run_folder="/tmp/run")
    with pytest.raises(TaskFailed, match=r"config map 'scanloom' is missing from this namespace, or lacks\sMLFLOW"):
        check("s3://scans/data", Form("m"))


def test_the_defaults_of_release_0_1_keep_their_meaning():
    blank = dict.fromkeys(("preset", "optimizer", "search", "super_resolution", "other_settings"), "")
    for number in "0", "0.0", "", " Auto ":
        assert Form("m", minutes=number, folds=number, **blank).config() == Form("m").config()
    assert Form("m").config() == load_config(overrides={"name": "m"})
    assert Form(" m ", minutes="2.5", folds="3").config() == load_config(
        overrides={"name": "m", "minutes": 2.5, "folds": 3}
    )


def test_the_plan_is_sized_for_the_time_that_each_folds_pod_has(store, data, monkeypatch):
    make_plan, steps = plan.make_plan, []

    def note_steps(*arguments, **options):
        chosen, affordable = make_plan(*arguments, **options)
        steps.append(affordable)
        return chosen, affordable

    monkeypatch.setattr(plan, "make_plan", note_steps)
    monkeypatch.setattr(plan, "measure_step", lambda *_: StepCost(seconds=1))
    for folds in "1", "3":
        outputs = up_to_training(start_run(data, Form("planned", minutes="10", folds=folds), kfp_run=folds))
        assert outputs["Output"] == "no", "the search's pod is skipped"
    assert steps == [600, 600]


def test_a_gpu_run_is_never_planned_or_trained_without_its_gpu(store, data, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    folder = start_run(data, Form("no-driver"), gpu_pool="gke", gpu_count="2")
    with pytest.raises(TaskFailed, match="'cuda' is not available"):
        up_to_training(folder)
    monkeypatch.setenv("SCANLOOM_WORKFLOW", "a-run")
    with pytest.raises(TaskFailed, match=r"(?s)asked for 2 of the pool's GPUs, and can use 0.*plugin"):
        tasks.train(folder, 0)


def test_every_pod_of_a_gpu_study_knows_its_device(store, data):
    form = StudyForm(Form("m"), vary="training.order=2,3")
    request = first_task.Request(str(data), gpu_pool="eks", kfp_run="7")
    outputs = first_task.check_study(form, request, listing=os.devnull)
    assert len(outputs["folds"]) == 5
    assert (outputs["gpu_or_disk"], outputs["node_selector"], outputs["tolerations"]) == (sizes.GPU, {}, [GPU_TAINT])
    assert Study.of(Run.open(outputs["run_folder"])).shared.device == "cuda"


def test_pods_grow_with_the_data_and_their_disk_stops_at_the_limit(monkeypatch):
    def asked(size, gpus="0"):
        outputs = size.outputs(Placement(gpus))
        return [outputs[name] for name in ("memory_request", "memory_limit", "disk", "amount", "training_amount")]

    assert asked(Size(0)) == ["4Gi", "8Gi", "4Gi", "4Gi", "4Gi"]
    assert asked(Size(GIB, network=5 * GIB, kept=3 * GIB)) == ["15Gi", "30Gi", "10Gi", "10Gi", "10Gi"]
    assert asked(Size(GIB, network=5 * GIB), gpus="4") == ["22Gi", "44Gi", "7Gi", "1", "4"], (
        "only training takes several"
    )
    monkeypatch.setenv("SCANLOOM_DISK_GB", "1")
    monkeypatch.setenv("SCANLOOM_MEMORY_GB", "20")
    assert asked(Size(GIB, kept=300 * GIB)) == ["20Gi", "40Gi", "8Gi", "8Gi", "8Gi"]


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core needs no cap")
def test_a_task_takes_up_its_variables_and_caps_its_threads(tmp_path):
    (tmp_path / "show.py").write_text("import json, os; print(json.dumps(dict(os.environ)))")
    given = {"SCANLOOM_POD_AWS_ACCESS_KEY_ID": "ours\n", "SCANLOOM_POD_AWS_CA_BUNDLE": "-----BEGIN CERTIFICATE-----"}
    given |= {"AWS_ACCESS_KEY_ID": "the launcher's", "SCANLOOM_CPU_LIMIT": "1", "TMPDIR": str(tmp_path)}
    inherited = {key: value for key, value in os.environ.items() if "THREADS" not in key}
    command = [sys.executable, "-m", "scanloom.kubeflow.environment", "show"]
    seen = json.loads(
        subprocess.run(command, cwd=tmp_path, env=inherited | given, capture_output=True, check=True).stdout
    )
    assert (seen["AWS_ACCESS_KEY_ID"], seen["OMP_NUM_THREADS"], seen["OPENBLAS_NUM_THREADS"]) == ("ours", "1", "1")
    assert (tmp_path / seen["AWS_CA_BUNDLE"]).read_text() == "-----BEGIN CERTIFICATE-----"


def test_any_configuration_passes_through_the_form():
    settings = {"data.patient_pattern": r"it's (\d+) #", "morphology.operations": "[]", "plan.spacing": "0.5,2"}
    config = load_config(overrides={"name": "m", "preset": "full", "search.trial": "yes", "steps": 9} | settings)
    assert Form("m", other_settings=as_other_settings(config)).config() == config
    config = load_config(overrides={"name": "m", "preset": "oct-paper", "super_resolution.perceptual": "auto"})
    assert Form("m", other_settings=as_other_settings(config)).config() == config
    assert Form("m", other_settings=r"data.patient_pattern=(\d+)").config().data.patient_pattern == r"(\d+)"


def test_a_run_on_unchanged_data_is_no_failure(store, data, tmp_path, webhook):
    signature = list_scans(start_run(data, Form("same"))).signature
    update_ledger("same", lambda ledger: setattr(ledger, "last_finished", signature))
    assert check(data, Form("same"))["Output"] == "no"
    assert last_task.show_run("same", "auto", "7", summary=tmp_path / "summary", report=os.devnull) == {}
    assert "so this one ends here" in (tmp_path / "summary").read_text() and not webhook


def test_a_step_that_was_killed_still_fails_the_run(store, data, webhook):
    start_run(data, Form("killed"), kfp_run="7")
    with pytest.raises(TaskFailed, match="ended without giving a cause"):
        last_task.show_run("killed", "auto", "7", summary=os.devnull, report=os.devnull)
    assert [(message["event"], message["kfp_run"]) for message in webhook] == [("failed", "7")]


@pytest.mark.slow
def test_the_dag_gives_the_scores_of_a_local_run(store, data, tmp_path, cli, webhook):
    settings = ["steps=80", "folds=2", "super_resolution.method=srgan", "morphology.operations=closing"]
    done = run_dag(tmp_path / "kfp", "train", data_uri=str(data), model_name="dag", other_settings=" ".join(settings))
    assert done.returncode == 0, done.stdout[-5000:]
    assert [message["event"] for message in webhook] == ["promoted"]
    cli("run", data, "--out", tmp_path / "local", "--name", "local", *(f"--set={each}" for each in settings))

    (run,) = (store / "runs/dag").iterdir()
    scores = json.loads((run / "metrics.json").read_text())
    assert scores["summary"]["dice"] > 0.1
    assert scores == json.loads((tmp_path / "local/metrics.json").read_text())
    version = json.loads(cli("models", "show", "dag", "--json").out)
    assert (version["dice"], version["kfp_run"]) == (scores["summary"]["dice"], run.name)
    kept = all_text(tmp_path / "kfp")
    assert "Scores on the test patients" in kept and "audit found no error" in kept
    assert f"Dice: **{version['dice']:.3f}**" in kept
    assert "secret" not in kept + done.stdout


@pytest.mark.slow
def test_a_study_fans_out_and_gives_the_scores_of_a_local_one(store, data, tmp_path, cli, webhook):
    vary, form = "training.optimizer=acqnh,adamw", {"folds": "2", "other_settings": "steps=30"}
    done = run_dag(tmp_path / "kfp", "compare", data_uri=str(data), model_name="fanned", vary=vary, **form)
    assert done.returncode == 0, done.stdout[-5000:]
    assert "4 training runs are compared" in done.stdout and not webhook
    options = "--name", "unfanned", "--vary", vary, "--folds", 2, "--steps", 30, "--json"
    local = cli("compare", data, "--out", tmp_path / "local", *options)

    (folder,) = (store / "runs/fanned").iterdir()
    assert json.loads((folder / "results.json").read_text())["comparisons"] == json.loads(local.out)["comparisons"]
    kept = all_text(tmp_path / "kfp")
    assert "Paired comparisons" in kept and "secret" not in kept + done.stdout


@pytest.mark.slow
def test_a_failure_calls_the_webhook_and_shows_its_cause_with_pseudonyms(store, data, tmp_path, webhook):
    (data / "labels/secret1.png").write_bytes(b"")
    done = run_dag(tmp_path / "kfp", "train", data_uri=str(data), model_name="bad", run_folder=str(tmp_path / "run"))
    assert done.returncode != 0
    shown = " ".join(done.stdout.split())
    for part in "cannot go on. the mask of case-", "Export it again", "problems.txt":
        assert shown.count(part) == 2, "in the step's log, and in that of the results"
    assert "secret" not in shown + all_text(tmp_path / "kfp")
    assert "secret1.png: it cannot be read" in (tmp_path / "run/.problems.txt").read_text()
    assert [(message["event"], message["model"]) for message in webhook] == [("failed", "bad")]


@pytest.mark.slow
def test_a_first_task_that_fails_calls_the_webhook_once(store, tmp_path, webhook):
    done = run_dag(tmp_path / "kfp", "train", data_uri=str(tmp_path / "mistyped"), model_name="bad")
    assert done.returncode != 0 and f"{tmp_path}/mistyped" in done.stdout
    assert [message["event"] for message in webhook] == ["failed"]
