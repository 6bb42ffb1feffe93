"""What can be known of the GPU path without a GPU. torch's meta device stands in for it."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchmarks.gpu import checks
from benchmarks.gpu.objectives import OBJECTIVES, UNET_2D, supervised
from scanloom.config.loading import load_config
from scanloom.errors import InputError
from scanloom.networks.device import Device
from scanloom.pipeline.steps import plan
from scanloom.training import step_cost
from scanloom.training.budget import Budget
from scanloom.training.recipe import descend

aten = torch.ops.aten
META = Device("meta", has_bfloat16=False)


class AsOnAGpu(TorchDispatchMode):
    """Refuses tensors on two devices in one operation, and counts the times that the host would wait."""

    waits = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        if operation is aten._local_scalar_dense.default and args[0].is_meta:
            self.waits += 1
            return 0
        if operation is aten._to_copy.default and kwargs.get("device", args[0].device) != args[0].device:
            if args[0].is_meta:
                self.waits += 1
                return torch.zeros_like(args[0], device="cpu")
            self.waits += not kwargs.get("non_blocking")
        # An operation on a GPU may take a scalar from the CPU.
        devices = {each.device.type for each in tensors if each.ndim or each.is_meta}
        assert len(devices) < 2, f"{operation} mixes devices"
        return operation(*args, **kwargs)


@pytest.fixture
def meta_device(monkeypatch):
    """The meta device has no random generator, and torch does not list it for fused or batched operations."""
    generator = torch.Generator
    monkeypatch.setattr("scanloom.training.augmentation.torch.Generator", lambda _="cpu": generator())
    monkeypatch.setattr(sys.modules["torch.optim.optimizer"], "_get_fused_kernels_supported_devices", lambda: ["meta"])
    monkeypatch.setattr("torch.nn.utils.clip_grad._device_has_foreach_support", lambda *_: True)
    return META


def test_the_stand_in_notices_mixed_devices_and_waits():
    on_device = torch.ones(3, device="meta")
    with AsOnAGpu() as gpu:
        on_device.sum().item(), on_device.cpu(), torch.ones(3).to("meta"), on_device * torch.tensor(2.0)
        with pytest.raises(AssertionError, match="mixes devices"):
            on_device[torch.tensor([0, 1])]
    assert gpu.waits == 3


@pytest.mark.parametrize("name", OBJECTIVES)
def test_a_training_step_stays_on_the_device_and_does_not_wait_for_it(name, meta_device):
    objective, waits = OBJECTIVES[name](meta_device), []
    for step in 2, 3, 4:
        with AsOnAGpu() as gpu:
            losses = objective.step(step, 0.5, np.random.default_rng(step))
        assert all(loss.is_meta for loss in losses.values())
        waits.append(gpu.waits)
    # The search reads its gates at the start, and after its architecture step, which is step 3.
    assert waits == ([1, 0, 1] if name in ("search", "DARTS") else [0, 0, 0])


@pytest.mark.parametrize("optimizer", ["acqnh", "adamw", "sgd"])
def test_a_checkpoint_resumes_on_a_processor_with_another_memory_layout(optimizer, monkeypatch):
    # Channels-last weights, but float32 arithmetic, which every CPU is quick at.
    channels_last = Device("cpu", has_bfloat16=True, is_exact=True)
    assert not supervised(UNET_2D, channels_last).network.decoder[0][0].weight.is_contiguous()
    assert checks.resume_error(channels_last, optimizer) < 1e-4


def test_a_gpu_without_bfloat16_trains_in_float16_with_a_scaled_loss():
    assert str(Device("cuda", has_bfloat16=False)) == "cuda, float16"
    assert Device("cuda", has_bfloat16=True).loss_scaler() is Device("cpu", has_bfloat16=False).loss_scaler() is None


def test_an_overflow_leaves_the_weights_alone_and_halves_the_loss_scale():
    weight, scaler = torch.ones(2, requires_grad=True), torch.amp.GradScaler("cpu", 2.0**17)
    optimizer, weights = torch.optim.SGD([weight]), []
    for _ in range(2):  # the largest float16 is 65,504
        descend(optimizer, weight.half().float().sum() / 2, 0.25, scaler)
        weights.append(weight.tolist())
    assert weights == [[1, 1], [0.875, 0.875]]
    assert scaler.get_scale() == 2**16


def pretend_gpu(monkeypatch, *, capability, driver_error=None):
    def init():
        if driver_error:
            raise RuntimeError(driver_error)

    answers = {
        "device_count": 1,
        "is_available": not driver_error,
        "get_device_capability": capability,
        "get_device_name": "Tesla V100",
        "get_arch_list": ["sm_75", "sm_80", "sm_100", "compute_120"],
        "is_bf16_supported": False,
    }
    monkeypatch.setattr(torch.cuda, "init", init)
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda answer=answer, **_: answer)


@pytest.mark.parametrize(
    ("gpu", "cause"),
    [
        ({"capability": (7, 0)}, "Tesla V100 has compute capability 7.0, .* at least 7.5"),
        ({"capability": (8, 0), "driver_error": "driver is too old"}, "needs an NVIDIA driver .* driver is too old"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_named(gpu, cause, monkeypatch):
    pretend_gpu(monkeypatch, **gpu)
    with pytest.raises(InputError, match=cause):
        Device.named("cuda")
    with pytest.warns(UserWarning, match=f"runs on the CPU.*{cause}"):
        assert Device.named("auto").kind == "cpu"


def test_the_oldest_supported_gpu_is_used(monkeypatch):
    pretend_gpu(monkeypatch, capability=(7, 5))
    assert Device.named("auto") == Device("cuda", has_bfloat16=False)


def test_the_gpu_benchmark_needs_only_the_numerical_core():
    absent = ["kfp", "mlflow", "boto3", "pydicom", "SimpleITK", "nibabel", "pydantic", "rich", "filelock", "timm"]
    script = f"""
import sys
sys.modules.update(dict.fromkeys({absent}))
from benchmarks.gpu import __main__, accuracy, arrays, checks
accuracy.report(arrays.generate_cases(4, (16, 16, 16)), [0.005], checks.CPU, on_validation=False)
"""
    root = Path(__file__).parents[2]
    printed = subprocess.run([sys.executable, "-c", script], cwd=root, check=True, capture_output=True, text=True)
    assert "Training on 3 cases, and scoring 1 test cases" in printed.stdout and "| 0.005 | 0." in printed.stdout


@pytest.mark.parametrize(
    ("step_gib", "search_gib", "settings", "steps"),
    [
        (8, 0, {}, 100),
        (10, 0, {}, 0),
        (9 - 1e-4, 0, {}, 0),  # no room for further members
        (9 - 1e-4, 0, {"plan.members": 1}, 100),
        (3, 13, {"search.enabled": True}, 0),
        (3, 8, {"search.enabled": True}, 100),
    ],
)
def test_a_plan_must_fit_into_three_quarters_of_the_gpu(monkeypatch, step_gib, search_gib, settings, steps):
    def measure_step(make, _):
        return step_cost.StepCost(1, 2**30 * (search_gib if make.__name__ == "search" else step_gib))

    monkeypatch.setattr(plan, "measure_step", measure_step)
    monkeypatch.setattr(step_cost, "gpu_memory", lambda: 12 * 2**30)
    candidate = SimpleNamespace(network=UNET_2D, patch=(32, 32), batch=2)
    gpu = Device("cuda", has_bfloat16=True)
    assert plan._steps_affordable(candidate, Budget(100, "steps"), load_config(None, settings), gpu) == steps


def test_a_step_that_runs_out_of_memory_does_not_fit_and_other_errors_are_raised(monkeypatch):
    def fail(message):
        raise RuntimeError(message)

    monkeypatch.setattr(step_cost, "_release_gpu_memory", lambda: None)
    monkeypatch.setattr(step_cost, "gpu_memory", lambda: 12 * 2**30)
    gpu = Device("cuda", has_bfloat16=True)
    for message in "CUDA out of memory.", "CUDA error: CUBLAS_STATUS_ALLOC_FAILED":
        assert not step_cost.measure_step(partial(fail, message), gpu).fits()
    with pytest.raises(RuntimeError, match="a bug"):
        step_cost.measure_step(partial(fail, "a bug"), gpu)
