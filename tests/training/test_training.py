import copy
import subprocess
import sys
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from scanloom.data.phantoms import make_phantom
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import GENERATORS, Discriminator, Srgan
from scanloom.training import averaging, loop
from scanloom.training.augmentation import affine_margin, apply_affine, draw_affine
from scanloom.training.budget import Budget
from scanloom.training.recipe import descend, make_optimizer
from scanloom.training.restoration import Adversarial, Restoration, draw_crops
from scanloom.training.sampling import PatchSampler, TrainingCase, crop, find_anchors, grid_corners
from scanloom.training.settings import TrainingSettings
from scanloom.training.supervised import LastFit, Supervised

CPU = Device("cpu", has_bfloat16=False)


def case_of(image, label):
    anchors = find_anchors([label == 1, label == 2], label.shape)
    return TrainingCase(image.astype(np.float32)[None], label[None], np.ones(2, bool), anchors)


def supervised(optimizer="acqnh", **options):
    phantoms = [make_phantom((32, 32), np.random.default_rng(seed)) for seed in range(8)]
    sampler = PatchSampler([case_of(scan / 60 - 1, label) for scan, label in phantoms], (32, 32), 2, (1, 1))
    torch.manual_seed(0)
    unet = Architecture(1, 3, (8, 16, 16), ((3, 3),) * 3, ((2, 2),) * 2)
    validation = [sampler.draw(np.random.default_rng(1))]
    return Supervised(unet.build(), unet, sampler, validation, TrainingSettings(optimizer), CPU, **options)


def ring_crops():
    torch.manual_seed(0)
    rings = np.sign(np.sin(np.hypot(*np.mgrid[:90, :90]) / 3)).astype(np.float32)
    crops = draw_crops([rings], 16, 96, np.random.default_rng(0))
    return crops[:64], crops[64:]


def adversarial(scale=2):
    crops, generator = ring_crops(), Srgan(scale=scale, blocks=1, width=8)
    return Adversarial(generator, *crops, CPU, discriminator=Discriminator(4), share=0.4)


class Kept(list):
    def load(self):
        return self[-1] if self else None

    def save(self, state):
        self.append(copy.deepcopy(state))


@pytest.mark.parametrize("optimizer", ["acqnh", "adamw", "sgd", "adabound", "apollo"])
def test_each_optimizer_learns_at_its_default_rate(optimizer):
    history = loop.fit(supervised(optimizer), Budget(200, "steps"), seed=0)
    assert history.steps == 200
    assert history.last("validation_dice") > 0.7
    assert ("share_above_floor" in history.curves) == (optimizer == "acqnh")


def test_apollo_treats_its_last_tensor_like_its_first():
    twins = [torch.full([3], 0.1, requires_grad=True) for _ in range(6)]
    optimizer = make_optimizer(twins, TrainingSettings("apollo"))
    for _ in range(10):
        descend(optimizer, torch.stack(twins).square().sum(), 0.01)
    assert optimizer.state[twins[0]]["approx_hessian"].any() and torch.equal(twins[0], twins[-1])


@pytest.mark.parametrize(
    "make", [supervised, adversarial, partial(supervised, "adabound"), partial(supervised, "apollo")]
)
def test_a_resumed_fit_equals_an_unbroken_one(make, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    unbroken, resumed, saved = make(), make(), Kept()
    loop.fit(unbroken, Budget(12, "steps"), seed=3, checkpoints=saved)
    later = Kept([saved[8]])
    loop.fit(resumed, Budget(12, "steps"), seed=3, checkpoints=later)
    assert len(later) == 1 + 3
    for name, part in unbroken.parts.items():
        if isinstance(part, torch.nn.Module):
            torch.testing.assert_close(resumed.parts[name].state_dict(), part.state_dict(), rtol=0, atol=0)


def test_validation_patients_join_only_once_the_weights_without_them_are_kept():
    blank = [case_of(np.zeros((32, 32)), np.zeros((32, 32), np.uint8))]
    joined, alone = supervised(), supervised()
    joined.last_fit = LastFit(joined.network, blank, start=0.5)
    history = loop.fit(joined, Budget(20, "steps"), seed=0)
    for step in range(10):
        alone.step(step, step / 20, None)
    torch.testing.assert_close(joined.last_fit.unseen.state_dict(), alone.network.state_dict(), rtol=0, atol=0)
    assert history.curves["validation_dice"][-1][0] == 10
    assert not torch.equal(joined.network.head.weight, alone.network.head.weight)


def test_averaged_weights_are_the_mean_of_the_late_ones_even_after_a_stop(monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(averaging, "FIRST_STEP", 50)
    saved, resumed = Kept(), supervised(averages=True)
    loop.fit(supervised(averages=True), Budget(110, "steps"), seed=0, checkpoints=saved)
    loop.fit(resumed, Budget(110, "steps"), seed=0, checkpoints=Kept([saved[80]]))
    resumed.finish(109)
    late = torch.stack([saved[step - 1]["parts"]["network"]["head.weight"] for step in (50, 75, 100)])
    torch.testing.assert_close(resumed.network.head.weight, late.mean(dim=0))
    assert resumed.network.encoder[0][0][1].num_batches_tracked == 110 + averaging.BATCHES_FOR_NORMS


def test_the_norms_of_averaged_weights_are_taken_on_the_last_window(monkeypatch):
    monkeypatch.setattr(averaging, "FIRST_STEP", 0)
    objective, steps = supervised(averages=True), []
    objective.mean_weights.add_if_due(objective.network, 0, 1)

    class OnlyWindows(list):
        index_of = int

        def at_step(self, step):
            steps.append(step)
            return window

    window = objective.sampler.cases[:2]
    objective.sampler = replace(objective.sampler, cases=OnlyWindows())
    objective.finish(7)
    assert steps == [7]


def test_a_fit_too_short_for_averaging_keeps_its_last_weights():
    objective = supervised(averages=True)
    loop.fit(objective, Budget(3, "steps"), seed=0)
    last = copy.deepcopy(objective.network.state_dict())
    objective.finish(2)
    torch.testing.assert_close(objective.network.state_dict(), last, rtol=0, atol=0)


def test_time_spent_before_a_stop_counts():
    saved = Kept()
    loop.fit(supervised(), Budget(2, "steps"), seed=0, checkpoints=saved)
    saved[-1]["history"]["seconds"] = 61
    assert loop.fit(supervised(), Budget(1, "minutes"), seed=0, checkpoints=saved).steps == 2


class Clocked:
    """An objective and its checkpoints, which move a clock of their own."""

    def __init__(self, monkeypatch, *, step, measure=0, save=0):
        self.parts, self.now, self.takes = {}, 0, {"step": step, "measure": measure, "save": save}
        monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: self.now))

    def step(self, *_):
        self.now += self.takes["step"]
        return {"loss": torch.zeros(())}

    def measure(self):
        self.now += self.takes["measure"]
        return {"figure": 1}

    def load(self):
        return None

    def save(self, _):
        self.now += self.takes["save"]


@pytest.mark.parametrize("save", [0.5, 6, 30])
def test_slow_checkpoints_leave_the_budget_to_training(monkeypatch, save):
    clocked = Clocked(monkeypatch, step=1, save=save)
    assert loop.fit(clocked, Budget(60, "minutes"), seed=0, checkpoints=clocked).steps >= 0.94 * 3600


@pytest.mark.parametrize(("minutes", "steps", "measurements"), [(0.25, 15, 1), (10, 600 - 9 * 4, 10)])
def test_a_short_fit_is_measured_only_at_its_end(monkeypatch, minutes, steps, measurements):
    history = loop.fit(Clocked(monkeypatch, step=1, measure=4), Budget(minutes, "minutes"), seed=0)
    assert (history.steps, len(history.curves["figure"])) == (steps, measurements)


def test_a_loss_that_is_not_finite_stops_the_fit():
    objective = supervised()
    next(objective.network.parameters()).data.fill_(torch.nan)
    with pytest.raises(FloatingPointError, match="learning_rate"):
        loop.fit(objective, Budget(3, "steps"), seed=0)


@pytest.mark.parametrize("scale", [2, 4])
def test_srgan_trains_both_networks_and_beats_bicubic_on_sharp_edges(scale):
    objective = adversarial(scale)
    before = objective.discriminator[0].weight.clone()
    assert objective.measure()["psnr_over_bicubic"] == 0
    history = loop.fit(objective, Budget(120, "steps"), seed=0)
    assert history.last("psnr_over_bicubic") > 0.1
    assert not torch.equal(before, objective.discriminator[0].weight)


@pytest.mark.parametrize(("method", "scale"), [("edsr", 2), ("wdsr", 4)])
def test_edsr_and_wdsr_start_from_bicubic_and_beat_it(method, scale):
    crops = ring_crops()
    objective = Restoration(GENERATORS[method](scale=scale, blocks=1, width=8), *crops, CPU)
    assert objective.measure()["psnr_over_bicubic"] == 0
    assert loop.fit(objective, Budget(120, "steps"), seed=0).last("psnr_over_bicubic") > 0.1


def test_a_grid_of_crops_is_the_papers_and_its_padding_is_not_scored():
    assert [starts.tolist() for starts in grid_corners((340, 1024), (300, 300))] == [[20], [62, 212, 362, 512, 662]]
    image = np.arange(120).reshape(10, 12)
    case = case_of(image, np.ones(image.shape, np.uint8))
    sampler = PatchSampler([case], (8, 8), 99, (1, 1), (1,), 0, varies_intensities=False, grid_crop=(6, 6))
    images, targets, _ = sampler.draw(np.random.default_rng(0))
    crops = [image[row : row + 6, column : column + 6] for row in (0, 3) for column in (0, 3, 6)]
    wanted = {each.astype(np.float32).tobytes() for crop in crops for each in (crop, crop[:, ::-1])}
    assert {each.numpy().tobytes() for each in images[:, 0, 1:7, 1:7]} == wanted
    assert (targets[..., 1:7, 1:7] == 1).all() and (targets == 255).sum() == 99 * (64 - 36)


def test_the_figures_of_validation_are_those_of_a_known_guess():
    objective, truth, prediction = supervised(), torch.tensor([0, 0, 1, 1, 2, 2, 2, 255]), [0, 1, 1, 1, 2, 2, 0, 1]
    objective.network = torch.nn.Identity()
    objective.validation = [(torch.eye(3)[prediction].T[None], truth[None, None], torch.ones(1, 2, dtype=bool))]
    figures = [objective.measure()[f"validation_{name}"] for name in ("accuracy", "iou", "dice")]
    assert figures == pytest.approx([5 / 7, 2 / 3, 4 / 5])


def test_crop_pads_with_zeros():
    image = np.array([[[1, 2], [3, 4]]])
    assert crop(image, (-1, 1), (3, 2)).tolist() == [[[0, 0], [2, 0], [4, 0]]]
    assert crop(image, (-1, 1), (3, 2), flips=(0, 1)).tolist() == [[[0, 4], [0, 2], [0, 0]]]


def test_a_third_of_patches_hold_a_tiny_label():
    label = np.zeros((300, 300), np.uint8)
    label[200:203, 20:23] = 1
    _, labels, _ = PatchSampler([case_of(label, label)], (16, 16), 300, (1, 1)).draw(np.random.default_rng(0))
    assert 0.25 < labels.flatten(1).any(1).float().mean() < 0.42


@pytest.mark.parametrize("shape", [(24, 40), (24, 16, 12)])
def test_augmentation_keeps_sides_and_keeps_labels_on_their_image(shape):
    label = np.ones(shape, np.uint8)
    label[shape[0] // 2 :] = 2
    sampler = PatchSampler([case_of(label * 10.0, label)], shape, 60, (1,) * len(shape))
    for image, (drawn,), _ in zip(*sampler.draw(np.random.default_rng(0)), strict=True):
        rows = torch.arange(shape[0]).view(-1, *[1] * (len(shape) - 1)).expand(shape).float()
        assert rows[drawn == 1].mean() < rows[drawn == 2].mean()
        assert image[0][drawn == 2].median() - image[0][drawn == 1].median() > 5


def test_a_warp_never_mixes_thick_slices():
    matrices = draw_affine((16, 16, 4), (1, 1, 5), 0.3, np.random.default_rng(0))[None]
    slices = torch.arange(4.0).expand(1, 1, *(16 + 2 * affine_margin(matrices, (16, 16, 4))[:2]), 4)
    (image,), ((label,),) = apply_affine(slices, slices.to(torch.uint8), matrices, (16, 16, 4))
    torch.testing.assert_close(image[0, 1:-1, 1:-1], torch.arange(4.0).expand(14, 14, 4))
    assert torch.equal(label, torch.arange(4, dtype=torch.uint8).expand(16, 16, 4))


def test_the_numerical_core_imports_without_the_platform_libraries():
    absent = ["kfp", "mlflow", "boto3", "pydicom", "SimpleITK", "nibabel"]
    modules = "optim, scanloom.search.objective, scanloom.training.supervised, scanloom.metrics.segmentation"
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); import scanloom.{modules}"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
