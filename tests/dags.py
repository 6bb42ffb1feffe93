"""Running the pipelines, whole or in part."""

import json
import os
import subprocess
import sys

from loopback import ROOT

# In a process of its own, since kfp.local leaves `print` patched after a parallel loop.
RUN_COMPILED_DAG = """
import json, sys
from kfp import components, local
local.init(local.SubprocessRunner(use_venv=False), pipeline_root=sys.argv[2])
components.load_component_from_file(sys.argv[1])(**json.loads(sys.argv[3]))
"""


def run_dag(folder, pipeline, **form):
    """Run a compiled pipeline under kfp.local, which keeps its artifacts in `folder`."""
    command = [sys.executable, "-c", RUN_COMPILED_DAG, ROOT / f"pipelines/{pipeline}.yaml", folder, json.dumps(form)]
    folder.mkdir(exist_ok=True)
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def all_text(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def start_run(data, form, *, run_folder="auto", kfp_run="1", **fields):
    """Make the run's folder, as the first task does."""
    from scanloom.kubeflow import first_task

    request = first_task.Request(str(data), run_folder=str(run_folder), kfp_run=kfp_run, **fields)
    return first_task.start(form, request)[0].folder


def list_scans(folder):
    from scanloom.kubeflow.task import opened
    from scanloom.pipeline.graph import CHECK

    with opened("check", folder) as runner:
        runner.run_pod(CHECK)
        return runner.find("fingerprint")


def up_to_training(folder):
    """Call the tasks between the start and training, in this process. Return the last one's outputs."""
    from scanloom.kubeflow import tasks

    list_scans(folder)
    tasks.audit(folder, os.devnull)
    return tasks.preprocess(folder)
