"""A quick test that a store can hold runs and ledgers."""

import uuid
from contextlib import suppress

from scanloom.errors import InputError, ServerError
from scanloom.storage.outages import without_waiting
from scanloom.storage.root import StorageRoot
from scanloom.storage.s3 import S3Root

FILE = "file"
ROUNDS = 3  # a store that lags may pass one round by chance


def check_store(root: StorageRoot) -> None:
    """Write, read, list, update and delete a small file. The store must show each change at once.

    Raises `InputError` or `ServerError` with the cause and the fix. An outage raises at once, without retries.
    """
    name = f".check-{uuid.uuid4().hex}"
    new_folders = []
    if not isinstance(root, S3Root):
        new_folders = [folder for folder in (root.local(), *root.local().parents) if not folder.exists()]
    with without_waiting():
        try:
            _exercise(root, name)
        except OSError as error:
            raise InputError(
                f"{root.uri} cannot be written to ({error.strerror}). Check its path, permissions and free space."
            ) from error
        finally:
            with suppress(ServerError, OSError):  # do not hide the error from the check itself
                if isinstance(root, S3Root):  # `delete` needs a listing, which may be what failed
                    root.delete_object(f"{name}/{FILE}")
                root.delete(name)
                for folder in new_folders:
                    folder.rmdir()


def _exercise(root: StorageRoot, name: str) -> None:
    file = f"{name}/{FILE}"
    checksums = set()

    def require(condition: bool, symptom: str) -> None:
        if not condition:
            raise root.inconsistent(symptom)

    require(not root.checksums(name), "lists an object that was never written")
    require(root.read(file) is None, "returns an object that was never written")
    for number in range(ROUNDS):
        content = f"round {number}".encode()
        root.write(file, content)
        require(root.read(file) == content, "does not return what was just written")
        listed = root.checksums(name)
        require(file in listed, "does not list an object that was just written")
        # scanloom only relies on ETags that are MD5s.
        if any(entry.md5 for entry in (root / name).entries()):
            require(listed[file] not in checksums, "lists a changed object with its earlier ETag")
        checksums.add(listed[file])
    root.update(file, lambda stored: b"updated")
    require(root.read(file) == b"updated", "does not return what was just written")
    root.delete(name)
    require(root.read(file) is None and not root.checksums(name), "still has an object that was just deleted")
