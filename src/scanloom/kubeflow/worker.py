"""One of the processes that torchrun starts in a pod with several GPUs."""

import os
import sys

from scanloom.kubeflow.task import opened
from scanloom.pipeline.graph import TRAIN, step_named
from scanloom.training.distributed import is_leader, process_group


def main(run_folder: str, fold: str) -> None:
    # Each process reports its own failure. Otherwise a peer's lost connection could replace the real cause.
    part = f"{fold}-rank-{os.environ['RANK']}"
    with opened("train", run_folder, part=part) as runner, process_group(on_gpu=runner.run.config.device == "cuda"):
        if is_leader():
            runner.run_pod(TRAIN, int(fold))
        else:  # the other processes only help to train, and store nothing
            runner.call(step_named("train"), int(fold))


if __name__ == "__main__":
    main(*sys.argv[1:])
