"""Local copies of files in S3: how much disk they may take, and how processes share them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from scanloom.variables import number_from_environment

DEFAULT_DISK_GB = 50
SHARED_FOLDER_VARIABLE = "SCANLOOM_SHARED_COPIES"


def disk_limit_bytes() -> int:
    """The most local disk that training uses for copies of preprocessed cases."""
    gigabytes = number_from_environment("SCANLOOM_DISK_GB", DEFAULT_DISK_GB)
    return round(gigabytes * 1e9)


def shared_folder() -> Path | None:
    """The folder of the enclosing `shared_local_copies` block, if there is one."""
    folder = os.environ.get(SHARED_FOLDER_VARIABLE)
    return Path(folder) if folder else None


@contextmanager
def shared_local_copies() -> Iterator[None]:
    """During the block, this process and its children share their downloads. The copies are then deleted."""
    if shared_folder():
        yield
        return
    with TemporaryDirectory(prefix="scanloom-", ignore_cleanup_errors=True) as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        try:
            yield
        finally:
            del os.environ[SHARED_FOLDER_VARIABLE]
