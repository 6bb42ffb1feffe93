"""Measures the share of training time outside the forward pass, the backward pass and the optimizer."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from common import LABELS, hardware
from study import Study

from scanloom.pipeline import resumable_training
from scanloom.training.sampling import PatchSampler
from scanloom.training.supervised import Supervised

seconds = {"steps": 0.0, "sampling": 0.0}


def timed(function: Callable, name: str) -> Callable:
    def call(*args: object) -> object:
        started = time.perf_counter()
        result = function(*args)
        seconds[name] += time.perf_counter() - started
        return result

    return call


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=LABELS)
    parser.add_argument("--minutes", type=float, default=10, help="the run's budget, of which the first tenth is timed")
    args, fit = parser.parse_args(), resumable_training.fit

    def timed_fit(*given: object, **options: object) -> object:
        PatchSampler.draw, Supervised.step = timed(PatchSampler.draw, "sampling"), timed(Supervised.step, "steps")
        started = time.perf_counter()

        def end_after_first_validation(spent: float) -> None:
            if spent >= 0.1:
                whole = time.perf_counter() - started
                sampling, rest = seconds["sampling"] / whole, 1 - seconds["steps"] / whole
                print(f"{hardware()}\n{sampling + rest:.1%} outside:", end=" ")
                print(f"{sampling:.1%} sampling and augmenting, {rest:.1%} validating and saving")
                raise SystemExit

        return fit(*given, **options | {"on_progress": end_after_first_validation})

    resumable_training.fit = timed_fit
    with TemporaryDirectory() as scratch:
        Study(args.data, Path(scratch), args.minutes, [0]).dice("run", {"device": "cpu", "search.enabled": False})


if __name__ == "__main__":
    main()
