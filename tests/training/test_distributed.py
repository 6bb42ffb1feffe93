"""Run as a script, this file is one of two processes."""

import os
import subprocess
import sys
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import torch
from dags import start_run, up_to_training
from samples import write_2d_dataset
from test_training import CPU, supervised

from benchmarks.gpu import objectives
from scanloom.kubeflow import tasks
from scanloom.kubeflow.form import Form
from scanloom.kubeflow.notes import POOL, Notes, result_note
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


def exchanged_values(patch):
    """How many values a step's forward and backward passes exchange, apart from the weights' gradients."""
    objective, all_reduce, sizes = supervised(), torch.distributed.all_reduce, []
    objective.sampler = replace(objective.sampler, patch=patch)
    with mock.patch("torch.distributed.all_reduce", lambda tensor: (sizes.append(tensor.numel()), all_reduce(tensor))):
        objective.step(0, 0, None)
    return sum(sizes)


OBJECTIVES = {
    "label map": supervised,
    "regions": lambda: objectives.supervised(replace(objectives.UNET_2D, classes=2, for_regions=True), CPU),
}


@pytest.fixture(scope="module")
def two_processes(tmp_path_factory):
    file = tmp_path_factory.mktemp("distributed") / "results.pt"
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    paths = os.pathsep.join(sys.path)
    subprocess.run([*torchrun, __file__, file], check=True, timeout=300, env=os.environ | {"PYTHONPATH": paths})
    return torch.load(file)


@pytest.mark.parametrize("task", OBJECTIVES)
def test_two_processes_equal_one_on_the_joined_batch(two_processes, task):
    alone, start = OBJECTIVES[task](), dict(OBJECTIVES[task]().network.named_parameters())
    alone.sampler = BothBatches(**vars(alone.sampler))
    fit(alone, STEPS, seed=0)

    together = two_processes[task]
    assert np.median([(together[name] - weight).abs().max().item() for name, weight in start.items()]) > 1e-3
    torch.testing.assert_close(together, alone.network.state_dict(), rtol=1e-4, atol=1e-5)


def test_what_the_processes_exchange_does_not_grow_with_the_patch(two_processes):
    small, large = two_processes["exchanged"]
    assert 0 < small == large < 1000


def test_a_pod_with_two_devices_trains_through_torchrun(tmp_path):
    form = Form("two-devices", minutes="0.03", search="off")
    data, out = str(write_2d_dataset(tmp_path / "data", "abcde")), str(tmp_path / "run")
    up_to_training(start_run(data, form, run_folder=out))
    Notes(out).write(POOL, Placement(gpus="2"))  # with the device left at auto, so that two CPU processes stand in
    tasks.train(out, 0)
    key = Notes(out).read(result_note("train", 0), str)
    store = Run.open(out).store
    assert store.load(Trained, key).history.seconds > 1.8
    assert store.fetch(key, "weights-0.safetensors").exists()


if __name__ == "__main__":
    with process_group(on_gpu=False):
        results = {"exchanged": [exchanged_values((16, 16)), exchanged_values((64, 64))]}
        for task, make in OBJECTIVES.items():
            objective = make()
            fit(objective, STEPS, seed=0)
            results[task] = objective.network.state_dict()
        if is_leader():
            torch.save(results, sys.argv[1])
