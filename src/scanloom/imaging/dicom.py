"""A DICOM file, or a folder that holds one series."""

import logging
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pydicom
from pydicom.misc import is_dicom
from pydicom.pixels import apply_color_lut, apply_modality_lut

from scanloom.errors import InputError
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.pictures import channels_first

NOT_SCANS = ("SEG", "RTSTRUCT", "RTDOSE", "RTPLAN", "SR", "PR", "KO")
# How far a slice may lie from its place in an even stack, as a share of the step: positions are stored rounded.
POSITION_TOLERANCE = 0.1

# pydicom quotes the values that it finds odd, and those can identify a patient.
logging.getLogger("pydicom").propagate = False
warnings.filterwarnings("ignore", module="pydicom")


@dataclass(frozen=True)
class _Frame:
    pixels: np.ndarray  # (row, column[, colour]), in real units
    position: np.ndarray | None
    orientation: np.ndarray | None
    spacing: np.ndarray | None
    slice_step: np.ndarray | None


def is_dicom_file(path: Path) -> bool:
    return path.suffix.lower() == ".dcm" or (path.is_file() and is_dicom(path))


def are_slices(files: Sequence[Path]) -> bool:
    """Whether some of these DICOM files stack up, rather than each being a scan of its own."""
    tags = ["SeriesInstanceUID", "ImagePositionPatient"]
    headers = [pydicom.dcmread(file, specific_tags=tags) for file in files if is_dicom(file)]
    series = Counter(header.get("SeriesInstanceUID") for header in headers if "ImagePositionPatient" in header)
    return any(count > 1 for count in series.values())


def read_dicom(files: Sequence[Path]) -> Image:
    instances, notes = _one_series(files)
    frames = [frame for instance in instances for frame in _frames(instance)]
    if len(frames) == 1:
        spacing = frames[0].spacing
        known = tuple(spacing.tolist()) if spacing is not None and spacing.shape == (2,) and spacing.min() > 0 else None
        image = Image(channels_first(frames[0].pixels), pixel_spacing=known)
    elif len(instances) > 1 and any(frame.position is None for frame in frames):
        raise InputError("its files have no slice positions, so they form no volume. List each file as a case.")
    else:
        image = _stack(frames)
    return replace(image, patient_id=str(instances[0].get("PatientID") or ""), notes=notes)


def _one_series(files: Sequence[Path]) -> tuple[list[pydicom.Dataset], tuple[str, ...]]:
    instances: dict[object, pydicom.Dataset] = {}
    dropped: Counter[str] = Counter()
    for file in files:
        instance = pydicom.dcmread(file, force=True)
        image_type = instance.get("ImageType") or ()
        storage = str(getattr(instance.file_meta.get("MediaStorageSOPClassUID"), "name", ""))
        if "MOSAIC" in image_type:
            raise InputError("it is a Siemens mosaic. Unpack it to NIfTI first, with dcm2niix for example.")
        if instance.get("Modality") in NOT_SCANS:
            dropped[instance.Modality] += 1
        elif "PixelData" not in instance:
            if not storage or "Image Storage" in storage:
                raise InputError(f"{file.name} has no pixels: it is cut short or damaged. Export it again.")
            dropped[storage] += 1
        elif "LOCALIZER" in image_type and len(files) > 1:
            dropped["localizer"] += 1
        else:
            # Some anonymisers give all slices one UID, so the position is part of the identity.
            identity = instance.get("SOPInstanceUID", file), str(instance.get("ImagePositionPatient"))
            if instances.setdefault(identity, instance) is not instance:
                dropped["repeated"] += 1
    if not instances:
        found = ", ".join(dropped) or "no DICOM file"
        raise InputError(f"it holds no DICOM scan (found: {found}). Give scans as DICOM, and masks as NIfTI or PNG.")
    series = {
        each.get("SeriesInstanceUID"): str(each.get("SeriesDescription") or "unnamed") for each in instances.values()
    }
    if len(series) > 1:
        raise InputError(
            f"it holds {len(series)} series ({', '.join(series.values())}). Give each a row in a case sheet."
        )
    return list(instances.values()), tuple(f"{count} {kind} file(s) left out" for kind, count in dropped.items())


def _frames(instance: pydicom.Dataset) -> list[_Frame]:
    count = int(instance.get("NumberOfFrames") or 1)
    stored = instance.pixel_array if count > 1 else instance.pixel_array[None]
    return [_frame(instance, index, stored[index]) for index in range(count)]


def _frame(instance: pydicom.Dataset, index: int, pixels: np.ndarray) -> _Frame:
    groups = [*instance.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1]]
    groups += instance.get("SharedFunctionalGroupsSequence", [])

    def holder(sequence: str) -> pydicom.Dataset:
        """Enhanced files keep in functional groups what others keep at the top."""
        return next((group[sequence][0] for group in groups if group.get(sequence)), instance)

    if instance.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, instance)
    elif instance.PhotometricInterpretation == "MONOCHROME1":
        pixels = ~pixels if instance.PixelRepresentation else 2**instance.BitsStored - 1 - pixels
    pixels = apply_modality_lut(pixels, holder("PixelValueTransformationSequence"))
    measures = holder("PixelMeasuresSequence")
    return _Frame(
        pixels.astype(np.float32) if pixels.dtype == np.float64 else pixels,
        position=_numbers(holder("PlanePositionSequence").get("ImagePositionPatient")),
        orientation=_numbers(holder("PlaneOrientationSequence").get("ImageOrientationPatient")),
        spacing=_numbers(measures.get("PixelSpacing") or instance.get("ImagerPixelSpacing")),
        slice_step=_numbers(measures.get("SpacingBetweenSlices") or measures.get("SliceThickness")),
    )


def _numbers(value: object) -> np.ndarray | None:
    return np.array(value, dtype=float) if value else None


def _stack(frames: list[_Frame]) -> Image:
    first = frames[0]
    if first.spacing is None:
        raise InputError("it has several frames but no pixel spacing. Export it as NIfTI, or as pictures.")
    if not all(_same_plane_grid(first, frame) for frame in frames):
        raise InputError("its slices differ in size, spacing or orientation. Export one even stack.")
    along_row, along_column = np.reshape([1, 0, 0, 0, 1, 0] if first.orientation is None else first.orientation, (2, 3))
    normal = np.cross(along_row, along_column)
    positions = np.array([frame.position for frame in frames if frame.position is not None])
    if len(positions) == len(frames):
        order = np.argsort(positions @ normal)
        frames, origin, step = [frames[index] for index in order], positions[order[0]], _even_step(positions[order])
    elif first.slice_step is not None:
        origin, step = np.zeros(3), normal * first.slice_step
    else:
        raise InputError("its frames have neither positions nor a slice spacing. Export it as NIfTI, or as pictures.")
    affine = np.eye(4)
    affine[:3] = np.column_stack([along_row * first.spacing[1], along_column * first.spacing[0], step, origin])
    return Image(np.stack([np.atleast_3d(frame.pixels) for frame in frames]).T, LPS_TO_RAS @ affine)


def _same_plane_grid(one: _Frame, other: _Frame) -> bool:
    pairs = (one.orientation, other.orientation), (one.spacing, other.spacing)
    return one.pixels.shape == other.pixels.shape and all(
        a is b if a is None or b is None else np.allclose(a, b, atol=1e-3) for a, b in pairs
    )


def _even_step(positions: np.ndarray) -> np.ndarray:
    gaps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    if gaps.min() < 1e-4:
        raise InputError("several slices share a position: it holds more than one phase or echo. Export just one.")
    errors = np.linalg.norm(positions - np.linspace(positions[0], positions[-1], len(positions)), axis=1)
    if errors.max() > POSITION_TOLERANCE * np.median(gaps):
        raise InputError(
            f"its slices are uneven: a gap of {gaps.max():.3g} mm follows slice {gaps.argmax() + 1}, where others are "
            f"{gaps.min():.3g} mm apart. Export any missing slice, or resample the series to NIfTI."
        )
    return (positions[-1] - positions[0]) / len(gaps)
