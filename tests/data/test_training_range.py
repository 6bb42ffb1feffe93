"""A scan gets a warning for what can change its mask, and for nothing else."""

import numpy as np
import pytest

from scanloom.data.scan_stats import ScanStats
from scanloom.data.training_range import Preprocessing, TrainingRange
from scanloom.imaging.image import Image

Z_SCORE, WINDOW = Preprocessing([None]), Preprocessing([-100])


def body(seed, shape=(24, 24, 18)):
    """A CT of an off-centre body in air, with a bone in one corner."""
    random = np.random.default_rng(seed)
    places = np.moveaxis(np.indices(shape), 0, -1) / shape + random.normal(0, 0.015, len(shape))
    distances = [
        np.linalg.norm(places - centre[: len(shape)], axis=-1) for centre in ([0.4, 0.62, 0.3], [0.25, 0.7, 0.3])
    ]
    values = np.select([distances[1] < 0.15, distances[0] < 0.35], [700, 40], -1000)
    return values + random.normal(0, 20, shape)


def stats(array, affine=None, **fields):
    if array.ndim == 3 and affine is None:
        affine = np.eye(4)
    return ScanStats.of([Image(array[None], affine, **fields)])


def range_of(arrays, **fields):
    return TrainingRange.of([stats(array, **fields) for array in arrays], patients=len(arrays))


@pytest.fixture(scope="module")
def known():
    return range_of([body(seed) for seed in range(20)])


@pytest.mark.parametrize("preprocessing", [Z_SCORE, WINDOW])
def test_ordinary_scans_get_no_warning(known, preprocessing):
    assert not any(known.warnings(stats(body(seed)), preprocessing) for seed in range(100, 140))


@pytest.mark.parametrize(("factor", "shift"), [(300, 0), (2, 0), (0.1, 128), (1, 1024), (1, 200), (1, -200)])
def test_scaling_and_shifting_matter_only_under_a_window(known, factor, shift):
    scan = stats(factor * body(99) + shift)
    assert known.warnings(scan, Z_SCORE) == []
    assert "its intensities" in known.warnings(scan, WINDOW)[0]


def test_padding_below_the_window_gets_no_warning(known):
    scan = body(99)
    scan[-2:] = -3024
    assert known.warnings(stats(scan), WINDOW) == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (np.negative, "inverted"),
        (np.zeros_like, "nearly all the same"),
        (lambda scan: scan[:, :, ::-1], "flipped or swapped"),
        (lambda scan: scan[:, ::-1], "flipped or swapped"),
        (lambda scan: scan.swapaxes(0, 1), "flipped or swapped"),
        (lambda scan: np.kron(scan, np.ones((2, 2, 2))), "its size is 48 x 48 x 36 mm"),
    ],
)
def test_a_change_that_ruins_a_mask_is_named(known, change, said):
    (warning,) = known.warnings(stats(change(body(99))), Z_SCORE)
    assert said in warning


def test_a_flip_that_the_header_records_or_training_mirrors_gets_no_warning(known):
    flipped = body(99)[::-1]
    assert known.warnings(stats(flipped), Z_SCORE)
    assert known.warnings(stats(flipped, np.diag([-1, 1, 1, 1])), Z_SCORE) == []
    assert known.warnings(stats(flipped), Preprocessing([None], mirror_axes=[0])) == []


@pytest.mark.parametrize("side", [16, 181])
def test_other_pixel_counts_matter_unless_a_resize_makes_up_for_them(side):
    known, scan = range_of([body(seed, (64, 64)) for seed in range(8)]), stats(body(99, (side, side)))
    assert known.warnings(scan, Z_SCORE) == [f"its size is {side} x {side} pixels, but the training scans' was 64 x 64"]
    assert known.warnings(scan, Preprocessing([None], resizes=True)) == []


def test_a_spacing_makes_up_for_the_pixel_count():
    known = TrainingRange.of([stats(body(0, (n, n)), pixel_spacing=(64 / n,) * 2) for n in (64, 70)], patients=2)
    (warning,) = known.warnings(stats(body(9, (256, 256)), pixel_spacing=(0.25, 0.25)), Z_SCORE)
    assert warning.startswith("its spacing")


@pytest.mark.parametrize("patients", [5, 8, 16, 48])
@pytest.mark.parametrize("shape", [(32, 32), (12, 12, 12)])
def test_without_a_common_layout_only_inversion_is_suspected(patients, shape):
    def spot(seed):
        random = np.random.default_rng(seed)
        distances = np.linalg.norm(
            np.moveaxis(np.indices(shape), 0, -1) / shape - random.uniform(0.2, 0.8, len(shape)), axis=-1
        )
        return 150 * (distances < 0.22) + random.normal(50, 20, shape)

    known = range_of([spot(seed) for seed in range(patients)])
    assert sum(bool(known.warnings(stats(spot(seed)), Z_SCORE)) for seed in range(100, 200)) <= 1
    assert np.mean([bool(known.warnings(stats(-spot(seed)), Z_SCORE)) for seed in range(100, 120)]) >= 0.9


def test_the_mean_of_a_few_patients_is_not_kept():
    assert TrainingRange.of([stats(body(seed)) for seed in range(12)], patients=4).appearance is None


def test_the_fields_of_release_0_1_give_their_warnings(known):
    stored = TrainingRange(**known.model_dump(include={"modalities", "spacing", "darkest", "brightest"}))
    assert stored.warnings(stats(300 * body(99)), Z_SCORE) == []
    assert "its intensities" in stored.warnings(stats(body(99) + 1024), WINDOW)[0]
    assert "its spacing" in stored.warnings(stats(body(99), np.diag([1, 1, 3, 1])), Z_SCORE)[0]
