"""Returning a super-resolved scan to its own size."""

from dataclasses import dataclass

from ..resampling import resize
from .super_resolution import enlarged_spacing
from .transform import ScanArray


@dataclass(frozen=True)
class ShrinkBack:
    scale: int
    slice_axis: int | None

    def __call__(self, scan: ScanArray) -> ScanArray:
        sizes = enumerate(scan.array.shape[1:])
        shape = tuple(size if axis == self.slice_axis else size // self.scale for axis, size in sizes)
        return ScanArray(resize(scan.array, shape), enlarged_spacing(scan.spacing, 1 / self.scale, self.slice_axis))

    def describe(self) -> list[str]:
        return ["Resize the result to the scan's own shape."]
