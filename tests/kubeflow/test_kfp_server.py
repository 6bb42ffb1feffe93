"""The real kfp.Client, against a fake server."""

import json

import pytest
from fake_kfp import FakeKfp
from loopback import ROOT, free_port, serving

from scanloom.errors import InputError
from scanloom.kubeflow import server
from scanloom.kubeflow.cron import to_kfp_cron

RUN = "s3://scans/liver", "--name", "liver"


@pytest.fixture
def kfp(monkeypatch):
    with serving(fake := FakeKfp(token="t0ken", namespace="team")) as url:
        monkeypatch.setenv("KF_PIPELINES_ENDPOINT", url)
        monkeypatch.setenv("SCANLOOM_KFP_TOKEN", "t0ken")
        monkeypatch.setattr(server, "SECONDS_BETWEEN_POLLS", 0)
        monkeypatch.chdir(ROOT)
        yield fake


@pytest.fixture
def call(kfp, cli):
    return lambda *args, status=0: json.loads(
        cli("kubeflow", *args, "--namespace", "team", "--json", status=status).out
    )


def test_looking_creates_nothing(kfp, call):
    assert call("status") == call("schedule", "--list") == []
    assert not kfp.tables["experiments"]


def test_two_experiments_of_our_name_are_not_taken_for_none(kfp, cli):
    kfp.tables["experiments"] += [{"display_name": "scanloom", "namespace": "team", "experiment_id": n} for n in "01"]
    assert "Multiple experiments" in cli("kubeflow", "status", "--namespace", "team", status=2).err


def test_submit_uploads_each_version_once_and_status_follows_pages(kfp, call, tmp_path):
    call("submit", *RUN, "--minutes", "30", "--gpu-pool", "gke", "--gpu-count", "2")
    (run,) = kfp.tables["runs"]
    assert run["service_account"] == "scanloom"
    assert run["runtime_config"]["parameters"].items() >= {"gpu_count": "2", "other_settings": "minutes=30.0"}.items()
    changed = tmp_path / "train.yaml"
    changed.write_text((ROOT / "pipelines/train.yaml").read_text().replace("0.1.0-cpu", "0.1.1-cpu"))
    for options in (), ("--pipeline", changed), ("--pipeline", changed), ():
        call("submit", *RUN, *options)
    assert [run["pipeline_version_reference"]["pipeline_version_id"] for run in kfp.tables["runs"]] == list("11221")
    assert len(kfp.tables["pipelines"]) == len(kfp.tables["experiments"]) == 1
    assert [run["id"] for run in call("status")] == list("01234")
    assert all("auto, on or off" in version["description"] for version in kfp.tables["pipeline_versions"])


@pytest.mark.parametrize(("state", "status"), [("SUCCEEDED", 0), ("FAILED", 1), ("CANCELED", 1)])
def test_waiting_ends_with_the_run(kfp, call, state, status):
    kfp.states += ["PENDING", "RUNNING", "CANCELING", state]
    assert call("submit", *RUN, "--wait", status=status)[0]["state"] == state
    assert call("status", "0", status=status)[0]["state"] == state


@pytest.mark.parametrize("setting", ["data.new_patients=true", "data.relabelled=*"])
def test_a_schedule_cannot_confirm_every_later_change(kfp, cli, setting):
    said = cli("kubeflow", "schedule", *RUN, "--cron", "0 2 * * *", "--set", setting, status=2).err
    assert "a schedule cannot have them" in said and not any(kfp.tables.values())


def test_a_schedule_replaces_the_models_earlier_one_and_can_be_stopped(kfp, call):
    assert call("schedule", "--list") == []
    for name in "a", "b", "liver":
        call("schedule", RUN[0], "--name", name, "--cron", "0 2 * * *")
    listed = call("schedule", *RUN, "--cron", "30 1 * * 7")
    assert [(each["cron"], each["state"]) for each in listed[2:]] == [
        ("0 2 * * *", "DISABLED"),
        ("30 1 * * 0", "ENABLED"),
    ]
    made = kfp.tables["recurringRuns"][-1]
    assert (made["trigger"]["cron_schedule"]["cron"], made["no_catchup"], int(made["max_concurrency"])) == (
        "0 30 1 * * 0",
        True,
        1,
    )
    assert [each["name"] for each in call("schedule", "--stop", "liver") if each["state"] == "ENABLED"] == ["a", "b"]


def test_mistakes_are_named(kfp, cli, tmp_path):
    def refusal(*args):
        return cli("kubeflow", *args, status=2).err

    (tmp_path / "token").write_text("stale\n")
    assert "401" in refusal("status", "--token-file", tmp_path / "token")
    assert "--namespace" in refusal("submit", *RUN)
    assert "not found" in refusal("status", "99")
    assert "cannot be reached" in refusal("status", "--host", f"http://127.0.0.1:{free_port()}")
    assert "Did you mean 'folds'" in refusal("submit", *RUN, "--set", "fold=5")
    assert "s3://" in refusal("submit", "/local/data", "--name", "liver")
    assert "no pod can see" in refusal("submit", *RUN, "--set", "network.weights=a.safetensors")
    for text, message in ("data.exclude: [Doe]", "all users of KFP"), ("data.structures: ['Lung, left']", "a comma"):
        (tmp_path / "config.yaml").write_text(text)
        assert message in refusal("submit", *RUN, "--config", tmp_path / "config.yaml")
    assert "No running schedule" in refusal("schedule", "--stop", "x", "--namespace", "team")
    assert not kfp.tables["runs"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("0 2 * * *", "0 0 2 * * *"),
        ("*/15 8-18 1,15 JAN mon-wed", "0 */15 8-18 1,15 jan 1,2,3"),
        ("0 0 * * 5-7", "0 0 0 * * 0,5,6"),
        ("@weekly", "0 0 0 * * 0"),
    ],
)
def test_cron(line, expected):
    assert to_kfp_cron(line) == expected


@pytest.mark.parametrize("line", ["0 0 2 * * *", "0 24 * * *", "0 2 0 * *", "0 2 * * fri-mon", "*/0 * * * *", "daily"])
def test_bad_cron(line):
    with pytest.raises(InputError, match="--cron"):
        to_kfp_cron(line)
