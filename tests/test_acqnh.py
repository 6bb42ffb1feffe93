import io

import numpy as np
import pytest
import torch

from scanloom.optim import ACQNH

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
def test_equals_algorithm_1(options):
    parameters = [torch.tensor(start, requires_grad=True) for start in STARTS]
    optimizer = ACQNH(parameters, **options)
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


def test_high_order_survives_steep_curvature_in_float32():
    def minimise(dtype):
        x = torch.tensor([1e-4], dtype=dtype, requires_grad=True)
        optimizer = ACQNH([x], lr=0.1, order=10)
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
