"""What `model.json` holds."""

from dataclasses import fields

from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.data.scan_stats import TrainingRange
from scanloom.migrations.formats import MODEL_FORMAT
from scanloom.networks.architecture import Architecture
from scanloom.planning.plan import Plan
from scanloom.planning.settings import Morphology
from scanloom.planning.super_resolution import SuperResolution
from scanloom.task_kinds import stored_task
from scanloom.tasks.calibration import Calibration, Inference
from scanloom.tasks.task import Task, task_named


class ModelSpec(BaseModel):
    """Everything about a model except its weights. The fields are roughly in the order in which they are applied."""

    format: int = MODEL_FORMAT.current
    inputs: dict[str, int]  # the channels in each of a case's files
    series: tuple[str, ...]  # `series`, `phase` and `fill_nan` are copies of the data settings
    phase: int | None
    fill_nan: float | None
    familiar: TrainingRange
    slice_axis: int | None
    super_resolution: SuperResolution | None
    morphology: Morphology
    plan: Plan
    architecture: Architecture
    folds: int
    inference: Inference
    largest_component: list[int]  # the labels, counted from 1, that keep only their largest connected component
    labels: list[Label]
    is_nested: bool = False  # the regions were read from one label map, and are written as one label map
    enclosures: list[tuple[int, int]] = []  # pairs of regions: the first is kept inside the second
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
    def calibration(self) -> Calibration:
        return Calibration(**{each.name: getattr(self, each.name) for each in fields(Calibration)})

    @property
    def network_files(self) -> list[str]:
        return [network_file(fold, member) for fold in range(self.folds) for member in range(self.plan.members)]


def network_file(fold: int, member: int) -> str:
    return f"fold-{fold}-{member}.safetensors" if member else f"fold-{fold}.safetensors"
