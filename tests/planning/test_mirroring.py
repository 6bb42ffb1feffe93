"""Mirroring is decided from scans and masks, with no names."""

import numpy as np
import pytest

from scanloom.imaging.layers import Layers
from scanloom.planning.case_stats import CaseStats
from scanloom.planning.mirroring import safe_mirror_axes


def scene(kind, random, axes):
    """A noisy scan whose field of view wanders, and its labels."""
    shape = (96, 48, 20)[:axes]
    centre = np.array([random.uniform(24, 72), random.uniform(14, 34), 10][:axes])

    def ball(offset, radius=5):
        shifted = centre + np.eye(axes)[0] * offset
        return radius >= np.linalg.norm(np.indices(shape).T - shifted, axis=-1).T

    gap = random.uniform(6, 14)
    left, right = ball(-gap), ball(gap)
    side = random.choice([-1, 1])
    bright, classes = {
        "pair, labelled apart": (left | right, left + 2 * right),
        "one of a pair": (left | right, right),
        "one of a pair, in clutter": (left | right | ball(random.uniform(-60, 60), 3), right),
        "one of a pair, often alone": (right | (left & (side > 0)), right),
        "one of a faint pair": (0.2 * (left | right), right),
        "organ on one side of the body": (0.4 * ball(0, 22) + ball(12), ball(12)),
        "pair, one label": (left | right, left | right),
        "lesion": (ball(0), ball(0)),
        "lesion on either side of the body": (0.4 * ball(0, 22) + ball(12 * side), ball(12 * side)),
        "lesion and a look-alike": (left | right, ball(gap * side)),
        "organ in the midline": (0.4 * ball(0, 22) + ball(0), ball(0)),
        "lesion in an organ": (0.4 * ball(0, 14) + ball(6 * side, 4), 1 * ball(0, 14) + ball(6 * side, 4)),
    }[kind]
    image = 50 + 150.0 * bright + random.normal(0, 20, shape)
    if axes == 2:  # left-right runs along the columns
        image, classes = image.T, classes.T
    return CaseStats.of(image[None].astype(np.float32), None, classes.astype(np.uint8))


def cases_of(kind, axes=2, seed=0):
    random = np.random.default_rng(seed)
    return [scene(kind, random, axes) for _ in range(30)]


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(
    "kind",
    [
        "pair, labelled apart",
        "one of a pair",
        "one of a pair, in clutter",
        "one of a pair, often alone",
        "one of a faint pair",
        "organ on one side of the body",
    ],
)
def test_a_label_with_a_side_is_not_mirrored(kind, axes):
    assert safe_mirror_axes(cases_of(kind, axes), ["1", "2"]) == ()


@pytest.mark.parametrize(("axes", "sideways"), [(2, 1), (3, 0)])
@pytest.mark.parametrize(
    "kind",
    [
        "pair, one label",
        "lesion",
        "lesion on either side of the body",
        "lesion and a look-alike",
        "organ in the midline",
        "lesion in an organ",
    ],
)
def test_a_label_without_a_side_is_mirrored(kind, axes, sideways):
    assert safe_mirror_axes(cases_of(kind, axes), ["1", "2"]) == (sideways,)


def test_a_name_can_only_rule_mirroring_out():
    cases = cases_of("lesion")
    for name in "Niere links", "rein_gauche", "LeftKidney", "左腎":
        assert safe_mirror_axes(cases, [name]) == ()
    assert safe_mirror_axes(cases, ["bright lesion"]) == (1,)
    assert safe_mirror_axes(cases_of("one of a pair"), ["both kidneys"]) == ()


def test_layers_do_not_excuse_a_label_with_a_side():
    assert safe_mirror_axes(cases_of("one of a pair"), ["1"], Layers(0, (1,), is_enforced=False)) == ()
