"""Which domains apply to a model or a preset."""

from collections.abc import Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.data.labels import Label
from scanloom.domains import liver
from scanloom.domains.domain import Domain
from scanloom.domains.fundus import OpticDisc
from scanloom.domains.lung_infection import InfNetProtocol
from scanloom.domains.oct.layers import OctLayers
from scanloom.imaging.layers import Layers
from scanloom.task_kinds import TaskKind

_LABEL_CHECKS = {"liver": liver.check_labels, "liver-paper": liver.check_labels}  # by preset


def find_domains(labels: Sequence[Label], axes: int, layers: Layers | None = None) -> list[Domain]:
    candidates = (
        OctLayers(layers, labels) if layers else None,
        OpticDisc.among(labels, axes),
        InfNetProtocol() if axes == 2 and len(labels) == 1 else None,
    )
    return [domain for domain in candidates if domain]


def check_preset_labels(preset: str, task: TaskKind, labels: Sequence[Label], legends: Sequence[Legend]) -> None:
    """Raise an `InputError` if the labels are not those that the preset assumes."""
    if preset in _LABEL_CHECKS:
        _LABEL_CHECKS[preset](task, labels, legends)
