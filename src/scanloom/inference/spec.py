"""What `model.json` holds."""

from dataclasses import fields

from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.data.training_range import TrainingRange
from scanloom.migrations.formats import MODEL_FORMAT
from scanloom.networks.architecture import Architecture
from scanloom.planning.plan import Plan
from scanloom.planning.settings import Morphology
from scanloom.planning.super_resolution import SuperResolution
from scanloom.portable.postprocess import Postprocessing, StrayLimit
from scanloom.task_kinds import stored_task
from scanloom.tasks.calibration import Calibration, Inference, VolumeRange
from scanloom.tasks.task import Task, task_named


class ModelSpec(BaseModel):
    """Everything about a model except its weights. The fields are roughly in the order in which they are applied."""

    format: int = MODEL_FORMAT.current
    inputs: dict[str, int]  # the channels in each of a case's files
    series: tuple[str, ...]  # `series`, `phase` and `fill_nan` are copies of the data settings
    phase: int | None
    fill_nan: float | None
    real_units: bool = True  # see `read_image`. False only in a model of release 0.1
    expects_frames: bool = False  # it was trained on frames of cines
    familiar: TrainingRange
    slice_axis: int | None
    super_resolution: SuperResolution | None
    morphology: Morphology
    plan: Plan
    architecture: Architecture
    folds: int
    inference: Inference
    # Sizes are in the units of `Postprocessing.voxel_size`. A model of release 0.1 has none.
    usual_voxel_size: float | None = None  # the training scans' median, in mm² or mm³
    lesion_sizes: list[float] = []  # for each label: a confident component of this size is never removed
    volume_ranges: list[VolumeRange | None] = []  # for each label
    stray_limits: list[StrayLimit] = []
    # Only a model of release 0.1 sets the next two, so that it keeps giving its masks.
    largest_component: list[int] = []  # the labels, counted from 1, that keep only their largest connected component
    erases_unenclosed: bool = False  # a region is erased outside its enclosure, instead of extending that
    labels: list[Label]
    is_nested: bool = False  # the regions were read from one label map, and are written as one label map
    enclosures: list[tuple[int, int]] = []  # pairs of regions: the second includes the first
    thresholds: tuple[float, ...] = (0.5,)  # for each region's probability, or one for all regions
    class_shares: list[float] = []  # each class's share of a classifier's training cases
    checksums: dict[str, str] = {}  # the SHA-256 of each weights file

    @property
    def task(self) -> Task:
        network = self.architecture
        kind = stored_task(
            network.task_name,
            for_regions=network.for_regions,
            has_masks=network.task.has_masks,
            is_nested=self.is_nested,
        )
        return task_named(kind.name)

    @property
    def takes_frames(self) -> bool:
        """Whether a scan's fourth axis can only be time, because the model has no use for it as channels."""
        return len(self.plan.patch) == 2 or max(self.inputs.values()) == 1

    @property
    def calibration(self) -> Calibration:
        return Calibration(**{each.name: getattr(self, each.name) for each in fields(Calibration)})

    @property
    def postprocessing(self) -> Postprocessing:
        layers = self.plan.layers
        return Postprocessing(
            are_regions=self.architecture.for_regions,
            stray_limits=self.stray_limits,
            enclosures=self.enclosures,
            lesion_sizes=self.lesion_sizes,
            usual_voxel_size=self.usual_voxel_size,
            resize=self.plan.resize,
            stack=layers.stack if layers and layers.is_enforced else (),
            largest_component=self.largest_component,
            erases_unenclosed=self.erases_unenclosed,
        )

    @property
    def network_files(self) -> list[str]:
        return [network_file(fold, member) for fold in range(self.folds) for member in range(self.plan.members)]


def network_file(fold: int, member: int) -> str:
    return f"fold-{fold}-{member}.safetensors" if member else f"fold-{fold}.safetensors"
