"""A folder, on disk or in S3, behind one interface."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from scanloom.errors import InputError, ServerError
from scanloom.storage.files import file_digest, file_lock, remove, replacing, state_folder, write_whole
from scanloom.storage.permissions import restrict_all

MD5_OF_EMPTY_FILE = "d41d8cd98f00b204e9800998ecf8427e"


@dataclass(frozen=True)
class Entry:
    """A file in a listing."""

    name: str  # relative to the storage root
    size: int
    modified: float
    etag: str = ""
    measured_md5: str = ""  # computed by reading the object

    @property
    def md5(self) -> str:
        """The content's MD5, or "" if it is unknown. For an encrypted object, it is the MD5 of the stored bytes.

        A multipart ETag is not used: SeaweedFS 4.09 gives the same one to all objects with the same number of parts.
        """
        is_plain = re.fullmatch("[0-9a-f]{32}", self.etag) and (self.etag != MD5_OF_EMPTY_FILE or not self.size)
        return self.measured_md5 or (self.etag if is_plain else "")


class StorageRoot(ABC):
    """A folder on disk or a prefix in S3.

    Files are named by relative paths. Each file also has a local path, for libraries that cannot read S3.
    """

    uri: str

    def __truediv__(self, name: str) -> StorageRoot:
        return open_root(f"{self.uri}/{name}")

    @abstractmethod
    def local(self, name: str = "") -> Path:
        """Where to write a file or folder before `send`."""

    @abstractmethod
    def send(self, *names: str) -> None:
        """Store files or folders that were written at their local paths."""

    @abstractmethod
    def free(self, *names: str) -> None:
        """Remove the local copies of stored files. The stored files stay."""

    @abstractmethod
    def checksums(self, name: str) -> dict[str, str]:
        """The checksum of a stored file, or of each file below a folder, by name."""

    @abstractmethod
    def fetch(self, name: str) -> Path:
        """Download a file or folder that no longer changes. If it is not stored, the path does not exist."""

    @abstractmethod
    def fetch_files(self, names: Iterable[str]) -> None:
        """Like `fetch`, for many files in parallel."""

    @abstractmethod
    def borrow(self, name: str) -> Path:
        """Like `fetch`, but the local copy is removed when the next file is borrowed from this root."""

    @abstractmethod
    def entries(self) -> list[Entry]:
        """All files below the root, sorted by name."""

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """The file's content, or None if it does not exist."""

    @abstractmethod
    def write(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    def update(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        """Replace a file's content with no other writer in between. `change` may be called again."""

    @abstractmethod
    def exclusive(self, name: str) -> AbstractContextManager[object]:
        """Wait for the lock of this name, and hold it for a short block. It leaves no file behind."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """Remove a file or folder, if it is there."""

    def copy_in(self, name: str, folder: Path) -> None:
        """Store a copy of a local folder under `name`."""
        with replacing(self.local(name)) as scratch:
            shutil.copytree(folder, scratch)
            restrict_all(scratch)
        self.send(name)

    def inconsistent(self, symptom: str) -> ServerError:
        """The error for a store that cannot keep ledgers and results safely."""
        return ServerError(
            f"The store {self.uri} {symptom}, so it could lose ledger updates. Use a store with read-after-write "
            "consistency, such as AWS S3, GCS, MinIO or SeaweedFS, and put no cache in front of it."
        )


class LocalRoot(StorageRoot):
    """A folder on disk. Its files are their own local copies, so nothing is sent, fetched or freed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.uri = str(root)

    def local(self, name: str = "") -> Path:
        return below(self.root, name)

    def send(self, *names: str) -> None:
        pass

    def free(self, *names: str) -> None:
        pass

    def checksums(self, name: str) -> dict[str, str]:
        files = filter(Path.is_file, [self.local(name), *sorted(self.local(name).rglob("*"))])
        return {file.relative_to(self.root).as_posix(): file_digest(file) for file in files}

    def fetch(self, name: str) -> Path:
        return self.local(name)

    def fetch_files(self, names: Iterable[str]) -> None:
        pass

    def borrow(self, name: str) -> Path:
        return self.local(name)

    def entries(self) -> list[Entry]:
        files = {path.relative_to(self.root).as_posix(): path.stat() for path in self.root.rglob("*") if path.is_file()}
        return [Entry(name, stat.st_size, stat.st_mtime) for name, stat in sorted(files.items())]

    def read(self, name: str) -> bytes | None:
        return self.local(name).read_bytes() if self.local(name).exists() else None

    def write(self, name: str, content: bytes) -> None:
        write_whole(self.local(name), content)

    def update(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        with file_lock(self.local(f"{name}.lock")):
            self.write(name, change(self.read(name)))

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        file = self.local(f"{name}.lock")
        with file_lock(file):
            try:
                yield
            finally:
                # A waiter that then locks the removed file notices, and locks a new one.
                with suppress(OSError):
                    file.unlink()

    def delete(self, name: str) -> None:
        remove(self.local(name))


def below(folder: Path, name: str) -> Path:
    """`folder / name`, refusing a name that leads out of the folder. Names can come from users' files."""
    if Path(name).anchor or ".." in Path(name).parts:
        raise InputError(f"{name!r} would lead out of {folder}. Rename what it is named after.")
    return folder / name


def is_remote(uri: str | Path) -> bool:
    return "://" in str(uri)


def open_root(uri: str | Path) -> StorageRoot:
    if not is_remote(uri):
        return LocalRoot(Path(uri).absolute())
    from scanloom.storage.s3 import S3Root  # a model that only predicts has no boto3

    return S3Root(str(uri))


def fetch_file(uri: str) -> Path:
    """The local path of a file that the user named. A file in S3 is downloaded."""
    folder, slash, name = uri.rpartition("/")
    if name:
        path = open_root(folder + slash).fetch(name)
        if path.is_file():
            return path
    raise InputError(f"{uri}: there is no such file. Correct the path.")


def home() -> StorageRoot:
    """The owner's private store. It holds the ledgers and, on a cluster, the runs and converted cases."""
    return open_root(os.environ.get("SCANLOOM_STORE") or state_folder())
