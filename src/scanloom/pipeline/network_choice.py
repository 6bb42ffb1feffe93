"""Which network the settings and the task ask for, and its pretrained encoder."""

from torch import nn

from scanloom.config.schema import Config
from scanloom.errors import InputError
from scanloom.networks.architecture import Architecture, NetworkChoice
from scanloom.networks.kinds import NETWORKS
from scanloom.networks.pretrained import load_encoder
from scanloom.pipeline.run_folder import Run
from scanloom.storage.root import fetch_file
from scanloom.task_kinds import TaskKind, name_to_store

SIMULATED_RATERS = 4  # for data that gives only the raters' agreement


def choose_network(config: Config, task: TaskKind, slice_axis: int | None, raters: int) -> NetworkChoice:
    settings, plan = config.network, config.plan
    spec = settings.spec_for(task.output)
    if task.output not in spec.outputs:
        suitable = ", ".join(other.name for other in NETWORKS.values() if task.output in other.outputs)
        raise InputError(
            f"network.kind is {spec.name}, which cannot learn {task.name}: it learns {' or '.join(spec.outputs)}. "
            f"Change data.task or the preset, or choose one of {suitable}."
        )
    if config.training.crop and not task.has_masks:
        raise InputError("A classifier sees whole images. Unset training.crop.")
    if config.search.enabled and not spec.is_searchable:
        searchable = " or ".join(other.name for other in NETWORKS.values() if other.is_searchable)
        raise InputError(f"The search builds on {searchable}, but the network is {spec.name}. Unset search.enabled.")
    encoder = settings.encoder or spec.default_encoder
    if settings.weights and not encoder:
        raise InputError("network.weights are for an encoder, but there is none. Name it in network.encoder.")
    if encoder and (plan.width or plan.depth or plan.blocks):
        raise InputError(f"{encoder} has its own size. Unset plan.width, plan.depth and plan.blocks.")
    is_slicewise = spec.is_slicewise and slice_axis is not None
    return NetworkChoice(
        for_regions=task.for_regions,
        kind=spec.name,
        encoder=encoder,
        slice_axis=slice_axis if is_slicewise else None,
        neighbours=settings.neighbours if is_slicewise and spec.sees_neighbours else 0,
        raters=(raters or SIMULATED_RATERS) if spec.learns_raters else 0,
        task_name=name_to_store(task),
    )


def pretrained_encoder(run: Run, architecture: Architecture) -> nn.Module:
    assert architecture.encoder
    file = run.config.network.weights
    return load_encoder(architecture.encoder, architecture.inputs, fetch_file(file) if file else None)
