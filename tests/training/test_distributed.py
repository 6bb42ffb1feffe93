"""Run as a script, this file is one of two processes."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from dags import start_run, up_to_training
from loopback import ROOT
from samples import write_2d_dataset
from test_training import supervised

from scanloom.kubeflow import tasks
from scanloom.kubeflow.form import Form
from scanloom.kubeflow.notes import POOL, Notes
from scanloom.kubeflow.pools import Placement
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.train import Trained
from scanloom.training.budget import Budget
from scanloom.training.distributed import is_leader, process_group
from scanloom.training.loop import fit
from scanloom.training.sampling import PatchSampler

pytestmark = pytest.mark.slow

STEPS = Budget(8, "steps")


class BothBatches(PatchSampler):
    def draw(self, random, device):
        batches = [PatchSampler.draw(self, stream) for stream in random.spawn(2)]
        return tuple(map(torch.cat, zip(*batches, strict=True)))


def test_two_processes_equal_one_on_the_joined_batch(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    helpers = {"PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))}
    subprocess.run([*torchrun, __file__, tmp_path / "weights.pt"], env=os.environ | helpers, check=True, timeout=300)
    alone, start = supervised(), dict(supervised().network.named_parameters())
    alone.sampler = BothBatches(**vars(alone.sampler))
    fit(alone, STEPS, seed=0)

    together = torch.load(tmp_path / "weights.pt")
    assert np.median([(together[name] - weight).abs().max().item() for name, weight in start.items()]) > 1e-3
    torch.testing.assert_close(together, alone.network.state_dict(), rtol=1e-4, atol=1e-5)


def test_a_pod_with_two_devices_trains_through_torchrun(tmp_path):
    form = Form("two-devices", minutes="0.03", search="off")
    data, out = str(write_2d_dataset(tmp_path / "data", "abcde")), str(tmp_path / "run")
    up_to_training(start_run(data, form, run_folder=out))
    Notes(out).write(POOL, Placement(gpus="2"))  # with the device left at auto, so that two CPU processes stand in
    tasks.train(out, 0)
    key = Notes(out).read("Trained0", str)
    store = Run.open(out).store
    assert store.load(Trained, key).history.seconds > 1.8
    assert store.fetch(key, "weights-0.safetensors").exists()


if __name__ == "__main__":
    with process_group(on_gpu=False):
        objective = supervised()
        fit(objective, STEPS, seed=0)
        if is_leader():
            torch.save(objective.network.state_dict(), sys.argv[1])
