"""In-place post-processing of a prediction, which is a label map (1, *axes) or a mask for each region.

Labels and regions are counted from 1. A component's confidence is the mean probability of its label, from 0 to 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from .components import Components
from .tiling import Array

CONFIDENT = 0.7
LEVELS = 255  # a probability is kept in one byte


@dataclass(frozen=True)
class StrayLimit:
    """Validation showed the label's components to be false up to this size and this confidence."""

    label: int
    size: float  # in the units of `Postprocessing.voxel_size`
    confidence: float

    def covers(self, sizes: np.ndarray, confidences: np.ndarray) -> np.ndarray:
        return (sizes <= self.size) & (confidences <= self.confidence)


@dataclass(frozen=True)
class Erased:
    """The components of one label that one rule erased. Each array has an entry for each component."""

    label: int
    voxels: np.ndarray
    confidences: np.ndarray
    centres: np.ndarray


@dataclass(frozen=True)
class Postprocessing:
    """A model's rules. `ModelSpec` and `processing.json` have the same names."""

    are_regions: bool
    stray_limits: Sequence[StrayLimit] = ()
    enclosures: Sequence[Sequence[int]] = ()
    lesion_sizes: Sequence[float] = ()
    usual_voxel_size: float | None = None
    resize: Sequence[int] | None = None
    stack: Sequence[int] = ()  # the layers, if decoding keeps their order
    # Only models of release 0.1 have these two rules. They erase whatever the size and the confidence.
    largest_component: Sequence[int] = ()
    erases_unenclosed: bool = False

    def voxel_size(self, shape: Sequence[int], spacing: Sequence[float] | None) -> float:
        """A voxel's size as the network sees it: in resized pixels, in mm² or mm³, or else 1."""
        if self.resize:
            return math.prod(self.resize) / math.prod(shape)
        if self.usual_voxel_size and spacing is not None:
            return math.prod(spacing)
        return self.usual_voxel_size or 1.0

    @property
    def can_erase(self) -> bool:
        erases_regions = self.erases_unenclosed and self.enclosures
        return bool(self.stray_limits or self.stack or self.largest_component or erases_regions)

    def evidence(self, probabilities: Array, library: ModuleType = np) -> Array:
        """What `apply` needs of a tile's probabilities (output, *axes), as whole numbers that fit in a byte.

        That is each region's probability, or the likeliest label's. With ordered layers, that label follows.
        """
        if self.are_regions:
            return (LEVELS * probabilities).round()
        channels = [(LEVELS * library.amax(probabilities, 0)).round()]
        if self.stack:
            channels.append(probabilities.argmax(0))
        return library.stack(channels)

    def components(self, values: np.ndarray, label: int) -> Components:
        channel = self._channel(values, label)
        return Components(channel > 0 if self.are_regions else channel == label)

    def confidences(self, components: Components, evidence: np.ndarray, label: int) -> np.ndarray:
        return components.means(self._channel(evidence, label)) / LEVELS

    def apply(self, values: np.ndarray, evidence: np.ndarray, spacing: Sequence[float] | None) -> list[Erased]:
        """Change `values`, and return what was erased. `evidence` may be empty unless `can_erase`."""
        voxel_size = self.voxel_size(values.shape[1:], spacing)
        erased = self._restore_findings(values, evidence, voxel_size) if self.stack else []
        for label in sorted({*self.largest_component, *(limit.label for limit in self.stray_limits)}):
            components = self.components(values, label)
            confidences = self.confidences(components, evidence, label)
            chosen = components.all_but_largest()
            if label not in self.largest_component:
                limits = [limit for limit in self.stray_limits if limit.label == label]
                chosen &= np.any([limit.covers(components.voxels * voxel_size, confidences) for limit in limits], 0)
            components.fill(self._channel(values, label), chosen, 0)
            erased += _describe(label, components, confidences, chosen)
        for inner, outer in self.enclosures:
            if self.erases_unenclosed:
                erased += self._erase_outside(values, evidence, inner, outer)
            else:
                np.maximum(values[outer - 1], values[inner - 1], out=values[outer - 1])
        return erased

    def _erase_outside(self, values: np.ndarray, evidence: np.ndarray, inner: int, outer: int) -> list[Erased]:
        outside = Components((values[inner - 1] > 0) & (values[outer - 1] == 0))
        every = np.ones(len(outside.voxels), bool)
        outside.fill(values[inner - 1], every, 0)
        return _describe(inner, outside, self.confidences(outside, evidence, inner), every)

    def _restore_findings(self, values: np.ndarray, evidence: np.ndarray, voxel_size: float) -> list[Erased]:
        """Ordered decoding allows no lesion above or below the layers. Put back the confident, lesion-sized ones."""
        overruled = np.where(evidence[1] != values[0], evidence[1], 0)
        erased = []
        for label in sorted(set(np.unique(overruled).tolist()) - {0, *self.stack}):
            components = Components(overruled == label)
            confidences = self.confidences(components, evidence, label)
            lesion_size = self.lesion_sizes[label - 1] if self.lesion_sizes else math.inf
            is_finding = (confidences >= CONFIDENT) & (components.voxels * voxel_size >= lesion_size)
            components.fill(values[0], is_finding, label)
            erased += _describe(label, components, confidences, ~is_finding)
        return erased

    def _channel(self, array: np.ndarray, label: int) -> np.ndarray:
        return array[label - 1 if self.are_regions else 0]


def _describe(label: int, components: Components, confidences: np.ndarray, chosen: np.ndarray) -> list[Erased]:
    if not chosen.any():
        return []
    return [Erased(label, components.voxels[chosen], confidences[chosen], components.centres()[chosen])]
