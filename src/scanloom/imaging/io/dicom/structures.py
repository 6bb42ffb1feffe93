"""Named structures from a SEG or an RTSTRUCT, placed on the frames of their scan."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pydicom

from scanloom.errors import InputError
from scanloom.imaging.contours import fill_contours
from scanloom.imaging.io.dicom.frames import Frame, frames_of
from scanloom.imaging.io.dicom.headers import Header, read_dataset, text_of
from scanloom.imaging.io.dicom.pixels import stored_frames
from scanloom.imaging.io.limits import require_size, require_whole
from scanloom.imaging.slices import FrameSource, Slices

# How far labels may lie from the scan's grid: in pixels within a frame, and in slices across frames.
SEG_TOLERANCE = 0.1
CONTOUR_TOLERANCE = 0.25
MISFIT = "does not lie on the scan's slices: it was drawn on another series, or slices are missing."
MISFIT_FIX = "Export the scan and its labels again."


@dataclass(frozen=True)
class Structure:
    """A segment of a SEG, or an ROI of an RTSTRUCT."""

    name: str
    number: int
    draw: Callable[[], np.ndarray]  # gives its mask on the frames; deferred, since often only a few are wanted


def refers_to(header: Header, slices: Slices) -> bool:
    if header.referred_instances:
        return any(source.instance in header.referred_instances for source in slices.sources)
    return slices.series in header.referred_series


def read_structures(header: Header, slices: Slices, notes: list[str]) -> list[Structure]:
    """The file's structures.

    An empty SEG segment is kept, and means that the structure is absent.
    An ROI with no contours is dropped, so that structure counts as not annotated.
    """
    if header.frame_of_reference and slices.frame_of_reference:
        belongs = header.frame_of_reference == slices.frame_of_reference
    else:
        belongs = refers_to(header, slices)
    if not belongs:
        raise InputError(
            "it belongs to another frame of reference than the scan.", fix="Export the scan that it is for."
        )
    dataset = read_dataset(header.path)
    return (
        _segments(dataset, header, slices)
        if header.kind == "SEG"
        else _regions_of_interest(dataset, header, slices, notes)
    )


def _regions_of_interest(dataset: pydicom.Dataset, header: Header, slices: Slices, notes: list[str]) -> list[Structure]:
    # A file that was cut short lacks this sequence, or cannot be parsed.
    if "ROIContourSequence" not in dataset:
        raise InputError("it has no contours: it is cut short or damaged.", fix="Export it again.")
    if not slices.is_placed:
        raise InputError("its scan has no position in the patient, so contours cannot be placed.", fix="Export a mask.")
    closed: dict[int, list[pydicom.Dataset]] = defaultdict(list)
    for roi in dataset.ROIContourSequence:
        contours = [each for each in roi.get("ContourSequence") or [] if _has_points(each)]
        closed[int(roi.ReferencedROINumber)] += [c for c in contours if c.ContourGeometricType.startswith("CLOSED")]
    structures = []
    for roi in dataset.StructureSetROISequence:
        number = int(roi.ROINumber)
        name = text_of(roi, "ROIName") or f"ROI {number}"
        is_here = text_of(roi, "ReferencedFrameOfReferenceUID") in ("", slices.frame_of_reference)
        if closed[number] and (is_here or not slices.frame_of_reference):
            structures.append(
                Structure(name, number, partial(_fill_contours, name, closed[number], header, slices, notes))
            )
        elif closed[number]:
            notes.append(f"the ROI {name} is in another frame of reference than the scan, and is left out")
    return structures


def _has_points(contour: pydicom.Dataset) -> bool:
    return bool(
        contour.get("NumberOfContourPoints") or ("ContourData" in contour and contour.get_item("ContourData").value)
    )


def _fill_contours(
    name: str, contours: Sequence[pydicom.Dataset], header: Header, slices: Slices, notes: list[str]
) -> np.ndarray:
    outlines: dict[int, dict[bytes, np.ndarray]] = defaultdict(dict)
    is_cut = False
    for contour in contours:
        points = _contour_points(contour)
        frames, pixels, distances = slices.locate(points)
        if not np.ptp(frames) and distances.max() <= CONTOUR_TOLERANCE:
            outlines[frames[0]][points.tobytes()] = pixels  # a repeated contour would cancel itself
        elif _is_past_an_end(points, slices) and np.ptp(distances) <= CONTOUR_TOLERANCE:
            is_cut = True
        else:
            raise InputError(f"a contour of {name} {MISFIT}", fix=MISFIT_FIX)
    if is_cut:
        _require_listed_slices(name, header, slices)
        notes.append(f"the ROI {name} runs past the scan's end, and is cut there")
    if not outlines:
        if not header.referred_instances:  # so nothing shows that it was drawn on this scan
            raise InputError(f"{name} lies wholly past the scan's end.", fix="Leave it out with data.structures.")
        return slices.empty()
    marked = slices.empty()
    for frame, found in outlines.items():
        marked[frame] = fill_contours(list(found.values()), slices.frame_shape)
    pixels = np.concatenate([outline for found in outlines.values() for outline in found.values()])
    if not marked.any() and not ((pixels >= -0.5) & (pixels <= slices.frame_shape)).all(axis=1).any():
        raise InputError(f"{name} lies wholly outside the scan.", fix="Leave it out with data.structures.")
    return marked


def _is_past_an_end(points: np.ndarray, slices: Slices) -> bool:
    normal = np.cross(*slices.steps)
    heights = slices.positions @ normal
    return bool((points @ normal < heights.min()).all() or (points @ normal > heights.max()).all())


def _require_listed_slices(name: str, header: Header, slices: Slices) -> None:
    """Planning systems extend a couch or a margin past the scan. But the scan may also have lost its last slices."""
    missing = header.referred_instances - {source.instance for source in slices.sources}
    if missing:
        raise InputError(
            f"{name} runs past the scan's end, and the scan lacks {len(missing)} of the "
            f"{len(header.referred_instances)} slices that the file refers to.",
            fix="Export the whole series that it was drawn on.",
        )


def _contour_points(contour: pydicom.Dataset) -> np.ndarray:
    # pydicom would make an object of each number, which takes minutes for a whole plan.
    stored = contour.get_item("ContourData").value
    points = np.array(stored.rstrip(b"\0").split(b"\\") if isinstance(stored, bytes) else stored, float).reshape(-1, 3)
    if len(points) < int(contour.get("NumberOfContourPoints") or 0) or not np.isfinite(points).all():
        raise InputError("a contour lacks points: the file is cut short or damaged.", fix="Export it again.")
    return points


def _segments(dataset: pydicom.Dataset, header: Header, slices: Slices) -> list[Structure]:
    read_plane = _plane_reader(dataset, header)
    is_label_map = dataset.SegmentationType == "LABELMAP"
    frames = frames_of(dataset, FrameSource(header.path, header.instance, 0))
    frame_segments = [frame.holder("SegmentIdentificationSequence").get("ReferencedSegmentNumber") for frame in frames]
    numbers = [int(segment.SegmentNumber) for segment in dataset.SegmentSequence]
    if not is_label_map and not set(frame_segments) <= set(numbers):
        raise InputError("a frame belongs to no segment: the file is damaged.", fix="Export it again.")
    half = (dataset.get("MaximumFractionalValue") or 1) / 2

    def draw(name: str, number: int) -> np.ndarray:
        marked = slices.empty()
        has_fractions = False
        for frame, segment_number in zip(frames, frame_segments, strict=True):
            if is_label_map or segment_number == number:
                plane = read_plane(frame.source.index)
                pixels = np.argwhere(plane == number if is_label_map else plane > half)
                if not is_label_map and plane.any():
                    has_fractions = True
                if len(pixels):
                    marked[tuple(_place_pixels(name, frame, pixels, slices).T)] = True
        if has_fractions and not marked.any():
            raise InputError(f"the fractions of {name} never pass one half.", fix="Export it as a binary SEG.")
        if _skips_slices(frames[0], marked, slices):
            raise InputError(f"{name} has thicker slices than the scan.", fix="Export it on the scan's grid.")
        return marked

    names = [
        text_of(segment, "SegmentLabel") or f"segment {n}"
        for segment, n in zip(dataset.SegmentSequence, numbers, strict=True)
    ]
    background = None
    if is_label_map:
        background = dataset.get("PixelPaddingValue") or 0
    return [
        Structure(name, number, partial(draw, name, number))
        for name, number in zip(names, numbers, strict=True)
        if number != background
    ]


def _skips_slices(frame: Frame, marked: np.ndarray, slices: Slices) -> bool:
    """Whether the SEG's slices are so thick that it marks only every second slice of the scan, or fewer."""
    used = np.flatnonzero(marked.any(axis=(1, 2)))
    return len(used) > 1 and np.diff(used).min() > 1 and frame.slice_step > 1.9 * np.diff(slices.depths).max()


def _plane_reader(dataset: pydicom.Dataset, header: Header) -> Callable[[int], np.ndarray]:
    count, rows, columns, _ = header.shape
    if dataset.BitsAllocated != 1 or dataset.file_meta.TransferSyntaxUID.is_encapsulated:
        require_size(header.shape, header.bytes_per_sample)
        decoded = cache(lambda: stored_frames(dataset))
        return lambda index: decoded()[index]
    # A whole body's segments would take gigabytes if they were unpacked at once.
    packed = np.frombuffer(dataset.PixelData, np.uint8)
    size = rows * columns
    require_whole(count * size // 8, stored=len(packed), is_deflated=False)

    def unpack(index: int) -> np.ndarray:
        start, skipped = divmod(index * size, 8)
        bits = np.unpackbits(packed[start : start + size // 8 + 2], bitorder="little")
        return bits[skipped : skipped + size].reshape(rows, columns)

    return unpack


def _place_pixels(name: str, frame: Frame, pixels: np.ndarray, slices: Slices) -> np.ndarray:
    """From (row, column) in a SEG's frame to (frame, row, column) of the scan."""
    if frame.position is None or not slices.is_placed:
        return np.column_stack([np.full(len(pixels), _source_frame(name, frame, slices)), pixels])
    frames, positions, distances = slices.locate(frame.position + pixels @ frame.steps)
    whole = positions.round().astype(int)
    # A coarser SEG could have every pixel on the scan's grid, and still leave the scan's pixels in between unmarked.
    strides = np.abs(frame.steps @ np.linalg.pinv(slices.steps)).sum(axis=1)
    is_on_grid = max(distances.max(), np.abs(positions - whole).max()) <= SEG_TOLERANCE and strides.max() < 1.5
    if not (is_on_grid and ((whole >= 0) & (whole < slices.frame_shape)).all()):
        raise InputError(f"by its geometry, {name} {MISFIT}", fix=MISFIT_FIX)
    return np.column_stack([frames, whole])


def _source_frame(name: str, frame: Frame, slices: Slices) -> int:
    """The index of the scan's frame that a SEG frame refers to. Used without positions, as for radiographs and OCT."""
    sources = [(source.instance, source.index) for source in slices.sources]
    if (frame.dataset.Rows, frame.dataset.Columns) == slices.frame_shape:
        for item in frame.holder("DerivationImageSequence").get("SourceImageSequence", []):
            source = text_of(item, "ReferencedSOPInstanceUID"), int(item.get("ReferencedFrameNumber") or 1) - 1
            if source in sources:
                return sources.index(source)
    raise InputError(f"{name} {MISFIT}", fix=MISFIT_FIX)
