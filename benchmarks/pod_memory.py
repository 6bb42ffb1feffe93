"""Compares the memory that each task of the training pipeline uses with what its pod would request.

Each task runs in a process of its own, as in a pod. The data must be in S3.
The first task estimates the requests from the sizes of the files there.
"""

import argparse
import multiprocessing
import os
import resource
import uuid
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from scanloom.kubeflow import first_task, tasks
from scanloom.kubeflow.form import Form


def measured(task: Callable, *arguments: object, **options: object) -> tuple[dict | None, float]:
    return task(*arguments, **options), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="s3://BUCKET/PREFIX")
    parser.add_argument("--minutes", default="1")
    args = parser.parse_args()
    outputs = {"memory_request": "2Gi"}

    def run(task: Callable, *arguments: object, **options: object) -> None:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            result, peak = pool.submit(measured, task, *arguments, **options).result()
        name = arguments[-1] if task is tasks.run_pod else task.__name__
        print(f"{name:<12}used {peak:.1f} GiB of {outputs['memory_request']}", flush=True)
        outputs.update(result or {})

    form = Form(f"memory-{uuid.uuid4().hex[:8]}", minutes=args.minutes)
    run(first_task.check, form, first_task.Request(args.data, kfp_run="1"), even_if_unchanged=True, listing=os.devnull)
    folder = outputs["run_folder"]
    run(tasks.audit, folder, os.devnull)
    run(tasks.preprocess, folder)
    run(tasks.train, folder, 0)
    run(tasks.run_pod, folder, "evaluate")
    run(tasks.register, folder)


if __name__ == "__main__":
    main()
