"""A prefix in S3."""

import atexit
import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar

from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError
from filelock import FileLock

from scanloom.errors import InputError, ServerError
from scanloom.storage.copies import shared_folder
from scanloom.storage.files import replacing
from scanloom.storage.lock import locked
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.root import Entry, StorageRoot, below
from scanloom.storage.s3_client import explained, is_outage, open_client

Item = TypeVar("Item")

THREADS = 8
UPDATE_ATTEMPTS = 5
CHUNK_BYTES = 1 << 20
# An object that is uploaded in one request has its MD5 as its ETag. S3 takes up to 5 GB that way.
UPLOADS = TransferConfig(multipart_threshold=4 << 30, multipart_chunksize=64 << 20, preferred_transfer_client="classic")

_borrowed: dict[str, str] = {}  # by place: the file that was borrowed last


@cache
def _mirror() -> Path:
    """This process's local copies."""
    folder = tempfile.mkdtemp(prefix="scanloom-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _copies() -> Path:
    return shared_folder() or _mirror()


def _download_lock(path: Path) -> FileLock:
    """So that processes which share copies fetch a file once. Files share locks, or those would grow with the data."""
    return FileLock(_copies() / ".locks" / hashlib.sha256(bytes(path)).hexdigest()[:2])


def in_parallel(work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """An outage is waited out in this thread, where a signal can end the wait. What is done is not done again."""
    left = dict(enumerate(items))

    def finish(place: int) -> None:
        work(left[place])
        del left[place]

    def attempt() -> None:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(finish, list(left)))

    retry_on_outage(attempt)()


def _is_plain(name: str) -> bool:
    """Folder markers, and keys that would lead out of a local folder, are not."""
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
            with explained(self.uri):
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
            if not path.exists() and (entries := self._below(name)):
                with replacing(path) as scratch:
                    in_parallel(lambda each: self.download(each, scratch / Path(each.name).relative_to(name)), entries)
        return path

    def fetch_files(self, names: Iterable[str]) -> None:
        in_parallel(self._fetch_file, [name for name in names if not self.local(name).exists()])

    def borrow(self, name: str) -> Path:
        path = self.local(name)
        if not path.exists():
            if earlier := _borrowed.pop(self.uri, None):
                self.free(earlier)
            self.fetch_files([name])
            _borrowed[self.uri] = name
        return path

    def download(self, entry: Entry, path: Path, *, first_bytes: int | None = None) -> None:
        """Get the very object that was listed. Call it through `in_parallel`, which waits out an outage."""
        part = {"Range": f"bytes=0-{first_bytes - 1}"} if first_bytes and entry.size > first_bytes else {}
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._listed_object(entry, **part) as answer:
            _save(answer, path)
        if entry.measured_md5 and not part:
            with path.open("rb") as stored:
                if _md5(iter(lambda: stored.read(CHUNK_BYTES), b"")) != entry.measured_md5:
                    raise self._changed(entry)

    def measure(self, entry: Entry) -> tuple[str, float]:
        """Read an object without keeping it. Return its MD5, and its age in seconds by the store's own clock."""
        with self._listed_object(entry) as answer:
            md5 = _md5(answer["Body"].iter_chunks(CHUNK_BYTES))
        date = answer["ResponseMetadata"]["HTTPHeaders"].get("date")
        return md5, parsedate_to_datetime(date).timestamp() - entry.modified if date else 0

    def entries(self) -> list[Entry]:
        return self.starting_with("")

    def read(self, name: str) -> bytes | None:
        return self._read(name)[0]

    @retry_on_outage
    def write(self, name: str, content: bytes) -> None:
        with explained(self.uri):
            self._s3.put_object(**self._at(name), Body=content)

    @retry_on_outage
    def update(self, name: str, change: Callable[[bytes | None], bytes]) -> None:
        change = lru_cache(1)(change)  # one that outlasts the lock is not worked out again
        for _ in range(UPDATE_ATTEMPTS):
            with locked(self, name) as is_held:
                stored, etag = self._read(name)
                content = change(stored)
                if is_held() and self._replace(name, content, stored, etag, is_held):
                    return
        raise ServerError(f"{self.uri}/{name} could not be updated, as the store is too slow or too busy. Run again.")

    def delete(self, name: str) -> None:
        in_parallel(lambda entry: self._delete_once(entry.name), self._below(name))

    @retry_on_outage
    def delete_object(self, name: str) -> None:
        self._delete_once(name)

    @retry_on_outage
    def starting_with(self, start: str) -> list[Entry]:
        with explained(self.uri):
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

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + name}

    def _below(self, name: str) -> list[Entry]:
        return [entry for entry in self.starting_with(name) if f"{entry.name}/".startswith(f"{name}/")]

    def _fetch_file(self, name: str) -> None:
        path = self.local(name)
        with _download_lock(path):
            if path.exists():
                return
            with self._get(name) as answer:
                if answer:
                    with replacing(path) as scratch:
                        _save(answer, scratch)

    @contextmanager
    def _get(self, name: str, **options: str) -> Iterator[dict | None]:
        """None if the store says that there is no such object. A refusal is never taken for that."""
        with explained(self.uri):
            try:
                answer = self._s3.get_object(**self._at(name), **options)
            except self._s3.exceptions.NoSuchKey:
                answer = None
            if answer is None:
                yield None
            else:
                with closing(answer["Body"]):
                    yield answer

    @contextmanager
    def _listed_object(self, entry: Entry, **options: str) -> Iterator[dict]:
        """The answer is compared here, because some stores ignore or misread If-Match."""
        with self._get(entry.name, **options) as answer:
            if answer is None or _etag(answer) != entry.etag:
                raise self._changed(entry)
            if not options and answer.get("ContentLength", entry.size) != entry.size:
                raise self._changed(entry)
            yield answer

    def _changed(self, entry: Entry) -> InputError:
        return InputError(f"{self.uri}/{entry.name} changed after it was listed. Run again.")

    @retry_on_outage
    def _read(self, name: str) -> tuple[bytes | None, str]:
        with self._get(name) as answer:
            return (answer["Body"].read(), answer.get("ETag", "")) if answer else (None, "")

    def _replace(self, name: str, content: bytes, stored: bytes | None, etag: str, is_held: Callable[[], bool]) -> bool:
        """The lock keeps writers apart. Where conditional writes work, they also stop one that outlives its lock."""
        condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        client = open_client(resends=False)  # botocore would resend a write without asking whether the lock is held
        with explained(self.uri):
            try:
                client.put_object(**self._at(name), Body=content, **condition)
                return True
            except ClientError as error:
                if is_outage(error):
                    raise
            current = self.read(name)
            if current == stored and is_held():  # the store lacks the condition, or misreads it
                client.put_object(**self._at(name), Body=content)
                return True
            return current == content

    def _delete_once(self, name: str) -> None:
        with explained(self.uri), suppress(self._s3.exceptions.NoSuchKey):  # GCS's answer if it has gone already
            self._s3.delete_object(**self._at(name))


def _save(answer: dict, path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(answer["Body"], file, CHUNK_BYTES)


def _etag(facts: dict) -> str:
    return str(facts.get("ETag", "")).removeprefix("W/").strip('"').lower()


def _md5(chunks: Iterable[bytes]) -> str:
    md5 = hashlib.md5(usedforsecurity=False)
    for chunk in chunks:
        md5.update(chunk)
    return md5.hexdigest()
