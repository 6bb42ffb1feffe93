"""Reaching MLflow: the server in `MLFLOW_TRACKING_URI`, or else one SQLite store in the state folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from requests import RequestException
from sqlalchemy import URL
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from scanloom.errors import InputError, OutageError
from scanloom.storage.files import file_lock, replacing, state_folder
from scanloom.storage.permissions import create_file, make_folder, restrict

# MLflow would retry silently for four minutes. Steps retry on their own, and check what exists before creating it.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")  # its links would spoil what --json prints


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(_local_database())


def artifact_location() -> str | None:
    """Where a new experiment keeps its files, or None to let the server decide.

    With a database URI, MLflow's default would be `./mlruns`.
    """
    is_database = tracking_uri().startswith(("sqlite", "postgresql", "mysql", "mssql"))
    return _artifact_folder() if is_database else None


@contextmanager
def connect() -> Iterator[MlflowClient]:
    """Yield a client. MLflow's errors in the block become `OutageError` or `InputError`."""
    try:
        # The first client creates the tables. The lock keeps two processes from doing that at once.
        with file_lock(state_folder() / "mlflow.lock"):
            if not (os.environ.get("MLFLOW_TRACKING_URI") or _local_database().exists()):
                _create_database()
            restrict(_local_database())  # release 0.1 left it readable
            client = MlflowClient(tracking_uri(), tracking_uri())
        yield client
    except (MlflowException, RequestException, SQLAlchemyError) as error:
        # The exception is not chained, because the original error may show a password in the URI.
        if _is_outage(error):
            raise OutageError("MLflow", str(error)) from None
        raise InputError(f"MLflow failed: {error}\nCheck MLFLOW_TRACKING_URI, then run this again.") from None


def _local_database() -> Path:
    return state_folder() / "mlflow.db"


def _create_database() -> None:
    """The database is built in a scratch file, so that a killed process leaves no partial database."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore  # slow to import

    with replacing(_local_database()) as scratch:
        create_file(scratch).close()
        # `MlflowClient` would put the current folder's path into an SQL statement, where quotes break it.
        SqlAlchemyStore(_sqlite_uri(scratch), _artifact_folder())


def _artifact_folder() -> str:
    folder = state_folder() / "artifacts"
    make_folder(folder)
    return folder.as_uri()


def _sqlite_uri(file: Path) -> str:
    """The path is escaped, because `%20` and `?` have a meaning in a URI."""
    return URL.create("sqlite", database=str(file)).render_as_string()


def _is_outage(error: Exception) -> bool:
    if isinstance(error, MlflowException):  # MLflow reports a refused connection as status 500
        status = error.get_http_status_code()
    elif isinstance(error, RequestException):
        status = 500 if error.response is None else error.response.status_code
    else:
        return isinstance(error, OperationalError)
    return bool(status >= 500 or status in (408, 429))
