"""A quick test that a store can hold runs and ledgers."""

import uuid
from contextlib import suppress

from scanloom.errors import InputError, ServerError
from scanloom.storage.outages import without_waiting
from scanloom.storage.root import StorageRoot
from scanloom.storage.s3 import S3Root

FILE = "file"
ROUNDS = 3  # a store that lags may be in time once


def check_store(place: StorageRoot) -> None:
    """Write, read, list, update and delete a small file. The store must show each change at once.

    Raises `InputError` or `ServerError` with the cause and the fix. An outage is not waited out.
    """
    name = f".check-{uuid.uuid4().hex}"
    new_folders = []
    if not isinstance(place, S3Root):
        new_folders = [folder for folder in (place.local(), *place.local().parents) if not folder.exists()]
    with without_waiting():
        try:
            _try_out(place, name)
        except OSError as error:
            raise InputError(
                f"{place.uri} cannot be written to ({error.strerror}). Check its path, permissions and free space."
            ) from error
        finally:
            with suppress(ServerError, OSError):  # the first error says more
                if isinstance(place, S3Root):  # whose listing may be what has failed
                    place.delete_object(f"{name}/{FILE}")
                place.delete(name)
                for folder in new_folders:
                    folder.rmdir()


def _try_out(place: StorageRoot, name: str) -> None:
    file, checksums = f"{name}/{FILE}", set()

    def require(is_met: bool, symptom: str) -> None:
        if not is_met:
            raise place.inconsistent(symptom)

    require(not place.checksums(name), "lists an object that was never written")
    require(place.read(file) is None, "returns an object that was never written")
    for number in range(ROUNDS):
        content = f"round {number}".encode()
        place.write(file, content)
        require(place.read(file) == content, "does not return what was just written")
        listed = place.checksums(name)
        require(file in listed, "does not list an object that was just written")
        # Other ETags are not relied on.
        if any(entry.md5 for entry in (place / name).entries()):
            require(listed[file] not in checksums, "lists a changed object with its earlier ETag")
        checksums.add(listed[file])
    place.update(file, lambda stored: b"updated")
    require(place.read(file) == b"updated", "does not return what was just written")
    place.delete(name)
    require(place.read(file) is None and not place.checksums(name), "still has an object that was just deleted")
