"""`scanloom kubeflow doctor`: whether a cluster has all that a run needs, with the fix for what it lacks."""

import os
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

import yaml

from scanloom.errors import InputError, ServerError, displayed
from scanloom.kubeflow.cluster import Cluster
from scanloom.kubeflow.environment import (
    CONFIG_MAP,
    OPTIONAL_SETTINGS,
    REQUIRED_SETTINGS,
    SECRET,
    SECRETS,
    apply_settings,
)
from scanloom.kubeflow.first_task import require_remote_store
from scanloom.kubeflow.pools import Placement, choose_pool
from scanloom.kubeflow.server import Server
from scanloom.kubeflow.sizes import GPU, chosen_memory
from scanloom.kubeflow.watchdog import pending_minutes
from scanloom.storage.checks import check_store
from scanloom.storage.copies import disk_limit_bytes
from scanloom.storage.root import home

OLDEST_KFP = (2, 15)
KFP_NAMESPACE, ARGO_CONFIG_MAP = "kubeflow", "workflow-controller-configmap"
SECONDS_TO_CONNECT = 3
# A run waits for an unreachable server to return. The doctor must fail quickly instead.
IMPATIENT = {"SCANLOOM_WAIT_MINUTES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "10"}
NEEDED_RIGHTS = (
    ("create", "argoproj.io", "workflowtaskresults"),
    ("list", "", "pods"),
    ("patch", "argoproj.io", "workflows"),
)


class UnsureError(Exception):
    """A check is inconclusive: it could not be made from this machine, or its finding may be intentional."""


@dataclass(frozen=True)
class Result:
    check: str
    verdict: Literal["ok", "unsure", "failed"]
    detail: str  # what was found, and the fix


@dataclass(frozen=True)
class Examination:
    """What to check. `s3_endpoint` and `mlflow_uri` replace config map addresses that only pods can reach."""

    cluster: Cluster
    connect: Callable[[], AbstractContextManager[Server]]
    service_account: str
    gpu_pool: str = "auto"
    gpu_count: str = "1"
    model_name: str | None = None
    s3_endpoint: str | None = None
    mlflow_uri: str | None = None


def examine(what: Examination) -> list[Result]:
    settings: dict[str, str] = {}
    results = [
        _result("KFP server", lambda: _check_version(what)),
        _result("Config map", lambda: _check_config_map(what.cluster, settings)),
        _result("Secret", lambda: _check_secret(what.cluster, settings)),
    ]
    with _as_in_a_pod(settings, what):
        results += [
            _result("Store", lambda: _check_store(settings)),
            _result("MLflow", lambda: _check_mlflow(settings, what.model_name)),
            _result("GPU pool", lambda: _check_pool(what)),
        ]
    return [
        *results,
        _result("Service account", lambda: _check_rights(what)),
        _result("Retries", lambda: _check_retries(replace(what.cluster, namespace=KFP_NAMESPACE))),
    ]


def _result(name: str, check: Callable[[], str]) -> Result:
    try:
        return Result(name, "ok", displayed(check()))
    except UnsureError as error:
        return Result(name, "unsure", displayed(str(error)))
    except (InputError, ServerError) as error:
        return Result(name, "failed", str(error))


@contextmanager
def _as_in_a_pod(settings: dict[str, str], what: Examination) -> Iterator[None]:
    """Replace this shell's variables with the cluster's, so that the cluster's values are the ones checked."""
    before = dict(os.environ)
    replaced = {*REQUIRED_SETTINGS, *OPTIONAL_SETTINGS, *SECRETS, "AWS_ENDPOINT_URL_S3"}
    if "AWS_ACCESS_KEY_ID" not in settings:  # the pods use their own identity, so test with the user's keys
        replaced -= {key for key in SECRETS if key.startswith("AWS_")}
    for key in replaced:
        os.environ.pop(key, None)
    addresses = {"AWS_ENDPOINT_URL": what.s3_endpoint, "MLFLOW_TRACKING_URI": what.mlflow_uri}
    apply_settings(settings | IMPATIENT | {key: address for key, address in addresses.items() if address}, os.environ)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _check_version(what: Examination) -> str:
    with what.connect() as server:
        version = server.version()
    match = re.match(r"v?(\d+)\.(\d+)", version)
    if not match:
        raise UnsureError("It answers, but does not give its version. scanloom needs 2.15 or later.")
    if (int(match[1]), int(match[2])) < OLDEST_KFP:
        raise InputError(f"Its version is {version}. Upgrade it to 2.15 or later.")
    return f"Version {version}."


def _check_config_map(cluster: Cluster, settings: dict[str, str]) -> str:
    found = cluster.config_map(CONFIG_MAP)
    if found is None:
        raise InputError(f"It is missing from {cluster.namespace}. Apply one of k8s/overlays, or give --namespace.")
    known = (*REQUIRED_SETTINGS, *OPTIONAL_SETTINGS)
    settings |= {key: value for key, value in found.items() if key in known}
    missing = [key for key in REQUIRED_SETTINGS if not found.get(key)]
    if missing:
        raise InputError(f"It lacks {' and '.join(missing)}. Add that with `kubectl edit configmap {CONFIG_MAP}`.")
    return _describe_keys(found, known)


def _check_secret(cluster: Cluster, settings: dict[str, str]) -> str:
    found = cluster.secret(SECRET)
    if found is None:
        raise UnsureError(f"It is missing from {cluster.namespace}. Make it, unless neither S3 nor MLflow needs a key.")
    settings |= {key: value for key, value in found.items() if key in SECRETS}
    for one, other in (
        ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
        ("MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD"),
    ):
        if (one in found) != (other in found):
            raise InputError(f"It has only one of {one} and {other}. Add the other.")
    return _describe_keys(found, SECRETS)


def _describe_keys(found: dict[str, str], known: tuple[str, ...]) -> str:
    unknown = sorted(found.keys() - set(known))
    if unknown:
        raise UnsureError(f"No pod gets {', '.join(unknown)}. Check the spelling, and where each key belongs.")
    return f"It has {', '.join(sorted(found)) or 'no key'}."


def _check_store(settings: dict[str, str]) -> str:
    _require(settings, "SCANLOOM_STORE")
    require_remote_store()
    disk_limit_bytes()  # raises if the config map's value is invalid
    _require_reach(os.environ.get("AWS_ENDPOINT_URL"), "--s3-endpoint")
    check_store(home())
    whose = "the secret's keys" if "AWS_ACCESS_KEY_ID" in settings else "your keys; the pods' identity was not tried"
    return f"{home().uri} can be written, read and listed with {whose}."


def _check_mlflow(settings: dict[str, str], name: str | None) -> str:
    from scanloom.registry.access import check_access

    _require(settings, "MLFLOW_TRACKING_URI")
    if not settings["MLFLOW_TRACKING_URI"].startswith(("http://", "https://")):
        raise InputError("MLFLOW_TRACKING_URI is not a server's address. Set it to http://HOST:PORT.")
    _require_reach(os.environ["MLFLOW_TRACKING_URI"], "--mlflow-uri")
    check_access(name)
    if name:
        return f"It accepts the sign-in, and lets that user register {name!r}."
    return "It accepts the sign-in. Give --name to check the rights on a model that exists."


def _require(settings: dict[str, str], key: str) -> None:
    if not settings.get(key):
        raise UnsureError(f"It was not checked, since the config map gives no {key}.")


def _require_reach(url: str | None, option: str) -> None:
    address = urlsplit(url or "")
    if not address.hostname:
        return
    port = address.port or (443 if address.scheme == "https" else 80)
    try:
        socket.create_connection((address.hostname, port), SECONDS_TO_CONNECT).close()
    except OSError as error:
        service = re.fullmatch(r"([\w-]+)\.([\w-]+)\.svc(\..*)?", address.hostname)
        if service:
            raise InputError(
                f"{address.hostname} cannot be reached from here. Outside the cluster, run `kubectl -n {service[2]} "
                f"port-forward service/{service[1]} {port}`, and add {option} {address.scheme}://localhost:{port}."
            ) from None
        raise InputError(f"{url} cannot be reached ({error}). Check the address, or give {option}.") from None


def _check_pool(what: Examination) -> str:
    pending_minutes()  # this call and the next raise if the config map's value is invalid
    chosen_memory()
    pool = choose_pool(what.gpu_pool, what.gpu_count)
    if pool == Placement():
        return "Runs use CPUs. Give --gpu-pool to check a pool."
    nodes = what.cluster.nodes(pool.selector)
    if nodes is None:
        raise UnsureError("You may not list nodes, so the pool was not checked. Ask an administrator to run this.")
    if not nodes:
        wanted = ", ".join(f"{key}={value}" for key, value in pool.selector.items()) or "GPUs"
        raise InputError(
            f"No node has {wanted}. Correct the pool's name; `kubectl get nodes --show-labels` lists the labels. "
            "A pool that scales from zero can be checked only while it has a node."
        )
    gpus = [int(node["status"].get("allocatable", {}).get(GPU, 0)) for node in nodes]
    if not max(gpus):
        raise InputError(f"None of its nodes offers {GPU}. Install NVIDIA's driver and device plugin on them.")
    large = [node for node, count in zip(nodes, gpus, strict=True) if count >= int(pool.gpus)]
    if not large:
        raise InputError(f"Its nodes have at most {max(gpus)} GPUs. Lower gpu_count.")
    untolerated = [_untolerated_taints(node, pool) for node in large]
    if all(untolerated):
        raise InputError(
            f"Its nodes have the taint {untolerated[0][0]}, which the pods do not tolerate. "
            'Give the pool as {"selector": {...}, "tolerations": [...]}.'
        )
    return f"Nodes that can take a training pod: {untolerated.count([])}."


def _untolerated_taints(node: dict, pool: Placement) -> list[str]:
    def tolerates(toleration: dict, taint: dict) -> bool:
        has_value = toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", "")
        return has_value and all(toleration.get(field) in (None, "", taint[field]) for field in ("key", "effect"))

    taints = [taint for taint in node["spec"].get("taints", []) if taint["effect"] != "PreferNoSchedule"]
    return [taint["key"] for taint in taints if not any(tolerates(each, taint) for each in pool.tolerations)]


def _check_rights(what: Examination) -> str:
    account = what.service_account
    allowed = {right: what.cluster.allows(account, *right) for right in NEEDED_RIGHTS}
    if None in allowed.values():
        raise UnsureError(f"You may not ask what {account!r} can do. Ask an administrator to run this.")
    missing = [f"{verb} {resource}" for (verb, _, resource), is_allowed in allowed.items() if not is_allowed]
    if missing:
        raise InputError(f"{account!r} may not {' or '.join(missing)}. Apply k8s/base/steps.yaml in this namespace.")
    return f"{account!r} can run steps, and stop a run that is stuck."


def _check_retries(cluster: Cluster) -> str:
    try:
        found = cluster.config_map(ARGO_CONFIG_MAP)
    except InputError:
        found = None
    if found is None:
        raise UnsureError(f"Argo's {ARGO_CONFIG_MAP} cannot be read, so its retries were not checked.")
    defaults = yaml.safe_load(found.get("workflowDefaults", "")) or {}
    if defaults.get("spec", {}).get("templateDefaults", {}).get("retryStrategy", {}).get("retryPolicy") != "Always":
        return (
            "Each run has its long steps retried when they are disrupted. For the short ones too, run `kubectl -n "
            f"{cluster.namespace} patch configmap {ARGO_CONFIG_MAP} --patch-file k8s/argo/retries.yaml`."
        )
    return "Argo retries pods that are pre-empted, evicted or deleted."
