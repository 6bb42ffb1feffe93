"""A prefix in S3."""

import atexit
import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from pathlib import Path

from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError
from filelock import FileLock

from scanloom.errors import InputError, ServerError
from scanloom.storage.copies import shared_folder
from scanloom.storage.files import replacing
from scanloom.storage.lock import locked
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.root import Entry, StorageRoot, below
from scanloom.storage.s3_client import is_outage, open_client, translating_errors

THREADS = 8
UPDATE_ATTEMPTS = 5
CHUNK_BYTES = 1 << 20
# An object that is uploaded in one request has its MD5 as its ETag. S3 takes up to 5 GB that way.
UPLOADS = TransferConfig(multipart_threshold=4 << 30, multipart_chunksize=64 << 20, preferred_transfer_client="classic")

_borrowed: dict[str, str] = {}  # the file that was borrowed last, by the root's URI


@cache
def _process_copies() -> Path:
    """The temporary folder for this process's local copies."""
    folder = tempfile.mkdtemp(prefix="scanloom-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _copies() -> Path:
    return shared_folder() or _process_copies()


def _download_lock(path: Path) -> FileLock:
    """A lock that keeps processes from downloading the same file twice. Paths are hashed onto 256 lock files."""
    return FileLock(_copies() / ".locks" / hashlib.sha256(bytes(path)).hexdigest()[:2])


def in_parallel[Item](work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Call `work` on each item in a thread pool. After an outage, only the unfinished items are retried.

    The wait happens in the calling thread, where a signal can end it.
    """
    remaining = dict(enumerate(items))

    def finish(index: int) -> None:
        work(remaining[index])
        del remaining[index]

    def attempt() -> None:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(finish, list(remaining)))

    retry_on_outage(attempt)()


def _is_plain(name: str) -> bool:
    """False for folder markers, and for keys that would lead out of a local folder."""
    return not {"", ".", ".."} & set(name.split("/"))


class S3Root(StorageRoot):
    def __init__(self, uri: str) -> None:
        self.uri = uri.rstrip("/")
        if not re.match(r"s3://[\w.-]+(/|$)", uri) or not _is_plain(self.uri.removeprefix("s3://")):
            raise InputError(f"{uri} is neither a local path nor of the form s3://BUCKET/PREFIX. Correct it.")
        self.bucket, _, self.prefix = f"{self.uri}/".removeprefix("s3://").partition("/")
        self._s3 = open_client()

    def local(self, name: str = "") -> Path:
        return below(_copies() / self.bucket / self.prefix, name)

    def send(self, *names: str) -> None:
        def upload(file: Path) -> None:
            key = self.prefix + file.relative_to(self.local()).as_posix()
            with translating_errors(self.uri):
                self._s3.upload_file(str(file), self.bucket, key, Config=UPLOADS)

        paths = [each for path in map(self.local, names) for each in (path, *path.rglob("*"))]
        in_parallel(upload, filter(Path.is_file, paths))

    def free(self, *names: str) -> None:
        for name in names:
            self.local(name).unlink(missing_ok=True)

    def checksums(self, name: str) -> dict[str, str]:
        return {entry.name: f"{entry.size} {entry.md5 or (entry.etag, entry.modified)}" for entry in self._below(name)}

    def fetch(self, name: str) -> Path:
        path = self.local(name)
        if path.exists():
            return path
        with _download_lock(path):
            if path.exists():  # another process has just downloaded it
                return path
            entries = self._below(name)
            if entries:
                with replacing(path) as scratch:
                    in_parallel(lambda each: self.download(each, scratch / Path(each.name).relative_to(name)), entries)
        return path

    def fetch_files(self, names: Iterable[str]) -> None:
        in_parallel(self._fetch_file, [name for name in names if not self.local(name).exists()])

    def borrow(self, name: str) -> Path:
        path = self.local(name)
        if not path.exists():
            earlier = _borrowed.pop(self.uri, None)
            if earlier:
                self.free(earlier)
            self.fetch_files([name])
            _borrowed[self.uri] = name
        return path

    def download(self, entry: Entry, path: Path, *, first_bytes: int | None = None) -> None:
        """Download exactly the object that was listed. Call it through `in_parallel`, which retries on an outage."""
        byte_range = {"Range": f"bytes=0-{first_bytes - 1}"} if first_bytes and entry.size > first_bytes else {}
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._listed_object(entry, **byte_range) as response:
            _save(response, path)
        if entry.measured_md5 and not byte_range:
            with path.open("rb") as stored:
                if _md5(iter(lambda: stored.read(CHUNK_BYTES), b"")) != entry.measured_md5:
                    raise self._changed(entry)

    def measure(self, entry: Entry) -> tuple[str, float]:
        """Read an object without keeping it. Return its MD5, and its age in seconds by the store's own clock."""
        with self._listed_object(entry) as response:
            md5 = _md5(response["Body"].iter_chunks(CHUNK_BYTES))
        date = response["ResponseMetadata"]["HTTPHeaders"].get("date")
        age = parsedate_to_datetime(date).timestamp() - entry.modified if date else 0
        return md5, age

    def entries(self) -> list[Entry]:
        return self.starting_with("")

    def read(self, name: str) -> bytes | None:
        return self._read(name)[0]

    @retry_on_outage
    def write(self, name: str, content: bytes) -> None:
        with translating_errors(self.uri):
            self._s3.put_object(**self._address(name), Body=content)

    @retry_on_outage
    def update(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        change = lru_cache(1)(change)  # if a slow change outlasts the lock, the next attempt reuses its result
        for _ in range(UPDATE_ATTEMPTS):
            with locked(self, name) as is_held:
                stored, etag = self._read(name)
                content = change(stored)
                if is_held() and self._replace(name, content, stored=stored, etag=etag, is_held=is_held):
                    return
        raise ServerError(
            f"{self.uri}/{name} could not be updated, because the store is too slow or too busy. Run again."
        )

    def exclusive(self, name: str) -> AbstractContextManager[object]:
        return locked(self, name)

    def delete(self, name: str) -> None:
        in_parallel(lambda entry: self._delete_once(entry.name), self._below(name))

    @retry_on_outage
    def delete_object(self, name: str) -> None:
        self._delete_once(name)

    @retry_on_outage
    def starting_with(self, start: str) -> list[Entry]:
        """The objects whose names start with `start`, sorted by name."""
        with translating_errors(self.uri):
            pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=self.prefix + start)
            entries = [
                Entry(
                    item["Key"].removeprefix(self.prefix), item["Size"], item["LastModified"].timestamp(), _etag(item)
                )
                for page in pages
                for item in page.get("Contents", [])
            ]
        # SeaweedFS does not list in order.
        return sorted((entry for entry in entries if _is_plain(entry.name)), key=lambda entry: entry.name)

    def _address(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + name}

    def _below(self, name: str) -> list[Entry]:
        return [entry for entry in self.starting_with(name) if f"{entry.name}/".startswith(f"{name}/")]

    def _fetch_file(self, name: str) -> None:
        path = self.local(name)
        with _download_lock(path):
            if path.exists():
                return
            with self._get(name) as response:
                if response:
                    with replacing(path) as scratch:
                        _save(response, scratch)

    @contextmanager
    def _get(self, name: str, **options: str) -> Iterator[dict | None]:
        """Yield the response, or None if there is no such object. A refused request raises."""
        with translating_errors(self.uri):
            try:
                response = self._s3.get_object(**self._address(name), **options)
            except self._s3.exceptions.NoSuchKey:
                response = None
            if response is None:
                yield None
            else:
                with closing(response["Body"]):
                    yield response

    @contextmanager
    def _listed_object(self, entry: Entry, **options: str) -> Iterator[dict]:
        """Get an object, and check that it is as listed. If-Match is not used, because some stores misread it."""
        with self._get(entry.name, **options) as response:
            if response is None or _etag(response) != entry.etag:
                raise self._changed(entry)
            if not options and response.get("ContentLength", entry.size) != entry.size:
                raise self._changed(entry)
            yield response

    def _changed(self, entry: Entry) -> InputError:
        return InputError(f"{self.uri}/{entry.name} changed after it was listed. Run again.")

    @retry_on_outage
    def _read(self, name: str) -> tuple[bytes | None, str]:
        with self._get(name) as response:
            return (response["Body"].read(), response.get("ETag", "")) if response else (None, "")

    def _replace(
        self, name: str, content: bytes, *, stored: bytes | None, etag: str, is_held: Callable[[], bool]
    ) -> bool:
        """Write `content` over `stored`, and return whether that succeeded.

        The lock keeps writers apart. Where conditional writes work, they also stop a writer that outlives its lock.
        """
        condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        client = open_client(resends=False)  # botocore would resend a write without asking whether the lock is held
        with translating_errors(self.uri):
            try:
                client.put_object(**self._address(name), Body=content, **condition)
                return True
            except ClientError as error:
                if is_outage(error):
                    raise
            current = self.read(name)
            if current == stored and is_held():  # the store does not support the condition, or misreads it
                client.put_object(**self._address(name), Body=content)
                return True
            return current == content

    def _delete_once(self, name: str) -> None:
        # GCS raises NoSuchKey for an object that is already deleted.
        with translating_errors(self.uri), suppress(self._s3.exceptions.NoSuchKey):
            self._s3.delete_object(**self._address(name))


def _save(response: dict, path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(response["Body"], file, CHUNK_BYTES)


def _etag(metadata: dict) -> str:
    return str(metadata.get("ETag", "")).removeprefix("W/").strip('"').lower()


def _md5(chunks: Iterable[bytes]) -> str:
    md5 = hashlib.md5(usedforsecurity=False)
    for chunk in chunks:
        md5.update(chunk)
    return md5.hexdigest()
