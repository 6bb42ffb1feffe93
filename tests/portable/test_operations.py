import ast
import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from scanloom import portable
from scanloom.portable import resampling
from scanloom.portable.transforms.morphology import GreyMorphology
from scanloom.portable.transforms.normalisation import Normalise, mean_and_deviation
from scanloom.portable.transforms.resample import Resample
from scanloom.portable.transforms.shrink_back import ShrinkBack
from scanloom.portable.transforms.super_resolution import SuperResolve
from scanloom.portable.transforms.transform import ScanArray, apply_transforms, from_json, to_json


@pytest.mark.parametrize("seed", range(30))
def test_resizing_is_torchs_area_mean_and_then_its_linear_interpolation(seed, monkeypatch):
    monkeypatch.setattr(resampling, "SLAB_VOXELS", 3000)
    random = np.random.default_rng(seed)
    sizes, shape = (random.integers(1, 80, 2 + seed % 2).tolist() for _ in range(2))
    array = random.random((2, *sizes), np.float32)
    halved = [new if 2 * new <= old else old for old, new in zip(sizes, shape, strict=True)]
    means = functional.interpolate(torch.from_numpy(array)[None], halved, mode="area")
    expected = functional.interpolate(means, shape, mode="bilinear" if len(shape) == 2 else "trilinear")[0]
    np.testing.assert_allclose(resampling.resize(array, shape), expected, atol=2e-5)


def test_the_deviation_is_exact_far_from_zero_and_is_one_for_a_constant():
    assert mean_and_deviation(np.tile(np.float32([1e6 - 2, 1e6 + 2]), 100_000)) == (1e6, 2)
    assert mean_and_deviation(np.full((3, 4), 7, np.float32)) == (7, 1)


def test_transforms_give_the_same_scan_after_a_trip_through_json():
    def double(batch):
        return batch.repeat(2, axis=2).repeat(2, axis=3)

    transforms = [
        SuperResolve(double, scale=2, reach=0, slice_axis=2),
        GreyMorphology(("closing",), size=3, slice_axis=2),
        ShrinkBack(scale=2, slice_axis=2),
        Normalise([(0.1, 0.9, 0.5, 0.2), None]),
        Resample(spacing=(2, 1, 3), pooling=(1, 2, 1)),
    ]
    stored = json.loads(json.dumps([to_json(transform) for transform in transforms]))
    loaded = [from_json(each, {"super_resolution": double}.get) for each in stored]
    scan = ScanArray(np.random.default_rng(0).random((2, 12, 10, 4), np.float32), (1, 1, 3))
    before = scan.array.copy()
    found, expected = (apply_transforms(each, scan).array for each in (loaded, transforms))
    assert found.shape == (2, 6, 5, 4)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(scan.array, before)


def test_the_package_imports_nothing_that_an_export_lacks():
    imported = set()
    for file in Path(portable.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {each.name.split(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"numpy", "scipy", "onnxruntime"}
