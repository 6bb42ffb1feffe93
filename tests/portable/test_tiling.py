import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from scanloom.portable import tiling
from scanloom.portable.resampling import resize


@pytest.mark.parametrize("seed", range(20))
def test_tiles_of_bounded_size_give_what_one_pass_would(seed):
    random, seen = np.random.default_rng(seed), []
    prepared = random.random((2, *random.integers(1, 40, 3)), np.float32)
    shape = tuple(max(round(size * random.choice([0.3, 0.8, 1, 1, 2.5])), 1) for size in prepared.shape[1:])

    def blur(batch):
        return functional.conv3d(batch, torch.ones(2, 1, 3, 3, 3) / 27, padding=1, groups=2)

    class Watched(tiling.TileNetwork):
        def __call__(self, tile):
            seen.append(tile[0].size)
            return super().__call__(tile)

    expected = resize(blur(torch.from_numpy(prepared)[None])[0].numpy(), shape) * 255
    network = Watched(blur, (8, 8, 8), in_windows=False, multiples=(1, 1, 1), library=torch)
    found = tiling.predict_by_tiles(prepared, shape, network, lambda maps: (maps * 255).round(), tile_voxels=2000)
    np.testing.assert_allclose(found, expected, atol=0.51)
    assert max(seen) < 3500


@pytest.mark.parametrize("library", [np, torch])
@pytest.mark.parametrize("seed", range(8))
def test_sliding_windows_are_monais(seed, library):
    from monai.inferers import sliding_window_inference

    random = np.random.default_rng(seed)
    axes = 2 + seed % 2
    tile = random.random((2, *random.integers(1, 30, axes)), np.float32)
    patch = tuple(random.integers(1, 12, axes).tolist())

    def depends_on_the_window(batch):
        return batch.cumsum(-1) * batch.cumsum(2)

    expected = sliding_window_inference(torch.from_numpy(tile)[None], patch, 3, depends_on_the_window, 0.5, "gaussian")
    network = tiling.TileNetwork(depends_on_the_window, patch, True, multiples=(1,) * axes, batch=3, library=library)
    np.testing.assert_allclose(network(tile), expected[0], rtol=1e-4)


def test_many_labels_make_the_tiles_of_a_large_patch_smaller():
    shape, patch = (512, 512, 600), (128, 128, 128)
    few, many = (
        tiling._count_tiles(shape, shape, patch, tiling.most_voxels(patch, outputs), None) for outputs in (2, 21)
    )
    assert math.prod(few) < math.prod(many)
    assert (np.divide(shape, many) + 64).prod() <= 2 * math.prod(patch)
