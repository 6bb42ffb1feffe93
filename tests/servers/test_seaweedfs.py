"""SeaweedFS 4.09 loses conditional writes, and gives all multipart objects of as many parts the same ETag."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from loopback import ROOT
from samples import write_nifti
from single_steps import step_function

from scanloom.config.loading import load_config
from scanloom.data.splitting.ledger import read_ledger, update_ledger
from scanloom.errors import InputError
from scanloom.pipeline.run_folder import start_in_store
from scanloom.storage import lock, md5s
from scanloom.storage.checks import check_store
from scanloom.storage.root import home
from scanloom.storage.s3 import S3Root
from scanloom.storage.store import Manifest, Store

pytestmark = pytest.mark.servers

convert = step_function("convert")
fingerprint = step_function("fingerprint")

WRITER = """
import sys
from scanloom.data.splitting.ledger import read_ledger, update_ledger
read_ledger("m")
print(flush=True)
for name in sys.stdin:
    for number in range(10):
        update_ledger(name.strip(), lambda ledger: ledger.is_test.update({f"{sys.argv[1]}{number}": True}))
    print(flush=True)
"""
KILLED = """
import os
from scanloom.data.splitting.ledger import update_ledger
update_ledger("m", lambda ledger: os._exit(9))
"""
SHAPE = (32, 32, 16)


def upload_in_parts(bucket, key, content):
    at = {"Bucket": bucket.name, "Key": key}
    at["UploadId"] = bucket.s3.create_multipart_upload(**at)["UploadId"]
    etag = bucket.s3.upload_part(**at, PartNumber=1, Body=content)["ETag"]
    bucket.s3.complete_multipart_upload(**at, MultipartUpload={"Parts": [{"PartNumber": 1, "ETag": etag}]})


@pytest.fixture
def put_scan(seaweed_bucket, tmp_path):
    """Stores the scan of a seed. All have one size."""
    mask = np.zeros(SHAPE, np.uint8)
    mask[8:20, 8:20, 4:10] = 1
    write_nifti(tmp_path / "data/labels/a.nii", mask)
    seaweed_bucket.upload(tmp_path / "data", "data")

    def put(seed):
        scan = np.random.default_rng(seed).integers(200, size=SHAPE, dtype=np.uint8)
        upload_in_parts(seaweed_bucket, "data/images/a.nii", write_nifti(tmp_path / "a.nii", scan).read_bytes())

    return put


@pytest.fixture
def run(seaweed_bucket):
    return start_in_store(f"{seaweed_bucket.uri}/data", load_config(overrides={"name": "m"}), "1")


def test_the_store_passes_its_check(seaweed_bucket):
    check_store(home())
    assert not seaweed_bucket.names()


def test_two_writers_keep_all_their_ledger_updates(seaweed_bucket):
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        writers = [stack.enter_context(subprocess.Popen([sys.executable, "-c", WRITER, who], **pipes)) for who in "ab"]
        assert all(writer.stdout.readline() for writer in writers)
        for name in "xyz":  # without a lock, one round can be lucky
            for writer in writers:
                print(name, file=writer.stdin, flush=True)
            assert all(writer.stdout.readline() for writer in writers)
            assert len(read_ledger(name).is_test) == 20
    assert sorted(seaweed_bucket.names()) == [f"store/ledgers/{name}.json" for name in "xyz"]


def test_a_killed_writer_s_lock_is_taken_over_and_a_ledger_of_0_1_is_kept(seaweed_bucket, monkeypatch):
    home().write("ledgers/m.json", (ROOT / "tests/stored/0.1/pictures/ledger.json").read_bytes())
    earlier = read_ledger("m")
    assert subprocess.run([sys.executable, "-c", KILLED], check=False).returncode == 9
    assert len(seaweed_bucket.names()) == 2
    monkeypatch.setattr(lock, "ABANDONED_SECONDS", 1)
    started = time.monotonic()
    update_ledger("m", lambda ledger: ledger.is_test.update(new=True))
    assert time.monotonic() - started > 1 and seaweed_bucket.names() == ["store/ledgers/m.json"]
    earlier.is_test["new"] = True
    assert read_ledger("m") == earlier


def test_a_changed_multipart_scan_retrains_even_if_it_is_listed_as_before(put_scan, run):
    for seed in range(0, 40, 2):  # until both uploads fall in one second
        put_scan(seed)
        before, first = S3Root(run.data).entries(), fingerprint(run)
        put_scan(seed + 1)
        if S3Root(run.data).entries() == before:
            break
    else:
        pytest.fail("No two uploads were listed alike.")
    update_ledger("m", lambda ledger: setattr(ledger, "last_finished", first.signature))
    assert not fingerprint(run).is_unchanged
    with pytest.raises(InputError, match="changed after it was listed"):
        convert(run, first)
    changed = convert(run, fingerprint(run))
    put_scan(seed)
    assert fingerprint(run).is_unchanged, "the first content, uploaded again"
    assert convert(run, first).cases[0].pixel_digest != changed.cases[0].pixel_digest


def test_an_unchanged_multipart_scan_is_read_once(put_scan, run, monkeypatch):
    measure, read = S3Root.measure, []
    monkeypatch.setattr(S3Root, "measure", lambda self, entry: read.append(entry.name) or measure(self, entry))
    monkeypatch.setattr(md5s, "SETTLED_SECONDS", 1)
    put_scan(0)
    time.sleep(1.1)
    first = fingerprint(run).fingerprint
    assert (fingerprint(run).fingerprint, read) == (first, ["images/a.nii"])
    put_scan(1)
    assert fingerprint(run).fingerprint != first


def test_a_seal_shows_that_a_large_file_was_replaced(seaweed_bucket):
    store, size = Store(home(), home()), 9 << 20  # boto3's default is to upload this in two parts

    def make(folder):
        (folder / "large").write_bytes(os.urandom(size))
        return Manifest(key="step")

    store.reuse_or_make(Manifest, "step", make)
    assert store.has("step")
    make(store.folder("step"))
    store.send("step", "large")
    assert not store.has("step")
