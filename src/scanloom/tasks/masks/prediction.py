"""One case's predicted mask, in the forms that users get."""

import colorsys
import io
import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from scanloom.data.labels import Label
from scanloom.domains.domain import Domain, Measurement
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image
from scanloom.imaging.io.label_tables import LabelEntry, encode_label_tables
from scanloom.imaging.io.masks import COLOUR, WHITE, describe_code, mask_image
from scanloom.imaging.segmentation import Segmentation
from scanloom.tasks.masks.removed import Removed

VOLUMES_FILE = "volumes.csv"
VOLUMES_COLUMNS = ["case", "label", "voxels", "millilitres", "square_millimetres", "warnings", "removed"]
MAP_FORMATS = ("probabilities", "uncertainty")
# A lookup table from a probability p to 2 sqrt(p (1 - p)), which is twice the standard deviation of a rater's vote.
# The index and the result are both scaled to run from 0 to 255.
UNCERTAINTY = np.rint(2 * np.sqrt(np.arange(WHITE + 1) * np.arange(WHITE, -1, -1))).astype(np.uint8)


@dataclass(frozen=True)
class PredictedMask(Image):
    """What `Model.predict` returns. Its `notes` are the prediction's warnings."""

    removed: tuple[Removed, ...] = ()


@dataclass(frozen=True)
class Prediction:
    segmentation: Segmentation  # in the scan's own array layout
    scan: Image
    labels: Sequence[Label]
    warnings: tuple[str, ...]  # reasons to check the prediction
    removed: tuple[Removed, ...] = ()  # by post-processing
    maps: np.ndarray | None = None  # (label, *axes), if asked for: probabilities from 0 to 255
    is_nested: bool = False
    domains: Sequence[Domain] = ()
    own_axes: tuple[int, ...] = ()  # where each of the model's axes lies in the scan's layout

    @property
    def is_by_region(self) -> bool:
        """Whether each region needs a mask of its own. Nested regions and nnU-Net's fit in one label map."""
        return self.segmentation.are_regions and not self.is_nested and not self.labels[0].is_painted_in_order

    @cached_property
    def measurements(self) -> list[Measurement]:
        measured = (domain.measure(self.segmentation, self.scan, self.own_axes) for domain in self.domains)
        return [each for each in measured if each]

    def image(self) -> PredictedMask:
        """The label map in the training masks' values, or a channel for each region."""
        if self.is_by_region:
            image = self.scan.like(self._binary(self.segmentation.values))
        else:
            classes = self.segmentation.flat(in_order=self.labels[0].is_painted_in_order)
            image = mask_image(classes, [0, *(label.codes[0] for label in self.labels)], self.scan)
        return PredictedMask(**vars(replace(image, notes=self.warnings)), removed=self.removed)

    def files(self, case: str, file_format: str) -> dict[str, bytes]:
        if file_format in MAP_FORMATS:
            files = self.map_files(case, of_uncertainty=file_format == "uncertainty")
        elif file_format == "mask":
            files = self.mask_files(case) | self.label_tables()
        else:
            files = {f"{case}.dcm": self.dicom_file(file_format)}
        for measurement in self.measurements:
            files |= measurement.files(case)
        return files

    def tables(self) -> dict[str, list[dict[str, str]]]:
        """This case's rows for each CSV file, by the file's name."""
        rows = self.sizes()
        for row in rows:
            row["warnings"] = "; ".join(self.warnings)
            row["removed"] = "; ".join(each.describe() for each in self.removed if each.label == row["label"])
        tables = {VOLUMES_FILE: rows}
        for measurement in self.measurements:
            tables |= measurement.tables()
        return tables

    def served(self, stem: str) -> dict[str, bytes | str]:
        files = self.mask_files(stem)
        if self.is_by_region:
            files = {f"{stem}.zip": _zipped(files)}
        ((filename, content),) = files.items()
        affine = None if self.scan.affine is None else self.scan.affine.tolist()
        return {
            "mask": content,
            "filename": filename,
            "geometry": json.dumps({"shape": self.scan.shape, "spacing": self.scan.spacing, "affine": affine}),
            "labels": json.dumps({describe_code(label.codes[0]): label.name for label in self.labels}),
            "removed": json.dumps([vars(each) for each in self.removed]),
        }

    def mask_files(self, case: str) -> dict[str, bytes]:
        """The mask files by name: `<case>.nii.gz` or `<case>.png`. Overlapping regions get a folder each."""
        if self.is_by_region:  # one at a time, since each is as large as the scan
            return self._by_label(case, map(self._binary, self.segmentation.values))
        return _encode(case, self.image())

    def label_tables(self) -> dict[str, bytes]:
        """The labels' names and colours for viewers, beside the masks. An RGB mask has no values to name."""
        entries = [LabelEntry(label.codes[0], label.name, _colour(n)) for n, label in enumerate(self.labels, 1)]
        if not self.is_by_region:
            return encode_label_tables(entries) if max(entry.value for entry in entries) < COLOUR else {}
        return {
            f"{label.folder}/{name}": content
            for label, entry in zip(self.labels, entries, strict=True)
            for name, content in encode_label_tables([entry._replace(value=self._marked)]).items()
        }

    def map_files(self, case: str, *, of_uncertainty: bool = False) -> dict[str, bytes]:
        """The probability or uncertainty maps, by file name. Several labels get a folder each.

        A 2D image's map runs from 0 to 255, and a volume's map from 0 to 1.
        """
        assert self.maps is not None
        shown = (UNCERTAINTY[greys] if of_uncertainty else greys for greys in self.maps)
        maps = (greys if self.scan.affine is None else greys / np.float32(WHITE) for greys in shown)
        if len(self.labels) > 1:
            return self._by_label(case, maps)
        return _encode(case, self.scan.like(next(maps)[None]))

    @property
    def _marked(self) -> int:
        """The value that marks a region in its own mask."""
        return WHITE if self.scan.affine is None else 1

    def _binary(self, agreement: np.ndarray) -> np.ndarray:
        return (agreement > 0) * np.uint8(self._marked)

    def _by_label(self, case: str, arrays: Iterable[np.ndarray]) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for label, array in zip(self.labels, arrays, strict=True):
            files |= _encode(f"{label.folder}/{case}", self.scan.like(array[None]))
        return files

    def dicom_file(self, kind: str) -> bytes:
        from scanloom.imaging.io.dicom.results import Result, encode_results  # highdicom is slow to import

        def draw(index: int) -> np.ndarray:
            assert self.scan.slices
            return self.scan.slices.from_grid(self.segmentation.mask(index))

        results = [Result(label.name, _colour(n), partial(draw, n)) for n, label in enumerate(self.labels, 1)]
        return encode_results(results, self.scan.slices, kind)

    def sizes(self) -> list[dict[str, str]]:
        """Each label's volume or area, as a row of `volumes.csv`."""
        affine, spacing = self.scan.affine, self.scan.spacing
        rows = []
        for index, label in enumerate(self.labels, 1):
            voxels = np.count_nonzero(self.segmentation.mask(index))
            rows.append({"label": label.name, "voxels": str(voxels)})
            if self.scan.is_spacing_assumed:
                continue
            if affine is not None and not self.scan.is_flat_file:
                rows[-1]["millilitres"] = f"{voxels * abs(np.linalg.det(affine)) / 1000:.7g}"
            elif spacing:
                rows[-1]["square_millimetres"] = f"{voxels * spacing[0] * spacing[1]:.7g}"
        return rows


def _encode(stem: str, image: Image) -> dict[str, bytes]:
    suffix, content = encode_image(image, in_source_unit=True)
    return {stem + suffix: content}


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            archive.writestr(zipfile.ZipInfo(name), file)
    return content.getvalue()


def _colour(index: int) -> tuple[int, int, int]:
    hue = (index - 1) * 0.382 % 1  # steps of the golden angle keep the hues apart
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.7, 0.95))
    return red, green, blue
