"""Which network the settings and the task ask for, and its pretrained encoder."""

from torch import nn

from scanloom.config.schema import Config
from scanloom.data.settings import REGION_TASKS, TaskKind
from scanloom.errors import InputError
from scanloom.networks.architecture import Architecture, NetworkChoice
from scanloom.networks.pretrained import load_encoder
from scanloom.pipeline.run_folder import Run
from scanloom.storage.root import fetch_file

IMAGINED_RATERS = 4  # where only the raters' agreement is known


def choose_network(config: Config, task: TaskKind, slice_axis: int | None, raters: int) -> NetworkChoice:
    settings, for_regions = config.network, task in REGION_TASKS
    kind = settings.kind_for(has_classes=task == "classes")
    if (kind == "classifier") != (task == "classes"):
        raise InputError(f"network.kind is {kind}, which cannot learn {task}. Unset it, or choose another preset.")
    if kind == "classifier" and config.training.crop:
        raise InputError("A classifier sees whole pictures. Unset training.crop.")
    if kind == "mrnet" and not for_regions:
        raise InputError("MRNet learns regions. Give label_<name> columns, or set data.task to regions or nested.")
    if kind != "unet" and config.search.enabled:
        raise InputError(f"The search builds on unet, but the network is {kind}. Unset search.enabled.")
    encoder, plan = settings.encoder_for(kind), config.plan
    if settings.weights and not encoder:
        raise InputError("network.weights are an encoder's. Name it in network.encoder.")
    if encoder and (plan.width or plan.depth or plan.blocks):
        raise InputError(f"{encoder} has its own size. Unset plan.width, plan.depth and plan.blocks.")
    is_slicewise = kind != "unet" and slice_axis is not None
    return NetworkChoice(
        for_regions=for_regions,
        kind=kind,
        encoder=encoder,
        slice_axis=slice_axis if is_slicewise else None,
        neighbours=settings.neighbours if is_slicewise and kind == "resunet" else 0,
        raters=(raters or IMAGINED_RATERS) if kind == "mrnet" else 0,
    )


def pretrained_encoder(run: Run, architecture: Architecture) -> nn.Module:
    assert architecture.encoder
    file = run.config.network.weights
    return load_encoder(architecture.encoder, architecture.inputs, fetch_file(file) if file else None)
