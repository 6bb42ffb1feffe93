"""One of the processes that torchrun starts in a pod with several GPUs."""

import sys

from scanloom.kubeflow.task import opened
from scanloom.kubeflow.tasks import train_fold
from scanloom.training.distributed import process_group


def main(run_folder: str, fold: str) -> None:
    with opened(f"train-{fold}", run_folder) as task, process_group(on_gpu=task.run.config.device == "cuda"):
        train_fold(task, int(fold))


if __name__ == "__main__":
    main(*sys.argv[1:])
