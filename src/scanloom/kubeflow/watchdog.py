"""Watches a run's pods from a pod of its own, and stops the run if one cannot start.

Kubernetes lets a pod wait for a node for ever, and KFP gives a pipeline no way to limit that. One mistyped pool would
otherwise block every later run of a schedule, and nobody would be told. The watchdog also tells Argo to retry the
run's disrupted pods, because a pipeline cannot ask for that either.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from kubernetes import client, config
from urllib3.exceptions import HTTPError

from scanloom.errors import InputError, ServerError
from scanloom.kubeflow.environment import is_in_cluster
from scanloom.kubeflow.failures import TaskFailed
from scanloom.kubeflow.notes import FAILURE, NOTIFIED, Notes
from scanloom.kubeflow.workflow import STEP_LABEL, Pod, other_pods, retry_disrupted_pods, terminate
from scanloom.pipeline.webhook import notify_failure
from scanloom.progress import say
from scanloom.variables import number_from_environment

NOTE = f"{FAILURE}-watch"
USUAL_PENDING_MINUTES = 60
SECONDS_BETWEEN_LOOKS = 5
IDLE_SECONDS = 600  # longer than any pause between two pods of a run
MEMORY_FIX = "Raise SCANLOOM_MEMORY_GB in the config map, or lower plan.batch or plan.patch. Then start a new run."


def pending_minutes() -> float:
    return number_from_environment("SCANLOOM_PENDING_MINUTES", USUAL_PENDING_MINUTES)


@dataclass
class Watch:
    """Decides, from each listing of the run's other pods, whether the run is stuck."""

    pending_seconds: float
    clock: Callable[[], float] = time.monotonic
    state: frozenset = field(default_factory=frozenset)
    since: float | None = None  # when the pods or their phases (`state`) last changed

    def look(self, pods: Sequence[Pod]) -> tuple[bool, str | None]:
        """Return whether watching can end, and the reason to stop the run, or None if there is none."""
        if any(_step(pod).endswith("results") and _phase(pod) != "Pending" for pod in pods):
            return True, None
        state = frozenset((pod["metadata"]["name"], _phase(pod)) for pod in pods)
        if state != self.state or self.since is None:
            self.state = state
            self.since = self.clock()
        # While one of the run's pods is running, the others may just be queueing for the pool. They are not stuck.
        if any(_phase(pod) == "Running" for pod in pods):
            return False, None
        waited = self.clock() - self.since
        pending = [pod for pod in pods if _phase(pod) == "Pending"]
        if pending and waited >= self.pending_seconds:
            return True, _describe_pending(pending[0], self.pending_seconds / 60)
        return not pending and waited >= IDLE_SECONDS, None


def watch(run_folder: str, model_name: str, kfp_run: str) -> None:
    """Watch the run's pods. A failure of this task fails the run, so the task raises only after stopping the run.

    Without a `model_name`, as in the predict pipeline, the webhook is not called.
    """
    if not is_in_cluster():
        return
    notes = Notes(run_folder)
    with suppress(InputError, ServerError):
        for name in NOTE, NOTIFIED:  # an earlier attempt may have left these notes
            notes.remove(name)
    seen = Watch(60 * pending_minutes())
    answered = time.monotonic()
    say(f"The run is stopped if one of its pods waits for {pending_minutes():g} min while no other is running.")
    has_set_retries = False
    while time.monotonic() - answered < IDLE_SECONDS:
        try:
            if not has_set_retries:
                retry_disrupted_pods()
                has_set_retries = True
            is_over, cause = seen.look(other_pods())
            if cause:
                _stop_run(cause, notes, model_name, kfp_run)
                raise TaskFailed(cause)
            if is_over:
                return
            answered = time.monotonic()
        except client.ApiException as error:
            if error.status == 403:
                break
        except HTTPError, config.ConfigException:
            pass
        time.sleep(SECONDS_BETWEEN_LOOKS)
    say(
        "This run's pods cannot be watched. Its service account must be allowed to list pods and to patch workflows, "
        "as k8s/base/steps.yaml allows. `scanloom kubeflow doctor` checks that."
    )


def describe_failed_pods() -> list[str]:
    """Kubernetes' reason for each step that was killed before it could report its own error."""
    if not is_in_cluster():
        return []
    try:
        failed = [pod for pod in other_pods() if _phase(pod) == "Failed"]
    except client.ApiException, HTTPError, config.ConfigException:
        return []
    causes = []
    for pod in failed:
        ends = [each["state"].get("terminated", {}) for each in pod["status"].get("containerStatuses", [])]
        message = pod["status"].get("message")
        if any(end.get("reason") == "OOMKilled" for end in ends):
            causes.append(f"The step {_step(pod)} ran out of memory. {MEMORY_FIX}")
        elif message:
            causes.append(f"Kubernetes ended the step {_step(pod)}: {message} Use Retry to carry on.")
    return causes


def _stop_run(cause: str, notes: Notes, model_name: str, kfp_run: str) -> None:
    """Call the webhook, and then stop the run. Argo may end the last task too, before that task calls the webhook."""
    terminate(dry_run="All")  # check the right to stop the run before the webhook reports a failure
    was_notified = False
    with suppress(InputError, ServerError):
        was_notified = notes.read(NOTIFIED, str) == kfp_run
        notes.write(NOTE, cause)
        notes.write(NOTIFIED, kfp_run)
    if model_name and not was_notified:
        notify_failure(model_name, kfp_run)
    terminate()


def _describe_pending(pod: Pod, minutes: float) -> str:
    status = pod["status"]
    selector = pod["spec"].get("nodeSelector")
    containers = [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]
    messages = [each["state"].get("waiting", {}).get("message") for each in containers]
    messages += [each.get("message") for each in status.get("conditions", []) if each["type"] == "PodScheduled"]
    lines = [f"The step {_step(pod)} could not start within {minutes:g} min, so the run was stopped."]
    lines += [f"Kubernetes says: {message}" for message in dict.fromkeys(filter(None, messages))]
    if selector:
        lines.append(f"It needs a node with {', '.join(f'{key}={value}' for key, value in selector.items())}.")
    if "Insufficient memory" in str(messages):
        lines.append("Add a larger node, or lower SCANLOOM_MEMORY_GB in the config map. Then start a new run.")
    else:
        lines.append("Check gpu_pool and gpu_count with `scanloom kubeflow doctor`.")
    lines.append("If the cluster is only busy, raise SCANLOOM_PENDING_MINUTES in the config map, and press Retry.")
    return "\n".join(lines)


def _step(pod: Pod) -> str:
    return pod["metadata"].get("labels", {}).get(STEP_LABEL, "that KFP runs between ours")


def _phase(pod: Pod) -> str:
    return pod["status"].get("phase", "Pending")
