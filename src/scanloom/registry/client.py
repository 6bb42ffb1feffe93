"""Reaching MLflow: the server in `MLFLOW_TRACKING_URI`, or else one SQLite store in the state folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from scanloom.errors import InputError
from scanloom.storage.files import state_folder


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{state_folder() / 'mlflow.db'}"


def artifact_location() -> str | None:
    """A server has its own. Without one, MLflow would write into the current folder."""
    return (state_folder() / "artifacts").as_uri() if tracking_uri().startswith("sqlite:") else None


@contextmanager
def connect() -> Iterator[MlflowClient]:
    try:
        # The first client makes the tables, which two must not do at once.
        with FileLock(state_folder() / "mlflow.lock"):
            client = MlflowClient(tracking_uri(), tracking_uri())
        yield client
    except MlflowException as error:
        raise InputError(f"MLflow failed: {error.message}\nCheck MLFLOW_TRACKING_URI, then run this again.") from error
