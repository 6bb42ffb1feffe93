"""The kinds of task. This module imports no other part of scanloom, so the config and data code can import it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

# The form of the targets and of the network's output: a label for each voxel, a mask for each region, or one class.
Output = Literal["labels", "regions", "classes"]


@dataclass(frozen=True)
class TaskKind:
    """Registers a package in `scanloom.tasks` as a value of the setting `data.task`."""

    name: str
    package: str
    output: Output
    description: str  # for the setting's help
    is_nested: bool = False  # each region contains all later ones, so the regions fit in one label map
    metric: str = "dice"  # equals the task's `Scores.metric`, so the registry need not import the task

    @property
    def has_masks(self) -> bool:
        return self.output != "classes"

    @property
    def for_regions(self) -> bool:
        return self.output == "regions"


_KINDS = (
    TaskKind("labels", "label_map", "labels", "one label for each voxel"),
    TaskKind("regions", "regions", "regions", "masks that may overlap"),
    TaskKind("nested", "regions", "regions", "each label contains all later ones", is_nested=True),
    TaskKind("classes", "classes", "classes", "one class for each 2D image", metric="accuracy"),
)
TASK_KINDS = {kind.name: kind for kind in _KINDS}

if TYPE_CHECKING:
    TaskName = str
else:
    TaskName = Literal[tuple(TASK_KINDS)]


def name_to_store(kind: TaskKind) -> str | None:
    """The task name to store in `model.json`. None if the file's other fields already imply the task."""
    implied = stored_task(None, for_regions=kind.for_regions, is_nested=kind.is_nested, has_masks=kind.has_masks)
    return None if implied == kind else kind.name


def stored_task(name: str | None, *, for_regions: bool, has_masks: bool, is_nested: bool = False) -> TaskKind:
    """The task of a model, from the fields of its `model.json`."""
    if name:
        return TASK_KINDS[name]
    if for_regions:
        return TASK_KINDS["nested" if is_nested else "regions"]
    return TASK_KINDS["labels" if has_masks else "classes"]
