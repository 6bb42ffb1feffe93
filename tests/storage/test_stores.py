"""Faults that the real test servers do not have. A small fake S3 on loopback simulates each of them."""

import hashlib
import io
import threading
from contextlib import closing
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pytest
import SimpleITK
from layout_samples import write_tree
from loopback import free_port
from samples import write_2d_dataset, write_dicom, write_nifti

from scanloom.data.layouts import bucket
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.data.splitting.ledger import read_ledger
from scanloom.errors import InputError, OutageError, ServerError
from scanloom.pipeline.working_set import Limits, WorkingSet, case_files
from scanloom.storage import lock, s3_client
from scanloom.storage.case_files import CaseFiles
from scanloom.storage.checks import check_store
from scanloom.storage.copies import disk_limit_bytes, shared_local_copies
from scanloom.storage.root import home, open_root
from scanloom.storage.store import Manifest, Store
from scanloom.training.sampling import PatchSampler


@dataclass
class FakeS3:
    objects: dict = field(default_factory=dict)
    headers: list = field(default_factory=list)  # the header names of all requests
    requests: list = field(default_factory=list)  # the method and key of each request
    faults: set = field(default_factory=set)

    def etag(self, key):
        return f'"{hashlib.md5(b"x" if "one etag" in self.faults else self.objects[key]).hexdigest()}"'

    def answer(self, method, key, query, headers, body):
        """The status, and the content or the error's code."""
        self.headers += [name.lower() for name in headers]
        self.requests.append((method, key))
        if "one busy answer" in self.faults and (method, key) == ("PUT", "store/file"):
            self.faults.remove("one busy answer")
            return 503, "SlowDown"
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


def test_the_check_does_not_wait_for_an_unreachable_store(monkeypatch):
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "10")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(OutageError):
        check_store(open_root("s3://bucket/store"))


def test_a_negative_wait_means_no_waiting(s3, monkeypatch):
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "-1")
    home().write("file", b"new")
    assert s3.objects == {"store/file": b"new"}


def test_the_check_leaves_a_local_folder_as_it_was(tmp_path):
    for folder in tmp_path, tmp_path / "new/store":
        check_store(open_root(folder))
        assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written to"):
        check_store(open_root(tmp_path / "file/store"))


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


def test_a_failed_update_is_repeated_only_under_a_new_lock(s3, monkeypatch):
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "1")
    s3.faults.add("one busy answer")
    home().update("file", lambda stored: b"new")
    written = [key.partition("-")[0] for method, key in s3.requests if method == "PUT"]
    assert written == ["store/file.lock", "store/file"] * 2 and s3.objects == {"store/file": b"new"}


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_step_whose_files_are_deleted_meanwhile_is_not_sealed(s3, is_resumed):
    store = Store(home(), home())

    def make(folder, delete_before=None):
        files = CaseFiles(store, "step")
        for name in "0.npy", "1.npy":
            if name == delete_before:
                home().delete("work")
            if not files.are_uploaded(name):
                (folder / name).write_bytes(b"case")
                files.upload(name)
        return Manifest(key="step")

    if is_resumed:
        CaseFiles(store, "step")
        home().write("work/step/0.npy", b"case")
    with pytest.raises(InputError, match="has lost the result of step"):
        store.reuse_or_make(Manifest, "step", lambda folder: make(folder, delete_before="1.npy"))
    assert not store.has("step")
    store.reuse_or_make(Manifest, "step", make)
    assert store.has("step") and store.sizes("step").keys() >= {"0.npy", "1.npy"}


@pytest.fixture
def open_working_set(s3):
    """Opens a working set of eight cases, each filled with its index. The window holds three."""
    for index in range(8):
        arrays = np.full((1, 8, 8), index, np.float32), np.zeros((1, 8, 8), np.uint8), np.ones(1, bool), np.zeros(0)
        for name, array in zip(case_files(index), arrays, strict=True):
            np.save(file := io.BytesIO(), array)
            s3.objects[f"store/work/step/{name}"] = file.getvalue()
    size = sum(map(len, s3.objects.values())) // 8
    with shared_local_copies():
        yield lambda: WorkingSet(Store(home(), home()), "step", dict.fromkeys(range(8), ""), Limits(5 * size, size, 0))


def test_training_refuses_to_start_without_one_of_its_cases(s3, open_working_set):
    home().delete("work/step/3-image.npy")
    with pytest.raises(InputError, match="has lost the result of step"):
        open_working_set()


def test_the_disk_follows_the_window_forwards_and_backwards(open_working_set):
    working_set = open_working_set()
    cases, folder = working_set.cases(range(8)), home().local("work/step")
    for step in 0, 1, 2, 1, 7, 8, 30, 0:
        window = {int(case.image.max()) for case in cases.at_step(step)}
        on_disk = {int(file.name[0]) for file in folder.glob("?-image.npy")}
        assert len(window) == 3 and window <= on_disk and len(on_disk) <= 5
    working_set.release()
    assert not list(folder.iterdir())


def test_validation_downloads_each_case_once(s3, open_working_set):
    sampler = PatchSampler(open_working_set().cases([0, 1, 2, 3, 4, 5, 0, 1]), (4, 4), 8, (1, 1))
    batches = sampler.draw_validation(12, np.random.default_rng(0))
    assert sum(key.endswith("image.npy") for _, key in s3.requests) == 6
    assert [(batch.images.shape, batch.known.shape) for batch in batches] == [((8, 1, 4, 4), (8, 1))] * 12
    assert all(len(batch.images.unique()) > 2 for batch in batches), "a batch still mixes cases"


def test_listing_a_pacs_export_keeps_only_the_headers_of_slices(s3, monkeypatch, tmp_path):
    for patient in "ab":
        write_dicom(tmp_path / "pacs", np.zeros((100, 100, 3)), np.eye(4), patient=patient)
    s3.objects |= {f"pacs/{file.name}": file.read_bytes() for file in (tmp_path / "pacs").iterdir()}
    find_cases, sizes = bucket.find_cases, []

    def noting_sizes(folder, *args, **options):
        sizes.extend(file.stat().st_size for file in folder.iterdir())
        return find_cases(folder, *args, **options)

    def cases_in(uri):
        data = open_data(uri, DataSettings(), with_labels=False)
        return {source.name: sorted(path.name for path in source.paths) for source in data.sources}

    monkeypatch.setattr(bucket, "find_cases", noting_sizes)
    assert cases_in("s3://bucket/pacs") == cases_in(str(tmp_path / "pacs"))
    assert len(sizes) == 6 and max(sizes) < 2000


@pytest.mark.parametrize("data", ["paired", "lits", "sheet", "sheet/other.csv", "paired/images/a.png"])
def test_a_layout_lists_the_same_cases_and_problems_in_s3_as_in_a_folder(s3, tmp_path, data):
    root = tmp_path / "data"
    write_2d_dataset(root / "paired", "abc")
    (root / "paired/images/c.png").rename(root / "paired/images/b.tif")
    for name in "volume-1", "segmentation-1", "segmentation-2":
        write_nifti(root / f"lits/{name}.nii", np.ones((2, 2, 2), np.uint8))
    (root / "lits/dataset.json").write_text('{"labels": {"kidney": 1}}')
    write_2d_dataset(root / "sheet", "ab")
    for name in "cases.csv", "other.csv":
        (root / "sheet" / name).write_text("image,split\nimages/a.png,test\nimages/b.png,holdout\n")
    s3.objects |= {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*.*")}

    def listing(prefix):
        found = open_data(f"{prefix}/{data}", DataSettings())
        problems = found.problems + found.stray_problems() + [p for each in found.sources for p in each.problems]
        assert all(problem.fix and problem.cause.startswith(f"{prefix}/") for problem in problems)
        cases = {each.name: [path.relative_to(found.root) for path in each.paths] for each in found.sources}
        return cases, found.label_names, [problem.replace(prefix, "") for problem in problems]

    assert listing("s3://bucket") == listing(str(root))


def test_patterns_are_inferred_in_s3_from_a_few_files(s3, tmp_path):
    write_tree(tmp_path, "{}/one.nii", "{}/other.nii", [f"case{number}" for number in range(40)])
    s3.objects |= {f"data/{file.relative_to(tmp_path)}": file.read_bytes() for file in tmp_path.rglob("*.nii")}
    found = open_data("s3://bucket/data", DataSettings(), with_files=True)
    assert found.patterns.masks == ("{case}/other.nii",)
    assert [(group.what, len(group.files)) for group in found.files] == [("scans", 40), ("labels", 40)]
    assert len([key for method, key in s3.requests if method == "GET"]) <= 16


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


def test_data_files_and_cines_are_found_in_a_bucket(s3, tmp_path):
    cine = np.arange(4 * 3 * 2 * 5, dtype=np.uint8).reshape(5, 2, 3, 4)
    for folder, array in ("images", cine), ("labels", (cine == 30).astype(np.uint8)):
        (tmp_path / folder).mkdir()
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(array, isVector=False), tmp_path / folder / "a.mhd")
    s3.objects |= {f"data/{file.relative_to(tmp_path)}": file.read_bytes() for file in tmp_path.glob("*/a.*")}
    data = open_data("s3://bucket/data", DataSettings())
    (source,) = data.sources
    assert source.name == "a_frame02" and len(source.objects) == 4
    np.testing.assert_array_equal(load_case(data, source, DataSettings()).images[0].array[0], cine[1].T)
    assert bucket.why_waiting(data, source, channels=1, settle_minutes=0) is None
    del s3.objects["data/images/a.raw"]
    (source,) = open_data("s3://bucket/data", DataSettings()).sources
    assert "data file of images/a.mhd" in bucket.why_waiting(data, source, channels=1, settle_minutes=0)
