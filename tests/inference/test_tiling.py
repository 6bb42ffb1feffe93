import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from scanloom.imaging.resampling import resize
from scanloom.inference import tiling


@pytest.mark.parametrize("seed", range(20))
def test_tiles_of_bounded_size_give_what_one_pass_would(seed, monkeypatch):
    random, seen = np.random.default_rng(seed), []
    prepared = random.random((2, *random.integers(1, 40, 3)), np.float32)
    shape = tuple(max(round(size * random.choice([0.3, 0.8, 1, 1, 2.5])), 1) for size in prepared.shape[1:])

    def network(tile):
        seen.append(math.prod(tile.shape[1:]))
        return functional.conv3d(tile[:, None], torch.ones(1, 1, 3, 3, 3) / 27, padding=1)[:, 0]

    expected = resize(network(torch.from_numpy(prepared)).numpy(), shape) * 255
    monkeypatch.setattr(tiling, "MOST_PROBABILITIES", 2 * 2000)
    found = tiling.predict_by_tiles(prepared, shape, (8, 8, 8), 2, network, lambda maps: (maps * 255).round().byte())
    np.testing.assert_allclose(found, expected, atol=0.51)
    assert max(seen[1:]) < 3500


def test_many_labels_make_the_tiles_of_a_large_patch_smaller():
    shape, patch = (512, 512, 600), (128, 128, 128)
    few, many = (tiling._count_tiles(shape, shape, patch, outputs, None) for outputs in (2, 21))
    assert math.prod(few) < math.prod(many)
    assert (np.divide(shape, many) + 64).prod() <= 2 * math.prod(patch)
