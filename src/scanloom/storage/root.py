"""A folder, on disk or in S3, behind one interface."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from scanloom.errors import InputError, ServerError
from scanloom.storage.copies import disk_limit_bytes as disk_limit_bytes
from scanloom.storage.copies import shared_local_copies as shared_local_copies
from scanloom.storage.files import file_digest, remove, replacing, state_folder, write_whole

MD5_OF_NOTHING = "d41d8cd98f00b204e9800998ecf8427e"


@dataclass(frozen=True)
class Entry:
    name: str  # within the place
    size: int
    modified: float
    etag: str = ""
    measured_md5: str = ""  # from reading the object

    @property
    def md5(self) -> str:
        """Of the content, or empty if it is not known. An encrypted object's is of what the store holds.

        Only a plain ETag counts. SeaweedFS 4.09 gives all multipart objects of as many parts the same one.
        """
        is_plain = re.fullmatch("[0-9a-f]{32}", self.etag) and (self.etag != MD5_OF_NOTHING or not self.size)
        return self.measured_md5 or (self.etag if is_plain else "")


class StorageRoot(ABC):
    """Names are relative paths. Libraries need real files, so each name also has a local path."""

    uri: str

    def __truediv__(self, name: str) -> "StorageRoot":
        return open_root(f"{self.uri}/{name}")

    @abstractmethod
    def local(self, name: str = "") -> Path:
        """Where to write a file or folder before `send`."""

    @abstractmethod
    def send(self, *names: str) -> None:
        """Store files or folders that were written at their local paths."""

    @abstractmethod
    def free(self, *names: str) -> None:
        """Remove the local copies of stored files. What is stored stays."""

    @abstractmethod
    def checksums(self, name: str) -> dict[str, str]:
        """Of a stored file, or of each below a folder, by its name in the place."""

    @abstractmethod
    def fetch(self, name: str) -> Path:
        """The local path of a stored file or folder that no longer changes. If there is none, it does not exist."""

    @abstractmethod
    def fetch_files(self, names: Iterable[str]) -> None:
        """Like `fetch`, for many files side by side."""

    @abstractmethod
    def borrow(self, name: str) -> Path:
        """Like `fetch`, for a file whose local copy is freed when the next is borrowed from this place."""

    @abstractmethod
    def entries(self) -> list[Entry]:
        """All files below it, by name."""

    @abstractmethod
    def read(self, name: str) -> bytes | None: ...

    @abstractmethod
    def write(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    def update(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        """Replace a file's content with no other writer in between. `change` may be called again."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """Remove a file or folder, if it is there."""

    def copy_in(self, name: str, folder: Path) -> None:
        with replacing(self.local(name)) as scratch:
            shutil.copytree(folder, scratch)
        self.send(name)

    def inconsistent(self, symptom: str) -> ServerError:
        """The refusal of a store on which ledgers and results cannot be kept safely."""
        return ServerError(
            f"The store {self.uri} {symptom}, so it could lose ledger updates. Use a store with read-after-write "
            "consistency, such as AWS S3, GCS, MinIO or SeaweedFS, and put no cache in front of it."
        )


class LocalRoot(StorageRoot):
    def __init__(self, root: Path) -> None:
        self.root, self.uri = root, str(root)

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
        return [Entry(name, facts.st_size, facts.st_mtime) for name, facts in sorted(files.items())]

    def read(self, name: str) -> bytes | None:
        return self.local(name).read_bytes() if self.local(name).exists() else None

    def write(self, name: str, content: bytes) -> None:
        write_whole(self.local(name), content)

    def update(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        with FileLock(self.local(f"{name}.lock")):
            self.write(name, change(self.read(name)))

    def delete(self, name: str) -> None:
        remove(self.local(name))


def below(folder: Path, name: str) -> Path:
    """Names come from users' files too, and none may lead out of its folder."""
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
    """A file that the user names, on disk or in S3, at a local path."""
    folder, slash, name = uri.rpartition("/")
    if not (name and (path := open_root(folder + slash).fetch(name)).is_file()):
        raise InputError(f"{uri}: there is no such file. Correct the path.")
    return path


def home() -> StorageRoot:
    """Where ledgers are kept, and a cluster's runs and converted cases. It is private to the data's owner."""
    return open_root(os.environ.get("SCANLOOM_STORE") or state_folder())
