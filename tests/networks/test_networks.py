"""Inf-Net, ResUNet and pretrained encoders."""

import json
import shutil

import nibabel
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from samples import read_array, rows_of, tiny_encoder, write_2d_dataset, write_nifti
from timm.layers import BatchNormAct2d

import scanloom
from scanloom.config.loading import load_config
from scanloom.config.presets import PRESETS
from scanloom.config.schema import Config
from scanloom.data.layouts.find import find_cases
from scanloom.data.phantoms import make_phantom
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.imaging.segmentation import IGNORED
from scanloom.metrics.lesions import match_lesions
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.inf_net import InfNetLoss
from scanloom.networks.pretrained import build_encoder
from scanloom.networks.slicewise import Slicewise
from scanloom.pipeline.steps.plan import _steps_affordable
from scanloom.planning.plan import Plan
from scanloom.tasks.criterion import loss_of
from scanloom.training.budget import Budget
from scanloom.training.distributed import _CpuSyncBatchNorm

SMALL = "--set", "plan.resize=128,128", "--set", "plan.patch=128,128", "--set", "plan.batch=2"


def dice_of(run):
    return [label["dice"] for label in json.loads((run / "metrics.json").read_text())["labels"]]


@pytest.fixture
def dataset(tmp_path):
    return write_2d_dataset(tmp_path / tmp_path.name, [f"scan{number}" for number in range(10)])


def write_lits(folder, count):
    for number in range(count):
        scan, label = make_phantom((32, 32, 10), np.random.default_rng(number))
        affine, batch = np.diag([1, 1, 3, 1]), folder / f"Training Batch {1 + number % 2}"
        write_nifti(batch / f"volume-{number}.nii", scan.astype(np.int16) * 6 - 700, affine)
        write_nifti(batch / f"segmentation-{number}.nii", label, affine)
    return folder


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_a_valid_configuration(preset):
    assert load_config(overrides={"preset": preset}).preset == preset


@pytest.mark.parametrize(
    "encoder", ["vgg16.tv_in1k", "resnet50.a1_in1k", "densenet121.tv_in1k", "res2net50_26w_4s.in1k"]
)
def test_the_papers_backbones_classify(encoder):
    network = Architecture(1, 3, (), (), ((2, 2),) * 5, kind="classifier", encoder=encoder).build()
    assert network(torch.zeros(2, 1, 64, 64)).shape == (2, 3, 2, 2)


@pytest.mark.parametrize("name", ["no_such_net", "test_vit"])
def test_an_encoder_that_cannot_serve_is_refused(name):
    with pytest.raises(InputError, match=name):
        build_encoder(name, 1)


@pytest.mark.parametrize("kind", ["resunet", "inf-net"])
@pytest.mark.parametrize("for_regions", [False, True])
@pytest.mark.parametrize("slice_axis", [None, 0, 2])
def test_every_weight_learns_from_2d_images_and_from_slices(kind, for_regions, slice_axis):
    torch.manual_seed(0)
    network_choice = {"for_regions": for_regions, "kind": kind, "encoder": "test_resnet", "slice_axis": slice_axis}
    architecture = Architecture(2, 3 - for_regions, (), (), ((2, 2),) * 5, **network_choice)
    patch = [64, 96] if slice_axis is None else np.insert([64, 96], slice_axis, 2).tolist()
    network, images = architecture.build(), torch.randn(2, 2, *patch)
    targets = (images > 0).byte() * 100 if for_regions else (images > 0).sum(1, keepdim=True).byte()
    loss_of(architecture)(network(images), targets, torch.ones(2, 2, dtype=bool)).backward()
    assert all(each.grad is not None and each.grad.isfinite().all() for each in network.parameters())
    assert network.eval()(images).shape == (2, architecture.classes, *patch)


@pytest.mark.parametrize("kind", ["resunet", "inf-net", "mrnet", "classifier"])
def test_the_planner_can_time_each_kind(kind):
    network_choice = {"for_regions": kind != "classifier", "raters": 2 if kind == "mrnet" else 0}
    unet = Architecture(1, 2, (), (), ((2, 2),) * 5, kind=kind, encoder="test_resnet", **network_choice)
    plan = Plan(spacing=None, windows=[None], patch=(64, 64), batch=2, mirror_axes=(), warped_share=0, network=unet)
    assert 0 < _steps_affordable(plan, Budget(1, "minutes"), Config(), Device.named("cpu")) < np.inf


def test_joining_batches_keeps_the_activation_inside_a_norm():
    norm, features = BatchNormAct2d(3), torch.randn(2, 3, 4, 4)
    wanted = norm.eval()(features)
    norm.__class__ = _CpuSyncBatchNorm
    assert torch.equal(norm(features), wanted)


def test_inf_nets_loss_is_nothing_for_the_truth_and_passes_over_what_is_unknown():
    targets, loss = torch.zeros(1, 1, 40, 40, dtype=torch.uint8), InfNetLoss(False, None)
    targets[..., 10:20, 10:20] = 1
    edges = torch.zeros(1, 1, 40, 40)
    edges[..., 9:21, 9:21] = 1
    logits = 60 * torch.cat([targets] * 5 + [edges - targets], dim=1) - 30
    known = torch.ones(1, 1, dtype=bool)
    assert loss(logits, targets, known) < 1e-5 < 4 < loss(-logits, targets, known)
    assert loss(-logits, targets, ~known) == loss(-logits, torch.full_like(targets, IGNORED), known) == 0


def test_a_slice_comes_with_its_neighbours():
    volume = torch.arange(4.0).view(1, 1, 1, 4, 1).expand(1, 1, 2, 4, 3)
    seen = Slicewise(torch.nn.Identity(), axis=1, neighbours=1)(volume)
    assert seen[0, :, 1, :, 2].tolist() == [[0, 0, 1, 2], [0, 1, 2, 3], [1, 2, 3, 3]]


@pytest.mark.slow
def test_inf_net_learns_and_its_model_needs_no_pretrained_weights(dataset, cli, tmp_path):
    options = "--preset", "lung-infection", *SMALL, *tiny_encoder(tmp_path), "--set", "training.encoder_rate=0"
    options += "--set", "network.kind=inf-net"
    cli("run", dataset, "--out", tmp_path / "run", "--steps", "100", *options)
    assert dice_of(tmp_path / "run")[0] > 0.7
    given, kept = (load_file(tmp_path / file) for file in ("encoder.safetensors", "run/model/fold-0.safetensors"))
    assert torch.equal(kept["encoder.layer2.0.conv1.weight"], given["layer2.0.conv1.weight"])
    (tmp_path / "encoder.safetensors").unlink()
    assert scanloom.load_model(tmp_path / "run").predict(dataset / "images/scan0.png").shape == (32, 32)


def test_weights_that_cannot_be_had_stop_the_run_before_it_trains(dataset, cli, tmp_path):
    command = "run", dataset, "--out", tmp_path / "run", "--steps", "2", *tiny_encoder(tmp_path)
    said = cli(*command, "--set", "network.encoder=resnet18", status=2).err
    assert "'resnet18' cannot be loaded" in said and "Training" not in said
    file = tmp_path / "encoder.safetensors"
    save_file({f"backbone.{name}": each.clone() for name, each in load_file(file).items()}, file)
    assert "some of its weights are not there" in cli(*command, status=2).err
    file.unlink()
    assert "there is no such file" in cli(*command, status=2).err


@pytest.mark.slow
def test_the_liver_preset_reads_lits_and_nests_the_tumour(cli, tmp_path):
    data, run = write_lits(tmp_path / "lits", 10), tmp_path / "run"
    said = cli("run", data, "--out", run, "--preset", "liver", "--steps", "150").err
    assert "the regions liver, tumour, each of which holds the later ones" in said and "ct (-200 to 250)" in said
    scores = json.loads((run / "metrics.json").read_text())
    assert dice_of(run)[0] > 0.85 and scores["further"][0]["figures"]["lesion_recall"] == 1

    cli("predict", run, data, "--out", tmp_path / "masks")
    assert np.unique(read_array(tmp_path / "masks/volume-0.nii.gz")).tolist() == [0, 1, 2]
    marked = np.count_nonzero(read_array(tmp_path / "masks/volume-0.nii.gz"))
    assert rows_of(tmp_path / "masks", "volumes.csv")[0]["voxels"] == str(marked)
    again = json.loads(cli("evaluate", data, tmp_path / "masks", "--preset", "liver", "--json").out)
    by_case = {case["case"]: case["labels"] for case in again["cases"]}
    assert all(by_case[case["case"]] == case["labels"] for case in scores["cases"])
    warm = "--steps", "1", "--config", run / "config.yaml", "--set", "warm_start=true"
    assert "Starting from version 1" in cli("run", data, "--out", tmp_path / "warm", *warm).err


def test_a_window_is_refused_for_scans_that_are_not_ct(dataset, cli, tmp_path):
    assert "Hounsfield" in cli("run", dataset, "--out", tmp_path / "run", "--preset", "liver", status=2).err


def test_the_liver_preset_does_not_nest_other_organs(cli, tmp_path):
    for file in (data := write_lits(tmp_path / "organs", 5)).rglob("segmentation-*"):
        write_nifti(file, np.uint8([0, 2, 1])[read_array(file)], nibabel.load(file).affine)
    assert "does not lie in it" in cli("run", data, "--out", tmp_path / "run", "--preset", "liver", status=2).err


def test_lits_files_without_a_partner_are_named(tmp_path):
    batch = write_lits(tmp_path, 3) / "Training Batch 1"
    (batch / "volume-2.nii").rename(batch / "test-volume-2.nii")
    shutil.copy(batch / "volume-0.nii", tmp_path)
    data = find_cases(tmp_path, DataSettings())
    assert [source.name for source in data.sources] == ["volume-0", "volume-1"]
    assert "segmentation-2.nii: no volume" in data.stray_labels[0] and "have the same number" in data.problems[0]
    assert len(find_cases(tmp_path, DataSettings(), with_labels=False).sources) == 3


def test_lesions_are_matched_one_to_one():
    truth, prediction = (
        np.array([[mark == "#" for mark in row]])
        for row in ("####..####..##..###.###.....", ".####.##........#######..##.")
    )
    assert match_lesions(truth, prediction) == (5, 4, 1)  # shifted; half; missed; two in one; false
    assert match_lesions(truth, truth) == (5, 5, 5)
    assert match_lesions(truth & False, prediction & False) == (0, 0, 0)
