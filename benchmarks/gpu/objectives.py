"""A small objective for each network, the search and super-resolution. The checks and the tests train these."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
import torch

from benchmarks.gpu.arrays import generate_cases
from scanloom.imaging.segmentation import FULL_AGREEMENT
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import Discriminator, Srgan
from scanloom.search.objective import Search
from scanloom.search.settings import SearchSettings
from scanloom.search.supernet import Supernet
from scanloom.tasks.criterion import criterion_of
from scanloom.training.loop import Objective
from scanloom.training.restoration import Adversarial
from scanloom.training.sampling import PatchSampler, TrainingCase, find_anchors
from scanloom.training.settings import TrainingSettings
from scanloom.training.supervised import Supervised

UNET_2D = Architecture(1, 3, (16, 32, 64), ((3, 3),) * 3, ((2, 2),) * 2)
UNET_3D = Architecture(1, 3, (16, 32, 64), ((3, 3, 3),) * 3, ((2, 2, 2),) * 2)
ON_AN_ENCODER = Architecture(1, 3, (), (), ((2, 2),) * 5, kind="resunet", encoder="resnet18")


def _nas_unet(unet: Architecture) -> Architecture:
    """With cells drawn at random."""
    supernet, generator = Supernet(unet, nodes=3), torch.Generator().manual_seed(0)
    for gate in supernet.gates():
        torch.nn.init.normal_(gate.alpha, generator=generator)
    return replace(unet, genotype=supernet.genotype())


NETWORKS = {
    "U-Net, 2D": UNET_2D,
    "U-Net, 3D": UNET_3D,
    "U-Net, regions": replace(UNET_3D, classes=2, for_regions=True),
    "NAS-Unet": _nas_unet(UNET_3D),
}
if find_spec("timm"):
    NETWORKS |= {
        "ResUNet on slices": replace(ON_AN_ENCODER, slice_axis=2, neighbours=1),
        "Inf-Net": replace(ON_AN_ENCODER, kind="inf-net"),
        "MRNet": replace(ON_AN_ENCODER, kind="mrnet", classes=2, for_regions=True, raters=3),
        "classifier": replace(ON_AN_ENCODER, kind="classifier", classes=2),
    }


def patches_for(network: Architecture) -> PatchSampler:
    """In one case of four the second label is unknown, which takes the loss down another path."""
    if network.slice_axis is not None:
        patch: tuple[int, ...] = (64, 64, 4)
    else:
        patch = (64, 64) if len(network.units) == 2 else (24, 24, 24)
    cases = []
    for number, case in enumerate(generate_cases(4, tuple(side + 8 for side in patch))):
        known, masks = np.array([True, number > 0]), [case.label == 1, case.label == 2]
        if network.kind == "classifier":
            target = np.full_like(case.label, 1 + number % 2)[None]
        elif network.for_regions:
            target = FULL_AGREEMENT * np.array(masks, np.uint8)
        else:
            target = np.where(masks[1] & ~known[1], 0, case.label)[None]
        cases.append(TrainingCase(case.image, target, known, find_anchors(masks, case.label.shape)))
    return PatchSampler(cases, patch, 4, (1,) * len(patch), mirror_axes=(0,), spatial_share=1)


def supervised(network: Architecture, device: Device, optimizer: str = "acqnh") -> Supervised:
    """The same first weights on every device."""
    torch.manual_seed(0)
    sampler = patches_for(network)
    validation = sampler.draw_validation(2, np.random.default_rng(0), device.kind)
    return Supervised(network.build(), network, sampler, validation, TrainingSettings(optimizer), device)


def search(method: str, device: Device) -> Search:
    torch.manual_seed(0)
    sampler = patches_for(UNET_3D)
    return Search(
        Supernet(UNET_3D, nodes=2), criterion_of(UNET_3D), sampler, sampler, SearchSettings(method=method), device
    )


def srgan(device: Device) -> Adversarial:
    torch.manual_seed(0)
    crops = torch.from_numpy(np.stack([case.image for case in generate_cases(8, (32, 32))]))
    generator = Srgan(scale=2, blocks=1, width=8)
    return Adversarial(generator, crops, crops, device, discriminator=Discriminator(4), share=0.9)


OBJECTIVES: dict[str, Callable[[Device], Objective]] = {
    **{name: partial(supervised, network) for name, network in NETWORKS.items()},
    "search": partial(search, "gates"),
    "DARTS": partial(search, "darts"),
    "SRGAN": srgan,
}
