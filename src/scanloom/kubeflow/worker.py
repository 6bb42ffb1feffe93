"""One of the processes that torchrun starts in a pod with several GPUs."""

import os
import sys

from scanloom.kubeflow.task import opened
from scanloom.kubeflow.tasks import train_fold
from scanloom.training.distributed import process_group


def main(run_folder: str, fold: str) -> None:
    name = f"train-{fold}-rank-{os.environ['RANK']}"  # or a peer's lost connection could replace the real cause
    with opened(name, run_folder) as task, process_group(on_gpu=task.run.config.device == "cuda"):
        train_fold(task, int(fold))


if __name__ == "__main__":
    main(*sys.argv[1:])
