"""Checks that MLflow will accept a run's results, before any time is spent on the run."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlflow.exceptions import MlflowException

from scanloom.errors import InputError
from scanloom.registry.client import connect
from scanloom.registry.versions import find_model

PROBE_TAG = "scanloom.access"


def check_access(name: str | None, *, registers: bool = True) -> None:
    """Sign in, and try a write to the experiment and the model called `name`, if they exist.

    Creating a new experiment or model needs no permission.
    """
    with connect() as client:
        with _explaining_refusal("sign in"):
            client.search_experiments(max_results=1)
        if name is None:
            return
        with _explaining_refusal(f"write to the experiment {name!r}"):
            experiment = client.get_experiment_by_name(name)
            if experiment and experiment.lifecycle_stage == "active":
                client.set_experiment_tag(experiment.experiment_id, PROBE_TAG, "checked")
        with _explaining_refusal(f"write to the model {name!r}"):
            if registers and find_model(client, name):
                client.set_registered_model_tag(name, PROBE_TAG, "checked")


@contextmanager
def _explaining_refusal(action: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        status = error.get_http_status_code()
        if status == 401:
            fix = "Correct MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD in the secret."
            raise InputError(f"MLflow refuses the sign-in. {fix}") from None
        if status == 403 and "host" in str(error).lower():
            fix = "Add the host of MLFLOW_TRACKING_URI to the server's MLFLOW_SERVER_ALLOWED_HOSTS."
            raise InputError(f"MLflow does not answer to that host name. {fix}") from None
        if status == 403:
            fix = "Give that user the permission MANAGE on it, or choose another name."
            raise InputError(f"MLflow does not let scanloom's user {action}. {fix}") from None
        raise
