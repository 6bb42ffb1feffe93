"""One case's prediction, and the forms in which it is handed over."""

import colorsys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from scanloom.data.labels import Label
from scanloom.domains.fundus import RATIOS_FILE, OpticDisc
from scanloom.domains.oct.thickness import Thickness
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image
from scanloom.imaging.io.masks import WHITE, mask_image
from scanloom.imaging.segmentation import Segmentation

VOLUMES_FILE, THICKNESS_FILE = "volumes.csv", "thickness.csv"
MAP_FORMATS = ("probabilities", "uncertainty")
# By probability: twice the deviation among raters of whom that share marks a voxel. Both are of 255.
UNCERTAINTY = np.rint(2 * np.sqrt(np.arange(WHITE + 1) * np.arange(WHITE, -1, -1))).astype(np.uint8)


@dataclass(frozen=True)
class Prediction:
    segmentation: Segmentation  # in the scan's own array layout
    scan: Image
    labels: Sequence[Label]
    warnings: tuple[str, ...]  # reasons to look at it twice
    layer_axis: int | None = None  # of that layout, across the layers
    maps: np.ndarray | None = None  # (label, *axes), if asked for: probabilities from 0 to 255
    is_nested: bool = False

    @property
    def is_by_region(self) -> bool:
        """Nested regions fit in one label map."""
        return self.segmentation.are_regions and not self.is_nested

    @cached_property
    def thickness(self) -> Thickness | None:
        if self.layer_axis is None:
            return None
        return Thickness.of(self.segmentation.values[0], self.layer_axis, self.scan, self.labels)

    def image(self) -> Image:
        """The label map in the training masks' values, or a channel for each region."""
        if self.is_by_region:
            image = self.scan.like(self._marked(self.segmentation.values))
        else:
            image = mask_image(self.segmentation.flat(), [0, *(label.codes[0] for label in self.labels)], self.scan)
        return replace(image, notes=self.warnings)

    def files(self, case: str, file_format: str) -> dict[str, bytes]:
        beside = self.thickness.files(case) if self.thickness else {}
        if file_format in MAP_FORMATS:
            return self.map_files(case, of_uncertainty=file_format == "uncertainty") | beside
        if file_format == "mask":
            return self.mask_files(case) | beside
        return {f"{case}.dcm": self.dicom_file(file_format)} | beside

    def tables(self) -> dict[str, list[dict[str, str]]]:
        """By file, this case's rows."""
        tables = {VOLUMES_FILE: [row | {"warnings": "; ".join(self.warnings)} for row in self.sizes()]}
        if self.thickness:
            tables[THICKNESS_FILE] = self.thickness.rows()
        if eye := OpticDisc.among(self.labels, len(self.segmentation.shape)):
            ratio = eye.ratio(self.segmentation)
            tables[RATIOS_FILE] = [{"vertical_ratio": "" if ratio is None else f"{ratio:.4f}"}]
        return tables

    def mask_files(self, case: str) -> dict[str, bytes]:
        """By name: `<case>.nii.gz` or `.png`, or such a file in a folder for each region."""
        if self.is_by_region:  # one at a time, since each is as large as the scan
            return self._by_label(case, map(self._marked, self.segmentation.values))
        return _encode(case, self.image())

    def map_files(self, case: str, *, of_uncertainty: bool = False) -> dict[str, bytes]:
        """Greys for a picture, and 0 to 1 for a volume. They lie in a folder for each label, unless there is one."""
        assert self.maps is not None
        shown = (UNCERTAINTY[greys] if of_uncertainty else greys for greys in self.maps)
        maps = (greys if self.scan.affine is None else greys / np.float32(WHITE) for greys in shown)
        return self._by_label(case, maps) if len(self.labels) > 1 else _encode(case, self.scan.like(next(maps)[None]))

    def _marked(self, agreement: np.ndarray) -> np.ndarray:
        return (agreement > 0) * np.uint8(WHITE if self.scan.affine is None else 1)

    def _by_label(self, case: str, arrays: Iterable[np.ndarray]) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for label, array in zip(self.labels, arrays, strict=True):
            files |= _encode(f"{label.folder}/{case}", self.scan.like(array[None]))
        return files

    def dicom_file(self, kind: str) -> bytes:
        from scanloom.imaging.io.dicom.results import Result, encode_results  # highdicom is slow to import

        def draw(place: int) -> np.ndarray:
            assert self.scan.slices
            return self.scan.slices.from_grid(self.segmentation.mask(place))

        results = [Result(label.name, _colour(n), partial(draw, n)) for n, label in enumerate(self.labels, 1)]
        return encode_results(results, self.scan.slices, kind)

    def sizes(self) -> list[dict[str, str]]:
        """A row for each label."""
        affine, spacing, rows = self.scan.affine, self.scan.spacing, []
        for place, label in enumerate(self.labels, 1):
            voxels = np.count_nonzero(self.segmentation.mask(place))
            rows.append({"label": label.name, "voxels": str(voxels)})
            if affine is not None and not self.scan.is_flat_file:
                rows[-1]["millilitres"] = f"{voxels * abs(np.linalg.det(affine)) / 1000:.7g}"
            elif spacing:
                rows[-1]["square_millimetres"] = f"{voxels * spacing[0] * spacing[1]:.7g}"
        return rows


def _encode(stem: str, image: Image) -> dict[str, bytes]:
    suffix, content = encode_image(image)
    return {stem + suffix: content}


def _colour(place: int) -> tuple[int, int, int]:
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb((place - 1) * 0.382 % 1, 0.7, 0.95))
    return red, green, blue
