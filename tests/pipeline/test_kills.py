"""Real processes: killed, and side by side."""

import json
import os
import subprocess
import sys

import pytest
from loopback import ROOT
from samples import write_2d_dataset

pytestmark = pytest.mark.slow


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has loaded torch")
def test_killed_runs_end_with_the_same_weights_and_one_version():
    command = [sys.executable, ROOT / "benchmarks/kills.py", "--kills", "4"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    assert done.stdout.count("the same weights, and one version") == 6


def test_two_first_runs_under_one_name_share_a_split_and_one_becomes_champion(tmp_path):
    data = write_2d_dataset(tmp_path / "twice", "abcdefghij")
    env = os.environ | {"XDG_DATA_HOME": str(tmp_path), "OMP_NUM_THREADS": "1", "SCANLOOM_WAIT_MINUTES": "1"}

    def start(*args):
        return subprocess.Popen([sys.executable, "-m", "scanloom", *args], env=env, stdout=subprocess.PIPE)

    runs = [start("run", data, "--out", tmp_path / seed, "--seed", seed, "--steps", "60") for seed in "01"]
    assert [run.wait() for run in runs] == [0, 0]
    versions = json.loads(start("models", "list", "--json").communicate()[0])
    assert sorted(version["aliases"] for version in versions) == [["challenger"], ["champion"]]
    tested = [json.loads((tmp_path / seed / "metrics.json").read_text())["cases"] for seed in "01"]
    assert [case["case"] for case in tested[0]] == [case["case"] for case in tested[1]]
