"""Atomic writes and removals of local files."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from scanloom.errors import InputError
from scanloom.storage.permissions import create_file, file_mode, make_folder

PARTIAL = ".partial-"


def state_folder() -> Path:
    """The owner's private folder for ledgers and the local registry."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share").absolute() / "scanloom"
    make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def file_lock(path: Path) -> FileLock:
    make_folder(path.parent)
    return FileLock(path, mode=file_mode(path))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`. If the block succeeds, the scratch file or folder replaces `path`."""
    make_folder(path.parent)
    scratch = path.with_name(f"{PARTIAL}{uuid.uuid4().hex}")
    try:
        yield scratch
        if scratch.is_dir():
            remove(path)
        scratch.replace(path)
    finally:
        remove(scratch)


def refuse_linked_folder(path: Path) -> None:
    if path.is_dir() and path.is_symlink():
        raise InputError(
            f"{path} is a link to a folder, which scanloom does not empty. Remove the link and its folder yourself."
        )


def remove(path: Path) -> None:
    """Remove a file or folder, if it exists. A folder is renamed first, so it is never seen half deleted."""
    refuse_linked_folder(path)
    renamed = path.with_name(f"{PARTIAL}was-{path.name[:200]}")
    if renamed.exists():  # left by an interrupted removal
        shutil.rmtree(renamed)
    if path.is_dir():
        shutil.rmtree(path.rename(renamed))
    path.unlink(missing_ok=True)


def remove_partial(folder: Path) -> None:
    """Remove the scratch files that a killed process left behind."""
    for path in list(folder.rglob(f"{PARTIAL}*")):
        remove(path)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder inside `parent`. If `parent` is new and stays empty, it is removed afterwards."""
    is_new = not parent.exists()
    scratch = parent / f"{PARTIAL}{uuid.uuid4().hex}"
    make_folder(scratch)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch)
        if is_new and not any(parent.iterdir()):
            parent.rmdir()


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file atomically."""
    with replacing(path) as scratch, create_file(scratch) as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())  # otherwise a power cut could replace the old file with an empty one


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
