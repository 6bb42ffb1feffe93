"""How much memory and disk a pod asks for, from what the run knows of its data so far."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scanloom.kubeflow.outputs import Outputs, yes_or_no
from scanloom.kubeflow.pools import Placement
from scanloom.storage.copies import disk_limit_bytes
from scanloom.storage.root import Entry
from scanloom.variables import number_from_environment

if TYPE_CHECKING:
    from scanloom.config.schema import Config
    from scanloom.data.sources import DataSet
    from scanloom.pipeline.cohort import Split
    from scanloom.pipeline.steps.preprocess import Prepared

GIB = 1 << 30
FLOAT32_BYTES = 4
DISK, GPU = "ephemeral-storage", "nvidia.com/gpu"
BASE_MEMORY = 4 * GIB  # the libraries, and a small network
BASE_DISK = 4 * GIB  # KFP's and Argo's programs, logs, checkpoints and models
# How many times larger a case is as float32 than its files are.
UNPACKING_COMPRESSED = 8
UNPACKING_OTHER = 3
COMPRESSED = (".gz", ".nrrd", ".mha", ".png", ".jpg", ".jpeg")
# How many copies of a case exist while a step works on it.
COPIES_IN_MEMORY = 6
COPIES_ON_DISK = 3
MAPS_PER_WIDTH = 40  # the full-size feature maps that a training step keeps, for each channel of the first stage
WIDTH_OF_AN_ENCODER = 64


@dataclass(frozen=True)
class Size:
    """What a pod must hold, in bytes. `a | b` is large enough for both."""

    case: int  # the largest case, as float32
    network: int = 0  # what training on a CPU needs
    kept: int = 0  # the preprocessed cases that training keeps on disk

    def __or__(self, other: Size) -> Size:
        return Size(max(self.case, other.case), max(self.network, other.network), max(self.kept, other.kept))

    def outputs(self, pool: Placement) -> Outputs:
        """The task outputs that set the next pods' resources.

        `amount` and `training_amount` are GPU counts on a GPU pool, and disk sizes otherwise.
        """
        gpus = int(pool.gpus)
        needed = BASE_MEMORY * max(gpus, 1) + COPIES_IN_MEMORY * self.case + (0 if gpus else self.network)
        memory = chosen_memory() or needed
        disk = _quantity(BASE_DISK + COPIES_ON_DISK * self.case + min(self.kept, disk_limit_bytes()))
        # The limit leaves room for a wrong estimate. A pod far above its request would be evicted first.
        return {
            "memory_request": _quantity(memory),
            "memory_limit": _quantity(2 * memory),
            "disk": disk,
            "amount": "1" if gpus else disk,
            "training_amount": pool.gpus if gpus else disk,
        }


def pool_outputs(pool: Placement) -> Outputs:
    """The task outputs that place the pods that run networks, and say whether those pods request GPUs or disk."""
    return {
        "has_gpu": yes_or_no(int(pool.gpus)),
        "gpu_or_disk": GPU if int(pool.gpus) else DISK,
        "node_selector": pool.selector,
        "tolerations": pool.tolerations,
    }


def size_of_files(data: DataSet) -> Size:
    """Estimate the largest case from the file sizes, before any scan has been read."""

    def unpacked(entry: Entry) -> int:
        return entry.size * (UNPACKING_COMPRESSED if entry.name.lower().endswith(COMPRESSED) else UNPACKING_OTHER)

    return Size(max((sum(map(unpacked, source.objects)) for source in data.sources), default=0))


def size_of_scans(split: Split, configs: Iterable[Config]) -> Size:
    voxels = max(math.prod(case.shape) for case in (*split.fitting, *split.test))
    return Size(voxels * max(map(_enlargement, configs)) * _bytes_per_voxel(split))


def size_of_training(split: Split, config: Config, prepared: Prepared) -> Size:
    plan = prepared.plan
    resampled = max(
        math.prod(plan.resampling().shape_for(case.shape, case.spacing)) for case in (*split.fitting, *split.test)
    )
    width = plan.network.widths[0] if plan.network.widths else WIDTH_OF_AN_ENCODER
    network = FLOAT32_BYTES * MAPS_PER_WIDTH * width * plan.batch * math.prod(plan.patch)
    if not (plan.spacing or plan.resize):  # a target spacing or size already accounts for super-resolution
        resampled *= _enlargement(config)
    case = resampled * _bytes_per_voxel(split)
    return size_of_scans(split, [config]) | Size(case, network, prepared.stored_bytes)


def _bytes_per_voxel(split: Split) -> int:
    return FLOAT32_BYTES * sum(split.inputs.values()) + (len(split.labels) if split.task.kind.for_regions else 1)


def _enlargement(config: Config) -> int:
    return 1 if config.super_resolution.method == "off" else config.super_resolution.scale**2


def chosen_memory() -> float:
    """The memory in bytes that `SCANLOOM_MEMORY_GB` sets in place of the estimate, or 0 if it is unset."""
    return number_from_environment("SCANLOOM_MEMORY_GB", 0, allow_zero=True) * GIB


def _quantity(count: float) -> str:
    return f"{math.ceil(count / GIB)}Gi"
