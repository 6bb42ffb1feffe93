"""What the training pipeline's tasks do, between the first and the last.

Each task is a process of its own, and imports only the steps that it calls.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from scanloom.kubeflow.environment import thread_limits, usable_cpus
from scanloom.kubeflow.notes import OUTCOME
from scanloom.kubeflow.outputs import Outputs, yes_or_no
from scanloom.kubeflow.pages import describe_audit, describe_model
from scanloom.kubeflow.sizes import size_of_scans, size_of_training
from scanloom.kubeflow.task import Task, opened, take_gpus
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.steps.fingerprint import Listed
from scanloom.progress import say
from scanloom.signals import on_signals
from scanloom.storage.copies import shared_local_copies

if TYPE_CHECKING:
    from scanloom.pipeline.steps.plan import Planned
    from scanloom.pipeline.steps.search import Searched
    from scanloom.pipeline.steps.super_resolve import SuperResolved


def convert(run_folder: str, part: str) -> None:
    """`part` is such as "2 of 5"."""
    from scanloom.pipeline.steps.convert import convert_shard

    shard, shards = map(int, part.split(" of "))
    with opened(f"convert-{shard}", run_folder) as task:
        say(f"Scans converted: {convert_shard(task.run, task.get(Listed), shard - 1, shards)}")


def audit(run_folder: str, page: str) -> Outputs:
    with opened("audit", run_folder) as task:
        return size_of_scans(audit_and_split(task, page), [task.run.config]).outputs(task.pool)


def audit_and_split(task: Task, page: str) -> Split:
    from scanloom.pipeline.steps.convert import convert, count_new
    from scanloom.pipeline.steps.split import split

    listed = task.get(Listed)
    say(f"New scans to convert: {count_new(task.run, listed)}")
    cases = task.keep(split(task.run, convert(task.run, listed)))
    Path(page).write_text(describe_audit(cases), encoding="utf-8")
    return cases


def super_resolve(run_folder: str) -> None:
    with opened("super_resolve", run_folder) as task:
        take_gpus(task.pool)
        _resolved(task, task.get(Split))


def plan(run_folder: str) -> None:
    with opened("plan", run_folder) as task:
        take_gpus(task.pool)
        split = task.get(Split)
        _planned(task, split, _resolved(task, split))


def preprocess(run_folder: str) -> Outputs:
    from scanloom.pipeline.steps.preprocess import preprocess
    from scanloom.pipeline.steps.search import will_search

    with opened("preprocess", run_folder) as task:
        split = task.get(Split)
        resolved = _resolved(task, split)
        prepared = task.keep(preprocess(task.run, split, resolved, _planned(task, split, resolved)))
        if not will_search(split, prepared):
            _searched(task, split)  # which only notes why not
        size = size_of_training(split, task.run.config, prepared)
        return size.outputs(task.pool) | {"Output": yes_or_no(will_search(split, prepared))}


def search(run_folder: str) -> None:
    with opened("search", run_folder) as task:
        take_gpus(task.pool)
        _searched(task, task.get(Split))


def train(run_folder: str, fold: int) -> None:
    """With several GPUs, run a process on each."""
    with opened(f"train-{fold}", run_folder) as task:
        gpus = int(task.pool.gpus)
        take_gpus(task.pool, gpus)
        if gpus < 2:
            train_fold(task, fold)
            return
        torchrun = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={gpus}"]
        torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        command = [*torchrun, "-m", "scanloom.kubeflow.worker", run_folder, str(fold)]
        with shared_local_copies():
            environment = os.environ | thread_limits(usable_cpus() // gpus)
            # In a session of their own, so that they get a signal only once, and save a checkpoint.
            workers = subprocess.Popen(command, env=environment, start_new_session=True)
            with on_signals(workers.terminate, signal.SIGINT, signal.SIGTERM):
                if workers.wait():
                    raise SystemExit(f"Training ended with status {workers.returncode}. The cause is above.")


def train_fold(task: Task, fold: int) -> None:
    from scanloom.pipeline.steps.preprocess import Prepared
    from scanloom.pipeline.steps.search import Searched
    from scanloom.pipeline.steps.train import train
    from scanloom.training.distributed import is_leader

    trained = train(task.run, task.get(Split), task.get(Prepared), task.get(Searched), fold, in_parallel=True)
    if is_leader():
        task.keep(trained, fold)


def evaluate(run_folder: str) -> None:
    from scanloom.pipeline.steps.assemble import assemble
    from scanloom.pipeline.steps.evaluate import evaluate
    from scanloom.pipeline.steps.gate import gate
    from scanloom.pipeline.steps.preprocess import Prepared
    from scanloom.pipeline.steps.train import Trained

    with opened("evaluate", run_folder) as task:
        take_gpus(task.pool)
        run, split = task.run, task.get(Split)
        folds = [task.get(Trained, fold) for fold in range(run.config.folds)]
        assembled = assemble(run, split, _resolved(task, split), task.get(Prepared), _searched(task, split), folds)
        evaluated = task.keep(evaluate(run, split, task.keep(assembled)))
        task.keep(gate(run, split, assembled, evaluated))


def register(run_folder: str) -> None:
    from scanloom.pipeline.steps.assemble import Assembled
    from scanloom.pipeline.steps.evaluate import Evaluated
    from scanloom.pipeline.steps.gate import Gated
    from scanloom.pipeline.steps.register import register
    from scanloom.pipeline.steps.report import describe_registration, report

    with opened("register", run_folder) as task:
        split, evaluated = task.get(Split), task.get(Evaluated)
        results = split, _resolved(task, split), _searched(task, split), task.get(Assembled), evaluated
        reported = report(task.run, *results, register(task.run, *results, task.get(Gated)))
        say(describe_registration(reported.version))
        task.notes.write(OUTCOME, describe_model(reported, split))


# These three steps have a pod of their own only where they need one. Otherwise the next task takes them.


def _resolved(task: Task, split: Split) -> "SuperResolved":
    from scanloom.pipeline.steps.super_resolve import SuperResolved, super_resolve

    return task.find(SuperResolved) or task.keep(super_resolve(task.run, split))


def _planned(task: Task, split: Split, resolved: "SuperResolved") -> "Planned":
    from scanloom.pipeline.steps.plan import Planned, plan

    return task.find(Planned) or task.keep(plan(task.run, split, resolved, folds_in_parallel=True))


def _searched(task: Task, split: Split) -> "Searched":
    from scanloom.pipeline.steps.preprocess import Prepared
    from scanloom.pipeline.steps.search import Searched, search

    return task.find(Searched) or task.keep(search(task.run, split, task.get(Prepared)))
