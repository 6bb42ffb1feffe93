"""Stores with faults that no server at hand has. A small S3 on loopback plays each of them."""

import hashlib
import threading
from contextlib import closing
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from loopback import free_port

from scanloom.cases.ledger import read_ledger
from scanloom.errors import InputError, OutageError, ServerError
from scanloom.storage import lock, s3_client
from scanloom.storage.checks import check_store
from scanloom.storage.place import disk_limit_bytes, home, open_place


@dataclass
class FakeS3:
    objects: dict = field(default_factory=dict)
    headers: list = field(default_factory=list)  # the names, of all requests
    faults: set = field(default_factory=set)

    def etag(self, key):
        return f'"{hashlib.md5(b"x" if "one etag" in self.faults else self.objects[key]).hexdigest()}"'

    def answer(self, method, key, query, headers, body):
        """The status, and the content or the error's code."""
        self.headers += [name.lower() for name in headers]
        if f"no {method}" in self.faults:
            return 403, "AccessDenied"
        if "no conditions" in self.faults and ("If-Match" in headers or "If-None-Match" in headers):
            return 501, "NotImplemented"
        if method == "LIST":
            keys = [key for key in self.objects if key.startswith(query["prefix"][0]) and "lags" not in self.faults]
            items = "".join(
                f"<Contents><Key>{key}</Key><Size>{len(self.objects[key])}</Size><ETag>{self.etag(key)}</ETag>"
                "<LastModified>2020-01-01T00:00:00Z</LastModified></Contents>"
                for key in keys
            )
            return 200, f"<ListBucketResult>{items}</ListBucketResult>".encode()
        if method == "GET":
            if key in self.objects:
                return 200, self.objects[key]
            return (403, "AccessDenied") if "no LIST" in self.faults else (404, "NoSuchKey")
        if method == "DELETE":
            self.objects.pop(key, None)
        elif "misreads conditions" in self.faults and "If-Match" in headers:
            return 412, "PreconditionFailed"
        else:
            self.objects[key] = body
        return 200, b""


@pytest.fixture
def s3(monkeypatch):
    fake = FakeS3()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def respond(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            key = unquote(url.path).removeprefix("/bucket").lstrip("/")
            status, reply = fake.answer(self.command if key else "LIST", key, parse_qs(url.query), self.headers, body)
            content = reply if status == 200 else f"<Error><Code>{reply}</Code></Error>".encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            if key in fake.objects:
                self.send_header("ETag", fake.etag(key))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_PUT = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SCANLOOM_STORE", "s3://bucket/store")
        for option in s3_client.CHECKSUM_OPTIONS:
            monkeypatch.delenv(f"AWS_{option.upper()}", raising=False)
        s3_client._client.cache_clear()
        yield fake
        with closing(s3_client.open_client()):
            server.shutdown()
        s3_client._client.cache_clear()


@pytest.mark.parametrize("fault", ["ignores conditions", "no conditions", "misreads conditions"])
def test_a_store_needs_no_conditional_requests(s3, fault):
    s3.faults.add(fault)
    check_store(home())
    assert not s3.objects


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("no PUT", "right s3:PutObject"),
        ("no GET", "right s3:GetObject"),
        ("no LIST", "right s3:ListBucket"),
        ("no DELETE", "right s3:DeleteObject"),
        ("lags", "s3://bucket/store does not list an object that was just written"),
        ("one etag", "s3://bucket/store lists a changed object with its earlier ETag"),
    ],
)
def test_the_check_names_what_a_store_lacks(s3, fault, message):
    s3.faults.add(fault)
    with pytest.raises(ServerError, match=message):
        check_store(home())
    assert not s3.objects or fault == "no DELETE"


def test_the_check_does_not_wait_for_a_store_that_is_away(monkeypatch):
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "10")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(OutageError):
        check_store(open_place("s3://bucket/store"))


def test_the_check_leaves_a_local_folder_as_it_was(tmp_path):
    for folder in tmp_path, tmp_path / "new/store":
        check_store(open_place(folder))
        assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written to"):
        check_store(open_place(tmp_path / "file/store"))


def test_a_refused_ledger_is_not_taken_for_a_new_one(s3):
    s3.faults.add("no LIST")
    with pytest.raises(ServerError, match="s3:ListBucket"):
        read_ledger("m")


def test_a_store_whose_listing_lags_gets_no_update(s3):
    s3.faults.add("lags")
    with pytest.raises(ServerError, match="read-after-write"):
        home().update("file", lambda stored: b"new")
    assert not s3.objects


def test_a_writer_that_lost_its_lock_starts_again(s3, monkeypatch):
    monkeypatch.setattr(lock, "ABANDONED_SECONDS", 0.1)

    def pause_while_another_writes(stored):
        if stored is None:
            home().update("file", lambda stored: b"other")
        return (stored or b"") + b", own"

    home().update("file", pause_while_another_writes)
    assert s3.objects == {"store/file": b"other, own"}


def test_a_changed_object_is_refused_by_a_store_that_ignores_if_match(s3, tmp_path):
    home().write("scan", b"one")
    (listed,) = home().entries()
    home().write("scan", b"two")
    with pytest.raises(InputError, match="changed after it was listed"):
        home().download(listed, tmp_path / "scan")


@pytest.mark.parametrize("asked_in", [None, "environment", "profile"])
def test_optional_checksums_are_sent_only_if_the_user_asks(s3, asked_in, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    for option in s3_client.CHECKSUM_OPTIONS:
        monkeypatch.setenv(f"AWS_{option.upper()}", "when_supported" if asked_in == "environment" else "")
    if asked_in == "profile":
        lines = [f"{option} = when_supported" for option in s3_client.CHECKSUM_OPTIONS]
        (tmp_path / "config").write_text("\n".join(["[default]", *lines]))
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/file").write_bytes(b"content")
    home().copy_in("folder", tmp_path / "folder")
    home().write("file", b"content")
    assert home().read("file") == b"content"
    sent = [name for name in s3.headers if name.startswith("x-amz-checksum")]
    assert len(sent) == (3 if asked_in else 0)


def test_the_disk_limit_is_a_positive_number_of_gigabytes(monkeypatch):
    for value, expected in ("", 50e9), ("0.5", 5e8):
        monkeypatch.setenv("SCANLOOM_DISK_GB", value)
        assert disk_limit_bytes() == expected
    for value in "50Gi", "0", "inf":
        monkeypatch.setenv("SCANLOOM_DISK_GB", value)
        with pytest.raises(InputError, match="SCANLOOM_DISK_GB"):
            disk_limit_bytes()
