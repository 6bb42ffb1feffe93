"""Post-processing on tiny predictions with exact answers."""

import numpy as np
import pytest
from scipy import ndimage

from scanloom.portable.components import Components, largest_component
from scanloom.portable.layer_order import decode_in_order
from scanloom.portable.postprocess import Postprocessing, StrayLimit


def listed(erased):
    return [
        (each.label, int(voxels), round(float(confidence), 2), centre.tolist())
        for each in erased
        for voxels, confidence, centre in zip(each.voxels, each.confidences, each.centres, strict=True)
    ]


@pytest.mark.parametrize("seed", range(6))
def test_components_are_those_of_the_whole_mask(seed):
    mask = np.pad(np.random.default_rng(seed).random((7, 6, 5)) < 0.02 * seed, 2)
    numbers, count = ndimage.label(mask, np.ones((3, 3, 3)))
    components = Components(mask)
    assert components.voxels.tolist() == [np.count_nonzero(numbers == n + 1) for n in range(count)]
    centres = ndimage.center_of_mass(mask, numbers, range(1, count + 1))
    assert components.centres().tolist() == np.rint(centres).tolist()
    assert largest_component(mask).sum() == components.voxels.max(initial=0)


def test_a_lesions_best_match_is_its_widest_overlap_but_no_speck():
    predicted = np.array([1, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1], bool)
    real = np.array([1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 0, 0], bool)
    assert Components(predicted).best_matches(real, 0.2).tolist() == [False, True, False, False]


@pytest.mark.parametrize(("spacing", "removed"), [((1, 1), [(1, 1, 0.6, [0, 6])]), ((2, 2), [])])
def test_only_a_stray_within_both_limits_is_removed(spacing, removed):
    values = np.uint8([[[1, 1, 1, 1, 1, 0, 1, 0, 1, 0, 1, 1, 1, 0, 2, 2, 0, 2]]])
    evidence = np.full_like(values, 153)
    evidence[0, 0, 8] = 250
    expected = values.copy()
    expected[0, 0, 6] = not removed
    rules = Postprocessing(are_regions=False, stray_limits=[StrayLimit(1, 2, 0.7)], usual_voxel_size=1)
    assert listed(rules.apply(values, evidence, spacing)) == removed
    assert values.tolist() == expected.tolist()


def test_the_largest_component_stays_whatever_the_limits():
    values = np.uint8([[[1, 1, 0, 1]]])
    Postprocessing(are_regions=False, stray_limits=[StrayLimit(1, 9, 1)]).apply(values, 150 * values, None)
    assert values.tolist() == [[[1, 1, 0, 0]]]


def test_a_tumour_outside_its_organ_extends_the_organ():
    values = np.uint8([[[1, 1, 0, 0]], [[0, 1, 0, 1]]])
    assert Postprocessing(are_regions=True, enclosures=[(2, 1)]).apply(values, values[:0], None) == []
    assert values.tolist() == [[[1, 1, 0, 1]], [[0, 1, 0, 1]]]


def test_the_rules_of_release_0_1_erase_and_list_a_lobe_with_its_tumour():
    values = np.uint8([[[1, 1, 0, 1]], [[0, 1, 0, 1]]])
    rules = Postprocessing(are_regions=True, enclosures=[(2, 1)], largest_component=[1], erases_unenclosed=True)
    assert listed(rules.apply(values, 255 * values, None)) == [(1, 1, 1, [0, 3]), (2, 1, 1, [0, 3])]
    assert values.tolist() == [[[1, 1, 0, 0]], [[0, 1, 0, 0]]]


@pytest.mark.parametrize(("lesion_sizes", "is_kept"), [([9, 9, 2], True), ([9, 9, 3], False), ([], False)])
def test_a_lesion_below_the_ordered_layers_is_kept_or_listed(lesion_sizes, is_kept):
    likeliest = np.array([0, 1, 1, 2, 2, 2, 2, 3, 3, 2])[:, None]
    probabilities = np.moveaxis(np.eye(4)[likeliest], -1, 0)
    values = decode_in_order(probabilities, axis=0, stack=[0, 1, 2])
    rules = Postprocessing(are_regions=False, stack=[0, 1, 2], lesion_sizes=lesion_sizes)
    erased = rules.apply(values, rules.evidence(probabilities).astype(np.uint8), None)
    assert values[0, 7:9, 0].tolist() == ([3, 3] if is_kept else [2, 2])
    assert listed(erased) == ([] if is_kept else [(3, 2, 1, [8, 0])])
