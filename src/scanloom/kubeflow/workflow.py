"""Reads and patches the run's Argo workflow and its pods, from inside one of those pods."""

import json
import os

from kubernetes import client, config

from scanloom.kubeflow.environment import NAMESPACE, WORKFLOW

WORKFLOW_LABEL, STEP_LABEL = "workflows.argoproj.io/workflow", "scanloom/step"
REQUEST_SECONDS = 30
# Matches a pod that vanished, got SIGTERM, or was ended by its node. Other failures would recur on a retry.
WAS_DISRUPTED = (
    "lastRetry.status == 'Error' || lastRetry.exitCode == '143' || "
    "lastRetry.message matches '(?i)evict|preempt|node shutdown|shutting down|node was low|node had condition'"
)

Pod = dict  # as Kubernetes gives it


def other_pods() -> list[Pod]:
    """All of the run's pods but the watchdog's."""
    config.load_incluster_config()  # loaded on every call, because the token is renewed
    reply = client.CoreV1Api().list_namespaced_pod(
        os.environ[NAMESPACE],
        label_selector=f"{WORKFLOW_LABEL}={os.environ[WORKFLOW]},{STEP_LABEL}!=watch",
        resource_version="0",  # from the API server's cache
        _preload_content=False,
        _request_timeout=REQUEST_SECONDS,
    )
    return json.loads(reply.data)["items"]


def retry_disrupted_pods() -> None:
    """Set the workflow's retry policy to retry disrupted pods. Before KFP 2.18, a pipeline cannot set a policy."""
    # An empty patch reads the workflow without the `get` right.
    templates = _patch({}, dry_run="All")["spec"]["templates"]
    for template in templates:
        if "retryStrategy" in template:
            template["retryStrategy"] |= {"retryPolicy": "Always", "expression": WAS_DISRUPTED}
    _patch({"templates": templates})


def terminate(**options: str) -> None:
    """Stop the run in the same way as KFP's Terminate, so that KFP's Retry can undo it."""
    _patch({"activeDeadlineSeconds": 0}, **options)


def _patch(spec: dict, **options: str) -> dict:
    config.load_incluster_config()
    workflow = "argoproj.io", "v1alpha1", os.environ[NAMESPACE], "workflows", os.environ[WORKFLOW]
    return client.CustomObjectsApi().patch_namespaced_custom_object(
        *workflow, {"spec": spec}, _request_timeout=REQUEST_SECONDS, **options
    )
