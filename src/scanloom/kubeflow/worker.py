"""One of the processes that torchrun starts in a pod with several GPUs."""

import json
import sys
from pathlib import Path

from scanloom.kubeflow.tasks import run_step
from scanloom.steps.run_folder import Run
from scanloom.training.distributed import is_leader, process_group


def main(run_folder: str, job: str, result: str) -> None:
    with process_group(on_gpu=Run.open(run_folder).config.device == "cuda"):
        key = run_step("train", run_folder, **json.loads(job), in_parallel=True)
        if is_leader():
            Path(result).write_text(key)


if __name__ == "__main__":
    main(*sys.argv[1:])
