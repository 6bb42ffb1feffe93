"""Measures the peak local disk use of `preprocess` from S3, on 20 and on 200 phantoms. Needs `minio` on the PATH.

The step runs in a process of its own with an empty temporary folder, as in a pod.
That folder's allocated blocks are counted every two milliseconds.
Training on the 200 phantoms is then timed twice: with disk space for all cases, and for a quarter of them.
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import boto3
from common import hardware, use_own_state

from scanloom.config.loading import load_config
from scanloom.data.phantoms import write_phantoms
from scanloom.pipeline.graph import step_named
from scanloom.pipeline.run_folder import Run, start_in_store
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.storage.copies import shared_local_copies
from scanloom.storage.root import open_root

SHAPE = (64, 64, 48)
COUNTS = (20, 200)
SETTINGS = {"steps": 100, "search.enabled": False, "plan.patch": [32, 32, 32], "plan.batch": 2, "plan.members": 1}
KEY, SECRET = "benchmark", "benchmark-secret"


@contextmanager
def minio(folder: Path) -> Iterator[None]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(MINIO_ROOT_USER=KEY, MINIO_ROOT_PASSWORD=SECRET)
    os.environ.update(MINIO_UPDATE="off", MINIO_BROWSER="off", MINIO_CALLHOME_ENABLE="off")
    os.environ.update(AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET, AWS_DEFAULT_REGION="us-east-1")
    os.environ.update(AWS_ENDPOINT_URL=f"http://{address}", AWS_EC2_METADATA_DISABLED="true")
    command = ["minio", "server", "--quiet", "--certs-dir", folder / "certs", "--address", address, folder / "minio"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urlopen(f"http://{address}/minio/health/cluster", timeout=5):
                    break
                time.sleep(0.3)
            yield
        finally:
            server.kill()


def allocated_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += 512 * Path(parent, name).stat().st_blocks
    return total


def measure(root: Path, count: int) -> int:
    write_phantoms(root / "data", count=count, shape=SHAPE)
    open_root("s3://bench").copy_in(f"data-{count}", root / "data")
    run = start_in_store(f"s3://bench/data-{count}", load_config(overrides={"name": f"m{count}", **SETTINGS}), "1")
    runner = Runner(run)
    runner.run_until("plan")
    keys = [runner.find(name).key for name in step_named("preprocess").inputs]
    disk, peak = root / "disk", 0
    disk.mkdir()
    with subprocess.Popen([sys.executable, __file__, run.folder, *keys], env=os.environ | {"TMPDIR": disk}) as pod:
        while pod.poll() is None:
            peak = max(peak, allocated_bytes(disk))
            time.sleep(0.002)
    if pod.returncode:
        raise SystemExit("preprocess failed")
    stored = sum(entry.size for entry in run.store.work.entries() if entry.name.endswith(".npy"))
    print(f"{count} cases: a peak of {peak / 1e6:.2f} MB, for {stored / 1e6:.1f} MB stored", flush=True)
    if count == COUNTS[-1]:
        time_training(runner)
    return peak


def time_training(runner: Runner) -> None:
    runner.run_until("search")
    prepared = runner.result("preprocess", Prepared)
    for share in 2, 0.25, 2, 0.25:
        os.environ["SCANLOOM_DISK_GB"] = str(share * prepared.stored_bytes / 1e9)
        with shared_local_copies():
            trained = runner.call(step_named("train"), fold=0)
        print(f"Room for {min(share, 1):.0%} of the cases: {trained.history.seconds:.1f} s of training", flush=True)
        for folder in trained.key, "checkpoints":
            runner.run.store.work.delete(f"work/{folder}")


def preprocess_alone(folder: str, *keys: str) -> None:
    runner = Runner(Run.open(folder))
    step = step_named("preprocess")
    for name, key in zip(step.inputs, keys, strict=True):
        runner.keep(name, runner.run.store.load(step_named(name).result_type, key))
    runner.run_step(step)


def main() -> None:
    with TemporaryDirectory() as folder, minio(Path(folder)):
        use_own_state(Path(folder))
        os.environ["SCANLOOM_STORE"] = "s3://bench/store"
        boto3.client("s3").create_bucket(Bucket="bench")
        few, many = (measure(Path(folder, str(count)), count) for count in COUNTS)
    print(f"{many / few:.2f} times the disk, on {hardware()}")


if __name__ == "__main__":
    if sys.argv[1:]:
        preprocess_alone(*sys.argv[1:])
    else:
        main()
