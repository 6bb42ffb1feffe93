"""Running the pipelines, whole or in part."""

import json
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


def first_training_job(folder):
    """Call the tasks that come before training, in this process."""
    from scanloom.kubeflow.tasks import fold_jobs, run_step

    split = run_step("split", folder, converted=run_step("convert", folder, listed=run_step("fingerprint", folder)))
    keys = {"split": split, "resolved": run_step("super_resolve", folder, split=split)}
    keys = {
        "split": split,
        "prepared": run_step("preprocess", folder, **keys, planned=run_step("plan", folder, **keys)),
    }
    return fold_jobs(folder, **keys, searched=run_step("search", folder, **keys))[0]
