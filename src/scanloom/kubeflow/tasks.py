"""The training pipeline's tasks, between the first and the last.

Each task runs the steps that the graph assigns to its pod. Some tasks then write a page for the UI, or estimate
the next pods' resources.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

from scanloom.kubeflow.environment import thread_limits, usable_cpus
from scanloom.kubeflow.notes import OUTCOME
from scanloom.kubeflow.outputs import Outputs, yes_or_no
from scanloom.kubeflow.pages import describe_audit, describe_model
from scanloom.kubeflow.sizes import size_of_scans, size_of_training
from scanloom.kubeflow.task import PodRunner, opened, take_gpus
from scanloom.pipeline import graph
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.steps.convert import convert_shard, count_new
from scanloom.pipeline.steps.fingerprint import Listed
from scanloom.progress import say
from scanloom.signals import on_signals
from scanloom.storage.copies import shared_local_copies


def run_pod(run_folder: str, name: str) -> None:
    """The task of a pod that only runs its steps."""
    pod = next(pod for pod in graph.PODS if pod.name == name)
    with opened(name, run_folder) as runner:
        if pod.uses_gpu:
            take_gpus(runner.pool)
        runner.run_pod(pod)


def convert(run_folder: str, part: str) -> None:
    """Convert one shard of the new cases. `part` is a text such as "2 of 5"."""
    shard, shards = map(int, part.split(" of "))
    with opened("convert", run_folder, part=shard) as runner:
        converted = convert_shard(runner.run, runner.result("fingerprint", Listed), shard - 1, shards)
        say(f"Scans converted: {converted}")


def audit(run_folder: str, page: str) -> Outputs:
    with opened("audit", run_folder) as runner:
        split = audit_and_split(runner, page)
        return size_of_scans(split, [runner.run.config]).outputs(runner.pool)


def audit_and_split(runner: PodRunner, page: str) -> Split:
    listed = runner.result("fingerprint", Listed)
    say(f"New scans to convert: {count_new(runner.run, listed)}")
    runner.run_pod(graph.AUDIT)
    split = runner.result("split", Split)
    Path(page).write_text(describe_audit(split), encoding="utf-8")
    return split


def preprocess(run_folder: str) -> Outputs:
    from scanloom.pipeline.steps.preprocess import Prepared
    from scanloom.pipeline.steps.search import will_search

    with opened("preprocess", run_folder) as runner:
        runner.run_pod(graph.PREPROCESS)
        split = runner.result("split", Split)
        prepared = runner.result("preprocess", Prepared)
        searches = will_search(split, prepared)
        # The search pod will be skipped. Run its step here, or each fold's pod would run that step in parallel.
        if not searches:
            runner.run_pod(graph.SEARCH)
        size = size_of_training(split, runner.run.config, prepared)
        return size.outputs(runner.pool) | {"Output": yes_or_no(searches)}


def train(run_folder: str, fold: int) -> None:
    with opened("train", run_folder, part=fold) as runner:
        gpus = int(runner.pool.gpus)
        take_gpus(runner.pool, gpus)
        if gpus < 2:
            runner.run_pod(graph.TRAIN, fold)
        else:
            _train_with_torchrun(run_folder, fold, gpus)


def _train_with_torchrun(run_folder: str, fold: int, gpus: int) -> None:
    """Run `worker.py` once for each GPU."""
    torchrun = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={gpus}"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [*torchrun, "-m", "scanloom.kubeflow.worker", run_folder, str(fold)]
    with shared_local_copies():
        environment = os.environ | thread_limits(usable_cpus() // gpus)
        # The workers run in their own process group. Each worker then gets a signal only once, and has time to save a
        # checkpoint.
        workers = subprocess.Popen(command, env=environment, start_new_session=True)
        with on_signals(workers.terminate, signal.SIGINT, signal.SIGTERM):
            if workers.wait():
                raise SystemExit(f"Training ended with status {workers.returncode}. The cause is above.")


def register(run_folder: str) -> None:
    from scanloom.pipeline.steps.report import Reported, describe_registration

    with opened("register", run_folder) as runner:
        runner.run_pod(graph.REGISTER)
        reported = runner.result("report", Reported)
        say(describe_registration(reported.version))
        runner.notes.write(OUTCOME, describe_model(reported, runner.result("split", Split)))
