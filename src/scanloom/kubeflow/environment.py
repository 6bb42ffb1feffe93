"""The variables that a pod gets from the config map and the secret, and how a task's process applies them.

Each task starts as `python -m scanloom.kubeflow.environment MODULE`, so the variables are set before NumPy loads.
"""

import logging
import os
import runpy
import sys
from collections.abc import MutableMapping
from pathlib import Path
from tempfile import gettempdir

CONFIG_MAP = SECRET = "scanloom"
REQUIRED_SETTINGS = ("SCANLOOM_STORE", "MLFLOW_TRACKING_URI")
S3_SETTINGS = (
    "AWS_ENDPOINT_URL",
    "AWS_DEFAULT_REGION",
    "AWS_CA_BUNDLE",
    "AWS_REQUEST_CHECKSUM_CALCULATION",
    "AWS_RESPONSE_CHECKSUM_VALIDATION",
)
OPTIONAL_SETTINGS = (
    *S3_SETTINGS,
    "SCANLOOM_GPU_POOL",
    "SCANLOOM_WAIT_MINUTES",
    "SCANLOOM_PENDING_MINUTES",
    "SCANLOOM_MEMORY_GB",
    "SCANLOOM_DISK_GB",
)
# All are optional: without keys, boto3 uses the pod's identity.
SECRETS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "MLFLOW_TRACKING_USERNAME",
    "MLFLOW_TRACKING_PASSWORD",
    "SCANLOOM_WEBHOOK_URL",
)
# A pod gets the variables with this prefix, because KFP's launcher runs in the same container.
# Without the prefix, the launcher would use scanloom's S3 endpoint and keys for KFP's own artifacts.
POD_PREFIX = "SCANLOOM_POD_"
CPU_LIMIT = "SCANLOOM_CPU_LIMIT"
WORKFLOW = "SCANLOOM_WORKFLOW"  # Argo's name for the run. It is set only on a cluster
NAMESPACE = "SCANLOOM_NAMESPACE"
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
)


def is_in_cluster() -> bool:
    """Whether this process runs in a pod on a cluster. False under kfp.local."""
    return WORKFLOW in os.environ


def apply_settings(given: dict[str, str], environment: MutableMapping[str, str]) -> None:
    """Put the values of the config map and the secret where boto3, MLflow and scanloom look for them."""
    # A secret that was made from a file often ends in a line break.
    environment.update({key: value.strip() for key, value in given.items() if value.strip()})
    # A pod cannot read the user's files, so the config map holds the certificates themselves.
    if "BEGIN CERTIFICATE" in environment.get("AWS_CA_BUNDLE", ""):
        file = Path(gettempdir(), f"scanloom-certificates-{os.getpid()}.pem")
        file.write_text(environment["AWS_CA_BUNDLE"], encoding="utf-8")
        environment["AWS_CA_BUNDLE"] = str(file)


def thread_limits(threads: int) -> dict[str, str]:
    return dict.fromkeys(THREAD_VARIABLES, str(max(threads, 1)))


def usable_cpus() -> int:
    """The number of cores, capped by the pod's CPU limit.

    By default, libraries start a thread for each of the node's cores, and the limit would throttle those threads.
    """
    return min(_cores(), int(os.environ.get(CPU_LIMIT, _cores())))


def _cores() -> int:
    return os.cpu_count() or 1


def main() -> None:
    given = {key.removeprefix(POD_PREFIX): value for key, value in os.environ.items() if key.startswith(POD_PREFIX)}
    apply_settings(given, os.environ)
    if usable_cpus() < _cores() and "OMP_NUM_THREADS" not in os.environ:
        os.environ.update(thread_limits(usable_cpus()))
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    logging.disable(logging.INFO)  # KFP would start each log with a page of JSON
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
