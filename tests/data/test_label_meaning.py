import numpy as np
import pytest
from samples import retina
from scipy import ndimage

from scanloom.data.annotations.mask import Legend, Mask, Named
from scanloom.data.label_meaning import MaskSummary, require_same_meaning, summarise_class, summarise_mask
from scanloom.data.labels import Label, find_labels
from scanloom.data.phantoms import make_phantom
from scanloom.errors import InputError

LABELS = [Label(number=number, name=name, codes=[number]) for number, name in enumerate("abcd", 1)]


def disc(centre, radius):
    return np.hypot(*(np.indices((48, 48)).T - centre).T) <= radius


def apart(seed):
    column = np.random.default_rng(seed).uniform(10, 20)
    return (disc((12, column), 6) + 2 * disc((34, column), 6)).astype(np.uint8)


def concentric(seed):
    """A ring and its core, of about the same area."""
    centre = np.random.default_rng(seed).uniform(16, 32, 2)
    return disc(centre, 14).astype(np.uint8) + disc(centre, 10)


def layers(seed):
    return retina(seed)[1]


def volume(seed):
    return make_phantom((24, 20, 16), np.random.default_rng(seed))[1]


def swap(values):
    return np.array([0, 2, 1, 3, 4], np.uint8)[values]


def resize(values, factor):
    return ndimage.zoom(values, factor, order=0)


def summary(values):
    stored = summarise_mask(Mask.of_label_map(values, ignore=False)).model_dump_json()
    return MaskSummary.model_validate_json(stored)


def compare(draw, change, changed=20):
    masks = [draw(seed) for seed in range(20)]
    pairs = [(summary(mask), summary(change(mask) if scan < changed else mask)) for scan, mask in enumerate(masks)]
    try:
        require_same_meaning(pairs, LABELS, [f"p{scan}" for scan in range(20)])
    except InputError as error:
        return str(error)
    return None


def test_a_summary_holds_a_size_a_centre_and_a_spread():
    values = np.zeros((10, 20), np.uint8)
    values[2:6, 10:20] = 3
    extent = summary(values).codes[3]
    assert (extent.size, extent.centre) == (0.2, (0.4, 0.75))
    assert extent.spread == pytest.approx((0.4 / 12**0.5, 0.5 / 12**0.5), rel=1e-3)


@pytest.mark.parametrize("draw", [apart, concentric, layers, volume])
@pytest.mark.parametrize("factor", [1, 0.6, 1.7])
def test_a_swap_is_refused_and_a_resized_copy_is_not(draw, factor):
    assert compare(draw, lambda mask: resize(mask, factor)) is None
    for changed in 20, 3:
        assert "what was 'a' is now 'b'" in compare(draw, lambda mask: resize(swap(mask), factor), changed)


@pytest.mark.parametrize("draw", [apart, concentric, layers, volume])
def test_corrections_and_new_labels_pass(draw):
    assert compare(draw, lambda mask: ndimage.grey_dilation(mask, 3)) is None
    assert compare(draw, lambda mask: np.roll(mask, 2, axis=0)) is None
    assert compare(draw, lambda mask: np.where(mask == 0, 4, mask) if mask.max() < 4 else mask) is None
    assert compare(draw, swap, changed=1) is None


def test_two_swapped_scans_are_named():
    assert "in 2 scans (p0, p1)" in compare(apart, swap, changed=2)


def test_a_number_that_is_moved_reused_or_inverted_is_refused():
    assert "what was 'b' is now 'c'" in compare(apart, lambda mask: mask + (mask == 2))
    assert "'b' now marks another part" in compare(apart, lambda mask: (mask == 1) + 2 * disc((30, 38), 5))
    assert "what was 'a' is now background" in compare(lambda seed: apart(seed) % 2, lambda mask: 1 - mask)


def test_a_missed_second_lesion_may_be_added():
    assert compare(apart, lambda mask: mask + 2 * disc((30, 38), 6)) is None


def test_structures_are_compared_by_name():
    def structures(**regions):
        mask = Mask.without_structures((48, 48))
        for number, (name, where) in enumerate(regions.items(), 1):
            mask.add(name, number, where * np.uint8(255), [])
        return summarise_mask(mask)

    outer, inner = disc((24, 24), 12), disc((24, 24), 8)
    earlier = structures(a=outer, b=inner)
    require_same_meaning([(earlier, structures(B=inner, A=outer, c=inner & False))] * 5, LABELS)
    with pytest.raises(InputError, match="what was 'a' is now 'b'"):
        require_same_meaning([(earlier, structures(a=inner, b=outer))] * 5, LABELS)


def test_classes_may_be_corrected_but_not_swapped():
    def check(earlier, present):
        pairs = [(summarise_class(old), summarise_class(new)) for old, new in zip(earlier, present, strict=True)]
        require_same_meaning(pairs, LABELS)

    check("ab" * 20, "ba" * 2 + "AB" * 18)
    for present in "ba" * 20, "ba" * 4 + "ab" * 16, "cb" * 20:
        with pytest.raises(InputError, match="what was 'a' is now"):
            check("ab" * 20, present)


def names_after(earlier, present):
    def find(names, known=()):
        return find_labels([Legend(codes=dict.fromkeys(names or (1, 2), 1))], names=names, known=known)

    return [label.name for label in find(present, find(earlier))]


@pytest.mark.parametrize(
    ("present", "cause"),
    [
        ({1: "Spleen", 2: "Liver"}, "Label 1 was 'liver' in earlier runs, and is now 'Spleen'"),
        ({1: "Milz", 2: "Leber"}, "Label 1 was 'liver'"),
        ({1: "liver", 2: "kidney"}, "Label 2 was 'spleen'"),
        ({1: "liver", 3: "Spleen"}, "'Spleen' was label 2 in earlier runs, and is now label 3"),
    ],
)
def test_a_known_name_and_its_number_stay_together(present, cause):
    with pytest.raises(InputError, match=cause):
        names_after({1: "liver", 2: "spleen"}, present)


def test_a_binary_mask_is_not_renamed_through_its_other_value():
    with pytest.raises(InputError, match="Label 1 was 'liver'"):
        names_after({1: "liver"}, {255: "spleen"})


def test_names_may_be_given_added_or_left_out():
    names = {1: "liver", 2: "spleen"}
    assert names_after({}, names) == names_after(names, {}) == ["liver", "spleen"]
    assert names_after(names, names | {3: "kidney"}) == ["liver", "spleen", "kidney"]


def test_a_name_for_a_structures_number_does_not_rename_it():
    legends, names = [Legend(structures={"tumour": Named(number=1)})], {1: "liver"}
    known = find_labels(legends, names=names)
    assert find_labels(legends, names=names, known=known) == known
