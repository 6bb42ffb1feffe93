"""The frames of a DICOM file: where each lies, and which phase it belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pydicom

from scanloom.errors import InputError
from scanloom.imaging.dicom.headers import text_of
from scanloom.imaging.slices import FrameSource

# What can differ between the volumes of one series: by a title, the functional group and the keywords that hold it.
PHASE_MARKS = {
    "time point": ("FrameContentSequence", "TemporalPositionIndex", "TemporalPositionIdentifier"),
    "echo time": ("MREchoSequence", "EffectiveEchoTime", "EchoTime"),
    "b-value": ("MRDiffusionSequence", "DiffusionBValue"),
    "type": ("MRImageFrameTypeSequence", "FrameType", "ImageType"),
    "acquisition": ("FrameContentSequence", "AcquisitionNumber"),
    "trigger time": ("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime", "TriggerTime"),
    "frame time": ("FrameContentSequence", "FrameReferenceTime"),
}


@dataclass(frozen=True, eq=False)
class Frame:
    source: FrameSource
    dataset: pydicom.Dataset

    def holder(self, sequence: str) -> pydicom.Dataset:
        """Enhanced files keep in functional groups what others keep at the top."""
        own = self.dataset.get("PerFrameFunctionalGroupsSequence") or []
        groups = [own[self.source.index]] if self.source.index < len(own) else []
        groups += self.dataset.get("SharedFunctionalGroupsSequence") or []
        return next((group[sequence][0] for group in groups if group.get(sequence)), self.dataset)

    @property
    def position(self) -> np.ndarray | None:
        # One position at the top of a file with several frames, as SPECT has, is its first frame's alone.
        holder = self.holder("PlanePositionSequence")
        return None if holder is self.dataset and self.source.index else _numbers(holder, "ImagePositionPatient", 3)

    @property
    def orientation(self) -> np.ndarray | None:
        return _numbers(self.holder("PlaneOrientationSequence"), "ImageOrientationPatient", 6)

    @property
    def spacing(self) -> np.ndarray | None:
        """Between rows, and between columns."""
        spacing = _numbers(self.holder("PixelMeasuresSequence"), "PixelSpacing", 2)
        spacing = _numbers(self.dataset, "ImagerPixelSpacing", 2) if spacing is None else spacing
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
        """(2, 3): to the next row, and to the next column. What the file leaves out is taken as axial, and 1 mm."""
        orientation, spacing = self.orientation, self.spacing
        directions = np.reshape([1.0, 0, 0, 0, 1, 0] if orientation is None else orientation, (2, 3))[::-1]
        return directions * (1 if spacing is None else spacing[:, None])

    @property
    def place(self) -> tuple[float, ...] | None:
        return None if (position := self.position) is None else tuple(position.round(3).tolist())

    def mark(self, title: str) -> str:
        sequence, *keywords = PHASE_MARKS[title]
        holders = self.holder(sequence), self.dataset
        return next((text for holder in holders for keyword in keywords if (text := text_of(holder, keyword))), "")


def frames_of(dataset: pydicom.Dataset, source: FrameSource) -> list[Frame]:
    count = int(dataset.get("NumberOfFrames") or 1)
    return [Frame(FrameSource(source.file, source.instance, index), dataset) for index in range(count)]


def pick_phase(frames: list[Frame], phase: int | None, referred: Collection[str]) -> tuple[list[Frame], list[str]]:
    """One volume of a series in which positions repeat, and a note if there was a choice."""
    repeats = max(Counter(filter(None, (frame.place for frame in frames))).values(), default=1)
    if repeats == 1:
        return frames, []
    phases = _split_phases(frames, repeats)
    titles = list(phases)
    drawn = [title for title in titles if any(frame.source.instance in referred for frame in phases[title])]
    if phase and phase <= repeats:
        chosen = titles[phase - 1]
    elif len(drawn) == 1 and not phase:
        (chosen,) = drawn
    else:
        listed = "; ".join(f"{number}: {title}" for number, title in enumerate(titles[:20], 1))
        raise InputError(
            f"it holds {repeats} volumes at the same positions, as phases, echoes or time points ({listed}). "
            "Pick one with --set data.phase=NUMBER."
        )
    return phases[chosen], [f"volume {titles.index(chosen) + 1} of the series' {repeats} is used"]


def _split_phases(frames: list[Frame], repeats: int) -> dict[str, list[Frame]]:
    marks = {title: [frame.mark(title) for frame in frames] for title in PHASE_MARKS}
    varying = [title for title, values in marks.items() if 1 < len(set(values)) <= repeats]
    for titles in (*([title] for title in varying), varying):
        phases = defaultdict(list)
        for index, frame in enumerate(frames):
            phases[tuple(marks[title][index] for title in titles)].append(frame)
        if len(phases) == repeats and all(len({f.place for f in phase}) == len(phase) for phase in phases.values()):
            return {_describe(titles, key): phases[key] for key in sorted(phases, key=_in_order)}
    raise InputError(
        "several slices share a position, so it holds more than one phase or echo, but no header tells them apart. "
        "Export just one."
    )


def _describe(titles: Sequence[str], values: Sequence[str]) -> str:
    return ", ".join(f"{title} {value}" for title, value in zip(titles, values, strict=True))


def _in_order(values: Sequence[str]) -> list[tuple[float, str]]:
    return [(float(value) if value.replace(".", "", 1).isdecimal() else 0, value) for value in values]


def _numbers(holder: pydicom.Dataset, keyword: str, count: int) -> np.ndarray | None:
    if not (value := holder.get(keyword)):
        return None
    numbers = np.array(value, dtype=float)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise InputError(f"its {keyword} is not {count} numbers. Export it again.")
    return numbers
