"""Kills runs with SIGKILL at seeded random moments, in each step in turn, and starts them again.

Each run must end with the weights of an uninterrupted run, and register exactly one version.
Every second run has an earlier champion to compete with.
"""

import argparse
import json
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

# A run imports these two lazily. Importing them here saves that time in each forked process.
import monai  # noqa: F401
import torch._dynamo  # noqa: F401
from common import use_own_state

from scanloom.cli.main import main as command
from scanloom.data.phantoms import write_phantoms
from scanloom.pipeline import graph
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.step import Step
from scanloom.registry.promotion import history
from scanloom.registry.versions import list_versions
from scanloom.training import loop

STEPS = [step.name for step in graph.STEPS]
SETTINGS = "search.trial=true", "search.nodes=1", "plan.depth=2", "super_resolution.blocks=1"
OPTIONS = "--preset", "full", "--steps", "60", *(part for each in SETTINGS for part in ("--set", each))


def in_a_process(work: Callable[[], object]) -> int:
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    return process.exitcode


def start(data: Path, out: Path, kill: tuple[str, float] | None = None) -> int:
    """`kill` names a step, and the seconds after its start at which to kill. Without it, record each step's time."""
    seconds = {}

    run_step = Runner.run_step

    def timed(runner: Runner, step: Step, fold: int | None = None) -> None:
        started, is_doomed = time.monotonic(), kill and kill[0] == step.name
        if is_doomed:
            threading.Timer(kill[1], os.kill, [os.getpid(), signal.SIGKILL]).start()
        run_step(runner, step, fold)
        if is_doomed:  # the step ended before the planned kill
            os.kill(os.getpid(), signal.SIGKILL)
        seconds[step.name] = time.monotonic() - started

    def run() -> None:
        os.dup2(os.open(out.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
        loop.SECONDS_BETWEEN_CHECKPOINTS = 0.05  # so that some kills interrupt the writing of a checkpoint
        Runner.run_step = timed
        status = command(["run", str(data), "--out", str(out), *OPTIONS])
        out.with_suffix(".json").write_text(json.dumps(seconds))
        raise SystemExit(status)

    return in_a_process(run)


def check_registry(count: int) -> None:
    versions = list_versions()
    assert [version.version for version in versions] == list(range(1, count + 1)), versions
    assert all(version.gate for version in versions) and versions[0].aliases == ["champion"], versions
    assert [move.version for move in history(versions[0].name)] == [1]


def weights(run: Path) -> list[bytes]:
    return [file.read_bytes() for file in sorted(run.glob("model/*.safetensors"))]


def try_run(data: Path, out: Path, kills: list[tuple[str, float]], *, versions: int, like: Path) -> None:
    for kill in kills:
        assert start(data, out, kill) == -signal.SIGKILL, out.with_suffix(".log").read_text()
    assert start(data, out) == 0, out.with_suffix(".log").read_text()
    assert weights(out) == weights(like) != [] and (out / "report.html").exists()
    assert in_a_process(lambda: check_registry(versions)) == 0
    resumed = out.with_suffix(".log").read_text().count("Resuming")
    moments = ", ".join(f"{seconds:.2f} s into {step}" for step, seconds in kills) or "never"
    print(f"Killed {moments}; checkpoints used: {resumed}; the same weights, and one version", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="how many runs to kill once, after one killed thrice")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random = Random(args.seed)
    with TemporaryDirectory() as folder:
        root, data = Path(folder), Path(folder, "phantoms")
        write_phantoms(data, count=10, shape=(32, 32))
        use_own_state(root)
        try_run(data, unbroken := root / "unbroken", [], versions=1, like=unbroken)
        seconds = json.loads(unbroken.with_suffix(".json").read_text())
        thrice = [(step, random.uniform(0.5, 0.9) * seconds[step]) for step in ("super_resolve", "search", "train")]
        try_run(data, root / "thrice", thrice, versions=2, like=unbroken)
        order = random.sample(STEPS, len(STEPS))
        for number in range(args.kills):
            use_own_state(root / f"state-{number // 2}")
            step = order[number % len(order)]
            kill = step, random.uniform(0, seconds[step])
            try_run(data, root / f"run-{number}", [kill], versions=1 + number % 2, like=unbroken)


if __name__ == "__main__":
    main()
