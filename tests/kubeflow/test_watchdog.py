"""The watchdog's judgement, on pods as Kubernetes describes them. tests/cluster has it stop a real run."""

import pytest
import yaml
from kubernetes.client import ApiException
from loopback import ROOT

from scanloom.kubeflow import last_task, watchdog, workflow
from scanloom.kubeflow.failures import TaskFailed
from scanloom.kubeflow.watchdog import IDLE_SECONDS, Watch
from scanloom.kubeflow.workflow import STEP_LABEL, WAS_DISRUPTED

NO_NODE = {"conditions": [{"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available"}]}
NO_IMAGE = {"containerStatuses": [{"state": {"waiting": {"message": "Back-off pulling image"}}}]}


def pod(step, phase, number=0, **status):
    metadata = {"name": f"{step}-{number}", "labels": {STEP_LABEL: step}}
    return {"metadata": metadata, "spec": {"nodeSelector": {"pool": "a100z"}}, "status": {"phase": phase, **status}}


def looks(*timeline):
    """The verdict after each (seconds, pods), with a limit of a minute."""
    now = 0
    watch, verdicts = Watch(60, clock=lambda: now), []
    for now, pods in timeline:  # noqa: B007
        verdicts.append(watch.look(pods))
    return verdicts


@pytest.mark.parametrize(("status", "cause"), [(NO_NODE, "0/3 nodes are available"), (NO_IMAGE, "pulling image")])
def test_a_pod_that_cannot_start_stops_the_run_with_its_cause(status, cause):
    pods = [pod("audit", "Succeeded"), pod("plan", "Pending", **status)]
    *before, (is_over, said) = looks((0, pods), (59, pods), (60, pods))
    assert before == [(False, None)] * 2 and is_over
    assert all(part in said for part in ("The step plan could not start", cause, "pool=a100z", "gpu_pool"))


def test_a_fold_that_waits_for_another_is_not_stuck():
    queued = [pod("train", "Running"), pod("train", "Pending", 1)]
    next_up = [pod("train", "Succeeded"), pod("train", "Pending", 1)]
    assert looks((0, queued), (5000, queued), (5001, next_up), (5060, next_up)) == [(False, None)] * 4


def test_the_watch_ends_with_the_run_even_if_the_last_task_is_never_seen():
    assert looks((0, [pod("study_results", "Pending")]), (1, [pod("study_results", "Running")]))[1] == (True, None)
    ended = [pod("audit", "Failed")]
    assert looks((0, ended), (IDLE_SECONDS - 1, ended), (IDLE_SECONDS, ended))[1:] == [(False, None), (True, None)]


def test_a_killed_step_is_explained(monkeypatch):
    killed = pod("train", "Failed", containerStatuses=[{"state": {"terminated": {"reason": "OOMKilled"}}}])
    evicted = pod("preprocess", "Failed", message="The node was low on resource: ephemeral-storage.")
    monkeypatch.setenv("SCANLOOM_WORKFLOW", "a-run")
    monkeypatch.setattr(watchdog, "other_pods", lambda: [killed, evicted, pod("audit", "Succeeded")])
    memory, disk = watchdog.describe_failed_pods()
    assert "train ran out of memory. Raise SCANLOOM_MEMORY_GB" in memory and "low on resource" in disk


@pytest.mark.parametrize("may_stop", [True, False])
def test_the_webhook_is_called_once_and_before_the_run_is_stopped(may_stop, tmp_path, monkeypatch, webhook, capsys):
    """Once a run is stopped, Argo does not always let its last task start."""
    stops = []

    def terminate(**options):
        if not may_stop:
            raise ApiException(status=403)
        if not options:
            stops.append(len(webhook))

    monkeypatch.setenv("SCANLOOM_WORKFLOW", "a-run")
    monkeypatch.setenv("SCANLOOM_PENDING_MINUTES", "0.0001")
    monkeypatch.setattr(watchdog, "SECONDS_BETWEEN_LOOKS", 0.01)
    monkeypatch.setattr(watchdog, "other_pods", lambda: [pod("plan", "Pending", **NO_NODE)])
    monkeypatch.setattr(watchdog, "terminate", terminate)
    monkeypatch.setattr(watchdog, "retry_disrupted_pods", lambda: None)
    if not may_stop:
        watchdog.watch(str(tmp_path), "m", "7")
        assert "must be allowed to list pods" in capsys.readouterr().err and not webhook
        return
    with pytest.raises(TaskFailed, match="could not start"):
        watchdog.watch(str(tmp_path), "m", "7")
    with pytest.raises(TaskFailed, match="could not start"):
        last_task.show_run("m", str(tmp_path), "7", summary="", report="")
    assert stops == [1] and [message["event"] for message in webhook] == ["failed"]


def test_only_the_steps_that_are_retried_get_the_policy_which_the_controllers_setting_has_too(monkeypatch):
    """Giving a running group a retry strategy would change the kind of its node."""
    spec = {"templates": [{"name": "train", "retryStrategy": {"limit": "3"}}, {"name": "group", "dag": {}}]}
    patches = []
    monkeypatch.setattr(workflow, "_patch", lambda patch, **options: patches.append(patch) or {"spec": spec})
    workflow.retry_disrupted_pods()
    policy = {"retryPolicy": "Always", "expression": WAS_DISRUPTED}
    train, group = patches[-1]["templates"]
    assert (train["retryStrategy"], group) == ({"limit": "3"} | policy, {"name": "group", "dag": {}})
    defaults = yaml.safe_load((ROOT / "k8s/argo/retries.yaml").read_text())["data"]["workflowDefaults"]
    assert yaml.safe_load(defaults)["spec"]["templateDefaults"]["retryStrategy"].items() >= policy.items()
