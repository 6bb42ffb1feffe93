import json
import subprocess
import sys
from pathlib import Path

from samples import write_pictures

ROOT = Path(__file__).parents[1]
# In a process of its own, since kfp.local leaves `print` patched after a parallel loop.
RUN_COMPILED_DAG = """
import json, sys
from kfp import components, local
local.init(local.SubprocessRunner(use_venv=False), pipeline_root=sys.argv[2])
components.load_component_from_file(sys.argv[1])(**json.loads(sys.argv[3]))
"""


def run_dag(tmp_path, **form):
    form = json.dumps({"run_folder": str(tmp_path / "dag"), **form})
    command = [sys.executable, "-c", RUN_COMPILED_DAG, ROOT / "pipelines/train.yaml", tmp_path / "kfp", form]
    return subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def test_the_compiled_files_are_current(tmp_path, cli):
    def files(root):
        return {
            path.relative_to(root): path.read_text()
            for part in ("pipelines", "components")
            for path in (root / part).iterdir()
        }

    cli("kubeflow", "compile", "--out", tmp_path)
    assert files(ROOT) == files(tmp_path), "run `scanloom kubeflow compile`"


def test_the_dag_gives_the_scores_of_a_local_run(tmp_path, cli):
    data = write_pictures(tmp_path / "data", [f"secret{number}" for number in range(10)])
    settings = ["folds=2", "super_resolution.method=srgan", "morphology.operations=closing", "search.nodes=2"]
    done = run_dag(tmp_path, data=str(data), model_name="dag", steps=80, settings=" ".join(settings))
    assert done.returncode == 0, done.stdout
    cli(
        "run",
        data,
        "--out",
        tmp_path / "local",
        "--name",
        "local",
        "--steps",
        "80",
        *(f"--set={each}" for each in settings),
    )

    scores = json.loads((tmp_path / "dag/metrics.json").read_text())
    assert scores["summary"]["dice"] > 0.1
    assert scores == json.loads((tmp_path / "local/metrics.json").read_text())
    assert json.loads(cli("models", "show", "dag", "--json").out)["dice"] == scores["summary"]["dice"]
    kept = "".join(path.read_text() for path in (tmp_path / "kfp").rglob("*") if path.is_file())
    assert "Scores on the test patients" in kept
    assert "secret" not in kept + done.stdout


def test_problems_with_the_data_stay_out_of_the_logs(tmp_path):
    data = write_pictures(tmp_path / "data", ["secret-a", "secret-b"])
    (data / "labels/secret-a.png").write_bytes(b"")
    done = run_dag(tmp_path, data=str(data))
    assert done.returncode != 0
    assert "problems.txt" in done.stdout and "secret" not in done.stdout
    assert "secret-a.png: it cannot be read" in (tmp_path / "dag/.problems.txt").read_text()
