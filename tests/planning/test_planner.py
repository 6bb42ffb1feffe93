import numpy as np
import pytest
import torch

from scanloom.imaging.geometry import find_slice_axis
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import Srgan
from scanloom.planning import chain
from scanloom.planning.case_stats import CaseStats, target_spacing
from scanloom.planning.mirroring import safe_mirror_axes
from scanloom.planning.planner import make_plan
from scanloom.planning.settings import PlanSettings
from scanloom.portable.transforms.transform import ScanArray, apply_transforms


def stats_of(classes, spacing=None, offset=0):
    noise = np.random.default_rng(0).normal(offset, 20, (1, *classes.shape))
    return CaseStats.of((noise + 1000.0 * classes).astype(np.float32), spacing, classes)


def box(shape, *window):
    classes = np.zeros(shape, np.uint8)
    classes[window or tuple(slice(size // 4, size - size // 4) for size in shape)] = 1
    return classes


def plan_for(cases, steps=2000, on_gpu=False, **settings):
    return make_plan(cases, ["a"], PlanSettings(**settings), on_gpu=on_gpu, steps_affordable=lambda _: steps)[0]


@pytest.mark.parametrize("seed", range(60))
def test_any_plan_builds_a_network_that_takes_its_patch_and_repeats_as_settings(seed):
    random = np.random.default_rng(seed)
    axes = random.choice([2, 3])
    shape = (*random.integers(5, 90, 2).tolist(), int(random.choice([1, 3, 20, 27])))[:axes]
    cases = [stats_of(box(shape), tuple(random.choice([0.4, 1.0, 5.0], axes).tolist()))]
    plan = plan_for(cases, steps=10)
    assert plan.network.build()(torch.zeros(2, 1, *plan.patch)).shape == (2, 2, *plan.patch)
    assert plan_for(cases, steps=10**6, **vars(plan.as_settings())) == plan


def test_the_network_grows_with_the_budget_and_the_device():
    cases = [stats_of(box((60, 60)))]
    choices = (100, False), (2000, False), (10**6, False), (10**6, True)
    assert [plan_for(cases, *choice).network.widths[0] for choice in choices] == [8, 16, 24, 32]


def test_a_size_that_does_not_fit_into_memory_is_passed_over():
    cases = [stats_of(box((200, 200, 200)), (1.0,) * 3)]

    def patch_within(voxels):
        def steps_affordable(plan):
            return 10**6 if np.prod(plan.patch) <= voxels else 0

        return make_plan(cases, ["a"], PlanSettings(), on_gpu=True, steps_affordable=steps_affordable)[0].patch

    assert [patch_within(side**3) for side in (200, 150, 100)] == [(192,) * 3, (128,) * 3, (96,) * 3]


def test_the_deepest_stage_of_a_thin_volume_still_convolves_within_its_slices():
    plan = plan_for([stats_of(box((224, 224, 8)), (1.5, 1.5, 10.0))], steps=10**6, on_gpu=True)
    assert plan.network.kernels[0] == (3, 3, 1) and plan.network.kernels[-1] == (3, 3, 3)


def test_steps_that_one_network_cannot_use_go_to_further_members():
    few, many = [stats_of(box((60, 60)))], [stats_of(box((60, 60)))] * 2000
    assert [plan_for(few, steps).members for steps in (13_000, 15_000, 10**6)] == [1, 2, 5]
    assert plan_for(many, 15_000).members == plan_for(few, 10**6, members=1).members == 1


def test_thick_slices_are_pooled_late_and_kept_fine():
    cases = [stats_of(box((64, 64, 12)), (1.0, 1.0, thickness)) for thickness in (4.0, 5.0, 6.0)]
    assert target_spacing(cases) == (1, 1, 4.2)
    unet = plan_for(cases).network
    assert (unet.kernels[0], unet.strides[0], unet.strides[-1]) == ((3, 3, 1), (2, 2, 1), (2, 2, 2))


@pytest.mark.parametrize("thickness", [1.0, 2.5, 5.0])
def test_the_patch_around_a_round_lesion_is_about_a_cube_in_millimetres(thickness):
    slices = round(10 / thickness)
    lesion = box((160, 160, 100), slice(70, 82), slice(70, 82), slice(50, 50 + slices))
    plan = plan_for([stats_of(lesion, (0.8, 0.8, thickness))])
    sides = np.multiply(plan.patch, plan.spacing)
    assert sides.max() < 1.35 * sides.min()


def test_one_thick_slice_does_not_count_as_a_long_side():
    plan = plan_for([stats_of(box((600, 600, 1), slice(290, 300), slice(290, 300)), (0.05, 0.05, 50.0))])
    assert plan.patch == (248, 248, 1)  # the 40 x 40 x 40 voxels of this size


def test_a_given_patch_is_cut_from_scans_of_their_own_resolution():
    cases = [stats_of(box((192, 192, 60)), (1.0, 1.0, 2.5))]
    assert plan_for(cases, patch=(128, 128, 1)).spacing == (1, 1, 2.5) != plan_for(cases).spacing


def test_the_steps_that_decide_on_a_search_are_those_of_the_chosen_network():
    def affordable(plan):
        return {16: 40_000, 24: 9000}[plan.network.widths[0]]

    plan, steps = make_plan([stats_of(box((60, 60)))], ["a"], PlanSettings(), on_gpu=False, steps_affordable=affordable)
    assert (plan.network.widths[0], steps) == (24, 9000)


def test_patches_run_across_layers():
    rows, columns = plan_for([stats_of(box((500, 500), slice(200, 240)))]).patch
    assert rows > 2 * columns


def test_ct_keeps_its_units_and_other_scans_get_a_z_score():
    classes = box((20, 20, 20))
    ct, other = (plan_for([stats_of(classes, (1.0,) * 3, offset)]) for offset in (-1000, 100))
    scan = ScanArray(np.random.default_rng(1).normal(20, 5, (1, 20, 20, 20)).astype(np.float32), (1.0,) * 3)
    as_ct, as_other = (apply_transforms(chain.after_planning(plan), scan).array for plan in (ct, other))
    assert as_ct.mean() == pytest.approx(1, abs=0.1)
    assert (as_other.mean(), as_other.std()) == pytest.approx((0, 1), abs=1e-4)


def test_a_given_patch_is_halved_only_while_it_is_even():
    assert plan_for([stats_of(box((60, 60)))], steps=10**6, patch=(112, 56)).network.strides == ((2, 2),) * 3 + (
        (2, 1),
    )
    with pytest.raises(ValueError, match="cannot halve"):
        PlanSettings(patch=(50, 50))


def test_scans_are_mirrored_only_where_no_label_has_a_side():
    def mirrored(*masks, names=()):
        return safe_mirror_axes([stats_of(mask) for mask in masks], names) == (1,)

    def columns(start, stop):
        return box((64, 64), slice(None), slice(start, stop))

    layers = box((64, 64), slice(10, 20)) + 2 * box((64, 64), slice(20, 30))
    assert mirrored(layers)
    assert not mirrored(layers, names=["Left lobe", "other"])
    assert not mirrored(columns(4, 24))
    assert not mirrored(columns(24, 40), 2 * columns(24, 40))
    assert not mirrored(*(columns(at, at + 6) + 2 * columns(at + 6, at + 12) for at in range(0, 53, 4)))
    assert not mirrored(*(columns(at, at + 1) + 2 * columns(at + 2, at + 3) for at in range(20, 44, 4)))
    assert not mirrored(layers, names=["Lung_L", "Lung_R"])
    assert safe_mirror_axes([stats_of(box((16, 16, 16)))], ["liver"]) == (0,)
    assert safe_mirror_axes([stats_of(box((16, 16, 16), slice(2, 8)))], ["liver"]) == ()


@pytest.mark.parametrize("scale", [2, 4])
def test_volumes_are_super_resolved_in_the_plane_of_their_slices(scale):
    scan = ScanArray(np.full((2, 3, 8, 10), 40, np.float32), (5.0, 1.0, 1.0))
    generator, axis = Srgan(scale=scale, blocks=1, width=4).eval(), find_slice_axis((3, 8, 10), scan.spacing)
    enlarged = chain.super_resolution(generator, axis, Device("cpu", has_bfloat16=False))(scan)
    assert enlarged.spacing == (5, 1 / scale, 1 / scale)
    np.testing.assert_array_equal(enlarged.array, np.full((2, 3, 8 * scale, 10 * scale), 40))


def test_a_large_volume_is_coarsened_as_far_as_its_thinnest_label_allows():
    shape, spacing = (192, 192, 60), (1.0, 1.0, 2.5)
    organ, vessel = (
        plan_for([stats_of(each, spacing)]) for each in (box(shape), box(shape, slice(90, 96), slice(90, 96)))
    )
    assert np.prod(np.multiply(shape, spacing) / organ.spacing) == pytest.approx(16 * 40**3, rel=0.15)
    assert organ.spacing[0] == organ.spacing[1] and organ.spacing[2] == 2.5
    assert vessel.spacing[:2] == (1, 1)


def test_augmentation_grows_with_the_passes_over_the_data():
    cases = [stats_of(box((160, 160)))] * 100
    few, many = (plan_for(cases, steps).warped_share for steps in (100, 7000))
    assert 0 < few < 0.2 < many
