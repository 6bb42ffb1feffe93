"""What `model.json` holds."""

from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.data.scan_stats import TrainingRange
from scanloom.data.settings import TaskKind
from scanloom.inference.ensemble import Inference
from scanloom.migrations.formats import MODEL_FORMAT
from scanloom.networks.architecture import Architecture
from scanloom.transforms.enhance import SuperResolution
from scanloom.transforms.morphology import Morphology
from scanloom.transforms.plan import Plan


class ModelSpec(BaseModel):
    """All of a model but its weights, in the order in which it is applied."""

    format: int = MODEL_FORMAT.current
    inputs: dict[str, int]  # the channels in each of a case's files
    series: tuple[str, ...]  # this and the next two are the data settings of that name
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
    largest_component: list[int]  # the labels, counted from 1, that keep only theirs
    labels: list[Label]
    is_nested: bool = False  # its regions come from one label map, and go back to one
    enclosures: list[tuple[int, int]] = []  # regions, each with one that it may not leave
    thresholds: tuple[float, ...] = (0.5,)  # of each region's probability, or of all
    class_shares: list[float] = []  # among the cases that a classifier was fitted on
    checksums: dict[str, str] = {}  # SHA-256, by file of weights

    @property
    def task(self) -> TaskKind:
        if self.architecture.for_regions:
            return "nested" if self.is_nested else "regions"
        return "classes" if self.class_shares else "labels"

    @property
    def network_files(self) -> list[str]:
        return [network_file(fold, member) for fold in range(self.folds) for member in range(self.plan.members)]


def network_file(fold: int, member: int) -> str:
    return f"fold-{fold}{f'-{member}' if member else ''}.safetensors"
