"""The liver and its tumours."""

from collections.abc import Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.data.audit.findings import some
from scanloom.data.labels import Label
from scanloom.errors import InputError
from scanloom.task_kinds import TaskKind


def check_labels(task: TaskKind, labels: Sequence[Label], legends: Sequence[Legend]) -> None:
    """Refuse labels other than the liver and its tumours, since nesting would make them a part of the liver."""
    if not task.is_nested:
        return
    sizes = [sum(label.voxels(legend) for legend in legends) for label in labels]
    if len(sizes) > 2 or sizes[0] < sizes[-1]:
        raise InputError(
            f"The liver preset takes the liver and then its tumours, but the labels are "
            f"{some(label.name for label in labels)}. Pick them with data.structures, or set data.task=labels."
        )
