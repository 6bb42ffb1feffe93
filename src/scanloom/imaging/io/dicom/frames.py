"""The frames of a DICOM file, and where each lies."""

from dataclasses import dataclass

import numpy as np
import pydicom

from scanloom.errors import InputError
from scanloom.imaging.io.dicom.headers import text_of
from scanloom.imaging.slices import FrameSource

# What the frames of a nuclear medicine file may run over, other than slices (PS3.3 table C.8-8).
NOT_SLICES = ("EnergyWindowVector", "RRIntervalVector", "TimeSlotVector", "TimeSliceVector", "AngularViewVector")
PARALLEL_TOLERANCE = 0.02  # radians


@dataclass(frozen=True, eq=False)
class Frame:
    """One 2D frame of a DICOM file. A classic file has one, and an enhanced file many."""

    source: FrameSource
    dataset: pydicom.Dataset

    def holder(self, sequence: str) -> pydicom.Dataset:
        """The data set with this frame's attributes of `sequence`: a functional group if there is one, or the file."""
        own = self.dataset.get("PerFrameFunctionalGroupsSequence") or []
        groups = [own[self.source.index]] if self.source.index < len(own) else []
        groups += self.dataset.get("SharedFunctionalGroupsSequence") or []
        return next((group[sequence][0] for group in groups if group.get(sequence)), self.dataset)

    @property
    def position(self) -> np.ndarray | None:
        # A SPECT file states only the position of its first frame.
        holder = self.holder("PlanePositionSequence")
        if holder is not self.dataset:
            return _numbers(holder, "ImagePositionPatient", 3)
        return None if self.source.index else _numbers(self._detector, "ImagePositionPatient", 3)

    @property
    def orientation(self) -> np.ndarray | None:
        holder = self.holder("PlaneOrientationSequence")
        return _numbers(self._detector if holder is self.dataset else holder, "ImageOrientationPatient", 6)

    @property
    def _detector(self) -> pydicom.Dataset:
        detectors = self.dataset.get("DetectorInformationSequence")
        return detectors[0] if detectors and "RECON" in text_of(self.dataset, "ImageType") else self.dataset

    @property
    def spacing(self) -> np.ndarray | None:
        """The distance between rows and that between columns, in millimetres."""
        spacing = _numbers(self.holder("PixelMeasuresSequence"), "PixelSpacing", 2)
        if spacing is None:
            spacing = _numbers(self.dataset, "ImagerPixelSpacing", 2)
        return spacing if spacing is not None and spacing.min() > 0 else None

    @property
    def thickness(self) -> float:
        return float(self.holder("PixelMeasuresSequence").get("SliceThickness") or 0)

    @property
    def slice_step(self) -> float:
        stated = self.holder("PixelMeasuresSequence").get("SpacingBetweenSlices")
        return float(stated or self.dataset.get("SpacingBetweenSlices") or self.thickness)

    @property
    def steps(self) -> np.ndarray:
        """The steps to the next row and the next column, as (2, 3). They default to axial, and to 1 mm."""
        orientation = self.orientation
        spacing = self.spacing
        directions = np.reshape([1.0, 0, 0, 0, 1, 0] if orientation is None else orientation, (2, 3))[::-1]
        return directions * (1 if spacing is None else spacing[:, None])

    @property
    def position_key(self) -> tuple[float, ...] | None:
        """The position, rounded so that frames can be grouped by it."""
        position = self.position
        return None if position is None else tuple(position.round(3).tolist())


def frames_of(dataset: pydicom.Dataset, source: FrameSource) -> list[Frame]:
    count = int(dataset.get("NumberOfFrames") or 1)
    return [Frame(FrameSource(source.file, source.instance, index), dataset) for index in range(count)]


def require_one_stack(frames: list[Frame]) -> None:
    """Refuse a file whose frames are not parallel slices of one volume, such as time slots or radial B-scans."""
    dataset = frames[0].dataset
    for vector in NOT_SLICES:
        if len(set(np.ravel(dataset.get(vector) or 0))) > 1:
            raise InputError(
                f"its frames differ in their {vector}, and do not form one stack.", fix="Export one of them."
            )
    # An OCT's B-scan runs from one (row, column) of the fundus image to another.
    lines = [frame.holder("OphthalmicFrameLocationSequence").get("ReferenceCoordinates") for frame in frames]
    ends = np.array([line for line in lines if line and len(line) == 4], float).reshape(-1, 4)
    directions = np.arctan2(ends[:, 2] - ends[:, 0], ends[:, 3] - ends[:, 1])
    if (np.abs(np.sin(directions - directions[:1])) > PARALLEL_TOLERANCE).any():
        raise InputError("its B-scans are not parallel, and form no volume.", fix="Export them as 2D images.")


def _numbers(holder: pydicom.Dataset, keyword: str, count: int) -> np.ndarray | None:
    value = holder.get(keyword)
    if not value:
        return None
    numbers = np.array(value, dtype=float)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise InputError(f"its {keyword} is not {count} numbers.", fix="Export it again.")
    return numbers
