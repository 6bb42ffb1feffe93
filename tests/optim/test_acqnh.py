import io
import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from scanloom.optim import ACQNH, acqnh, forms

pytestmark = pytest.mark.filterwarnings("error:ACQNH takes its slower")

SIZES = (7, 3)
CURVATURES = [np.linspace(0.3, 12, size) for size in SIZES]
STARTS = [np.linspace(-2, 1.5, size) for size in SIZES]


def gradient(x, curvature, step):
    return curvature * x + 0.4 * x**3 + 0.05 * np.sin(step + np.arange(len(x)))


def algorithm_1(x, curvature, steps, lr=0.1, betas=(0.9, 0.999), eps=1e-8, rho=1.0, theta=1.0, order=2):
    """Line by line as printed, with full matrices."""
    identity, (b1, b2) = np.eye(len(x)), betas
    x_before, g_before, m = x, 0 * x, 0 * x
    B, V = 0 * identity, 0 * identity
    path, above_floor = [], []
    for k in range(1, steps + 1):
        g = gradient(x, curvature, k)
        s, y = x - x_before, g - g_before
        B = B + (s @ y - s @ B @ s) / (np.linalg.norm(s, 4) ** 4 + eps) * np.diag(s**2)
        D = np.maximum(np.abs(B + rho / 2 * np.linalg.norm(s) * identity), theta * identity)
        m = ((1 - b1 ** (k - 1)) * b1 * m + (1 - b1) * g) / (1 - b1**k)
        V = ((1 - b2 ** (k - 1)) * b2 * V + (1 - b2) * D**order) / (1 - b2**k)
        x_before, g_before, x = x, g, x - lr * np.diag(np.diag(V) ** (-1 / order)) @ m
        path.append(x)
        above_floor.append(np.diag(D) > theta)
    return np.array(path), np.array(above_floor)


def take_step(optimizer, parameters, step):
    for parameter, curvature in zip(parameters, CURVATURES, strict=True):
        parameter.grad = torch.tensor(gradient(parameter.detach().numpy(), curvature, step), dtype=parameter.dtype)
    optimizer.step()


@pytest.mark.parametrize(
    "options", [{}, {"order": 5}, {"order": 10}, {"lr": 0.05, "rho": 3.0, "theta": 0.5, "betas": (0.8, 0.99)}]
)
@pytest.mark.parametrize("fused", [True, False])
def test_equals_algorithm_1(options, fused):
    parameters = [torch.tensor(start, requires_grad=True) for start in STARTS]
    optimizer = ACQNH(parameters, **options, fused=fused)
    references = [algorithm_1(start, curve, 60, **options) for start, curve in zip(STARTS, CURVATURES, strict=True)]
    path, above_floor = (np.hstack(part) for part in zip(*references, strict=True))
    assert above_floor.mean() > 0.5
    for step in range(60):
        take_step(optimizer, parameters, step + 1)
        np.testing.assert_allclose(torch.cat(parameters).detach(), path[step], rtol=0, atol=1e-9)
        assert optimizer.share_above_floor() == above_floor[step].mean()


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_state_dict_resumes_exactly(dtype):
    unbroken = [torch.tensor(start, dtype=dtype, requires_grad=True) for start in STARTS]
    optimizer = ACQNH(unbroken, order=3)
    for step in range(25):
        take_step(optimizer, unbroken, step)
    torch.save(optimizer.state_dict(), file := io.BytesIO())
    resumed = [parameter.detach().clone().requires_grad_() for parameter in unbroken]
    second = ACQNH(resumed)
    second.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    for step in range(25, 60):
        take_step(optimizer, unbroken, step)
        take_step(second, resumed, step)
    assert torch.equal(torch.cat(unbroken), torch.cat(resumed))


@pytest.mark.parametrize("fused", [True, False])
def test_high_order_survives_steep_curvature_in_float32(fused):
    def minimise(dtype):
        x = torch.tensor([1e-4], dtype=dtype, requires_grad=True)
        optimizer = ACQNH([x], lr=0.1, order=10, fused=fused)
        for _ in range(100):
            x.grad = 1e5 * x.detach()
            optimizer.step()
        return x.item()

    assert minimise(torch.float32) == pytest.approx(minimise(torch.float64), rel=0.01)


def test_works_with_a_closure_a_scheduler_and_unused_parameters():
    used, unused = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)
    optimizer = ACQNH([used, unused], weight_decay=0.5)
    scheduler = torch.optim.lr_scheduler.ConstantLR(optimizer, 0.5)

    def closure():
        loss = used.sum()
        loss.backward()
        return loss

    assert optimizer.step(closure) == 2
    scheduler.step()
    assert used.tolist() == pytest.approx([1 - 0.05 * 1.5] * 2)
    assert unused.tolist() == [1, 1]


@pytest.mark.parametrize("option", [{"lr": -1}, {"theta": 0}, {"order": 0}, {"betas": (1, 0.9)}])
def test_refuses_invalid_options(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        ACQNH([torch.ones(1, requires_grad=True)], **option)


def descend(make, steps=12, device="cpu"):
    """Parameters of several sizes and layouts, after some steps down a bowl."""
    torch.manual_seed(0)
    convolution = torch.randn(5, 4, 3, 3).to(memory_format=torch.channels_last)
    parameters = [each.to(device) for each in (torch.randn(5000), convolution, torch.randn(()), torch.randn(6, 6))]
    parameters[-1] = parameters[-1][::2]
    optimizer = make(parameters)
    for step in range(steps):
        for place, x in enumerate(parameters):
            x.grad = None if step == place + 3 else (2 * x + x**3).contiguous()
        optimizer.step()
    return parameters


VARIANTS = [
    {"weight_decay": 0.1},
    {"order": 5, "secant_every": 3, "secant_memory": 0.5, "warm_up": 4},
    {"floor": "gradient", "theta": 3, "weight_decay": 0.1, "decoupled_decay": True},
]


def assert_forms_agree(device="cpu"):
    for options in VARIANTS:
        fused, slow = (descend(partial(ACQNH, fused=each, **options), device=device) for each in (True, False))
        torch.testing.assert_close(fused, slow, rtol=1e-3, atol=1e-4)


def test_the_fused_form_equals_the_plain_one_also_in_chunks_on_threads(monkeypatch):
    from scanloom.optim import fused_cpu

    assert forms.fastest_update(torch.device("cpu"), torch.float32, True) is fused_cpu.update
    monkeypatch.setattr(fused_cpu, "CHUNK", 700)
    monkeypatch.setattr(fused_cpu, "WORTH_THREADS", 0)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    assert_forms_agree()


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
def test_the_cuda_kernels_equal_the_plain_form_on_a_gpu_or_in_tritons_interpreter():
    if torch.cuda.is_available():
        assert_forms_agree("cuda")
    else:
        subprocess.run([sys.executable, __file__], env=os.environ | {"TRITON_INTERPRET": "1"}, check=True)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
@pytest.mark.parametrize("capability", [75, 90])
def test_the_cuda_kernels_compile_for_the_oldest_gpu_and_for_an_h100(capability, monkeypatch, tmp_path):
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    from scanloom.optim import fused_cuda

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    pointers = {"table": "*i64", "blocks": "*i64", "old": "*fp32", "new": "*fp32"}
    variants = [(fused_cuda._step_dot_gradient, {})]
    variants += [(fused_cuda._update, {"takes_secant": each, "is_order_2": each}) for each in (False, True)]
    for kernel, constants in variants:
        constants["block"] = fused_cuda.BLOCK
        types = {name: "constexpr" if name in constants else pointers.get(name, "fp32") for name in kernel.arg_names}
        compiled = triton.compile(ASTSource(kernel, types, constants), target=GPUTarget("cuda", capability, 32))
        assert compiled.asm["cubin"].startswith(b"\x7fELF")


def test_without_curvature_the_floors_give_adamw_and_momentum_sgd():
    options = {"floor": "gradient", "theta": 50, "weight_decay": 0.002, "decoupled_decay": True}
    own = descend(lambda each: ACQNH(each, 1, curvature=False, **options))
    torch.testing.assert_close(
        own, descend(lambda each: torch.optim.AdamW(each, 0.02, weight_decay=0.1)), rtol=0, atol=1e-5
    )
    own = descend(lambda each: ACQNH(each, 0.1, (0, 0.999), theta=2, curvature=False))
    torch.testing.assert_close(own, descend(lambda each: torch.optim.SGD(each, 0.05)), rtol=0, atol=1e-5)


@pytest.mark.parametrize("order", [2, 5])
def test_tiny_gradients_take_whole_steps_on_a_floor_that_follows_them(order):
    x = torch.zeros(64)
    optimizer = ACQNH([x], 1, theta=100, order=order, floor="gradient", curvature=False)
    x.grad = torch.full_like(x, 1e-6)
    optimizer.step()
    torch.testing.assert_close(x, torch.full_like(x, -0.0099), rtol=1e-3, atol=0)


def test_a_repeated_batch_gives_the_true_curvature_through_the_noise():
    x, noise = torch.zeros(1, dtype=torch.float64), np.random.default_rng(0).normal(0, 5, 40)
    optimizer = ACQNH([x], eps=1e-30, secant_every=4)
    for step in range(40):
        x.grad = 7 * x + noise[step - (step % 4 == 3)]
        optimizer.step()
    assert optimizer.state[x]["hessian"].item() == pytest.approx(7)
    assert sum(value.shape == x.shape for value in optimizer.state[x].values() if torch.is_tensor(value)) == 3


if __name__ == "__main__":
    from scanloom.optim import fused_cuda

    acqnh.fastest_update = lambda *_: fused_cuda.update
    assert_forms_agree()
