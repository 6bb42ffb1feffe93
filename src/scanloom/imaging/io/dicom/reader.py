"""A scan from DICOM files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, reading
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.dicom.frames import Frame, frames_of, require_one_stack
from scanloom.imaging.io.dicom.headers import STRUCTURE_MODALITIES, Header, read_dataset, read_header
from scanloom.imaging.io.dicom.padding import fill_padding
from scanloom.imaging.io.dicom.phases import PHASE_ATTRIBUTES, phase_attribute, pick_phase
from scanloom.imaging.io.dicom.pixel_size import with_real_spacing
from scanloom.imaging.io.dicom.pixels import PIXEL_KEYWORDS, real_values, stored_frames
from scanloom.imaging.io.dicom.series import Choice, Series, group_series, pick_series
from scanloom.imaging.io.dicom.spacing import POSITION_TOLERANCE, even_depths, resample_slices
from scanloom.imaging.io.dicom.suv import in_suv
from scanloom.imaging.io.limits import MAX_FILES_IN_A_SCAN, require_size
from scanloom.imaging.io.raster import channels_first
from scanloom.imaging.slices import FrameSource, Slices
from scanloom.wording import count


def read_dicom(files: Sequence[Path], choice: Choice, *, real_units: bool = True) -> Image:
    if len(files) > MAX_FILES_IN_A_SCAN:
        raise InputError(
            f"it holds {len(files):,} files; the limit is {MAX_FILES_IN_A_SCAN:,}.", fix="Give one series."
        )
    headers = []
    for file in files:
        with reading(file.name):
            headers.append(read_header(file))
    choice = replace(choice, structures=choice.structures or [each for each in headers if each.holds_structures])
    series, left_out = _one_series(headers, choice)
    # Repeated files count towards the limit, because a copy is only recognised once its pixels are read.
    require_size([sum(np.prod(header.shape, dtype=object) for header in series)], series[0].bytes_per_sample)
    frames = _read_frames(series, left_out)
    if choice.frame is not None:
        frames = [frames[choice.frame]]
    referred = {uid for structures in choice.structures for uid in structures.referred_instances}
    frames, notes = pick_phase(frames, choice.phase, referred)
    frames = _one_stack(frames, left_out)
    image = _image_2d(frames[0], series[0], real_units) if len(frames) == 1 else _volume(frames, series[0], real_units)
    notes += [f"{count(files, f'{kind} file')} left out" for kind, files in left_out.items()]
    return replace(
        image,
        patient_id=series[0].patient,
        modality=series[0].modality,
        is_stored_in_colour=series[0].shape[-1] > 1,
        notes=(*notes, *image.notes),
    )


def _one_series(headers: Sequence[Header], choice: Choice) -> tuple[Series, Counter[str]]:
    kinds = Counter(header.kind for header in headers)
    # A localizer or a screen capture is read only if there is no scan beside it.
    wanted = next((kind for kind in ("scan", "mosaic", "localizer", "screen capture") if kinds[kind]), None)
    if wanted is None:
        raise InputError(
            f"it holds no DICOM scan (found: {', '.join(kinds) or 'no DICOM file'}).", fix="Give the scan."
        )
    if wanted == "mosaic":
        raise InputError("it is a Siemens mosaic.", fix="Unpack it to NIfTI first, with dcm2niix for example.")
    series = pick_series(group_series(header for header in headers if header.kind == wanted), choice)
    kinds["other series'"] = kinds.pop(wanted) - len(series)
    return series, Counter({kind: files for kind, files in kinds.items() if files and kind not in STRUCTURE_MODALITIES})


def _read_frames(series: Series, left_out: Counter[str]) -> list[Frame]:
    frames: list[Frame] = []
    firsts: dict[object, list[Frame]] = {}
    for header in series:
        with reading(header.path.name):
            own = frames_of(read_dataset(header.path), FrameSource(header.path, header.instance, 0))
            # Some anonymisers give all slices one UID, so a shared UID does not prove a copy.
            alike = firsts.setdefault((header.instance, own[0].position_key), [])
            if any(_is_copy(own[0], other) for other in alike):
                left_out["repeated"] += 1
            else:
                alike.append(own[0])
                frames += own
    return frames


def _is_copy(one: Frame, other: Frame) -> bool:
    if one.dataset.file_meta.TransferSyntaxUID != other.dataset.file_meta.TransferSyntaxUID:
        return all(
            phase_attribute(one, title) == phase_attribute(other, title)
            for title in PHASE_ATTRIBUTES
            if title != "type"
        )
    return all(one.dataset.get(name) == other.dataset.get(name) for name in PIXEL_KEYWORDS)


def _one_stack(frames: list[Frame], left_out: Counter[str]) -> list[Frame]:
    """Require one grid for all frames. A reformatted series may have one localizer among them, which is left out."""
    grids = np.array([[frame.dataset.Rows, frame.dataset.Columns, *frame.steps.ravel()] for frame in frames], float)
    fits = np.isclose(grids, np.median(grids, axis=0), rtol=0, atol=1e-3).all(axis=1)
    if fits.all():
        return frames
    odd = frames[fits.argmin()]
    usual = frames[fits.argmax()]
    has_one_odd_frame = len(frames) > 3 and fits.sum() == len(frames) - 1
    if has_one_odd_frame and abs(_normal(odd) @ _normal(usual)) < 0.5:
        left_out["localizer"] += 1
        return [frame for frame in frames if frame is not odd]
    raise InputError("its slices differ in size, spacing or orientation.", fix="Export one even stack.")


def _image_2d(frame: Frame, header: Header, real_units: bool) -> Image:
    position = frame.position
    spacing = frame.spacing
    positions = np.zeros((1, 3)) if position is None else position[None]
    slices = _slices([frame], header, positions=positions, depths=np.zeros(1), grid_depths=np.zeros(1))
    pixel_spacing = None if spacing is None else tuple(spacing.tolist())
    image = _read_pixels([frame], real_units).rearranged(lambda pixels: channels_first(pixels[0]))
    image = replace(image, pixel_spacing=pixel_spacing, slices=slices)
    return with_real_spacing(image, frame.dataset) if real_units else image


def _volume(frames: list[Frame], header: Header, real_units: bool) -> Image:
    first = frames[0]
    normal = _normal(first)
    notes = ["it has no pixel spacing, so 1 mm is assumed"] if first.spacing is None else []
    stated = [frame.position for frame in frames]
    known = [position for position in stated if position is not None]
    if len(known) == len(frames):
        order = np.argsort(np.array(known) @ normal, kind="stable")
        frames = [frames[index] for index in order]
        positions = np.array(known)[order]
    elif len({frame.source.file for frame in frames}) > 1:
        raise InputError("its files have no slice positions, so they form no volume.", fix="List each file as a case.")
    elif first.slice_step:
        require_one_stack(frames)
        positions = np.outer(np.arange(len(frames)), normal * first.slice_step) + (known[0] if known else 0)
    else:
        raise InputError(
            "its frames have neither positions nor a slice spacing.", fix="Export it as NIfTI, or as 2D images."
        )

    depths = np.abs((positions - positions[0]) @ normal)
    grid_depths = even_depths(depths, np.array([frame.thickness for frame in frames]))
    along = (positions[-1] - positions[0]) / depths[-1]
    if np.abs(positions[0] + np.outer(depths, along) - positions).max() > POSITION_TOLERANCE * np.diff(depths).max():
        raise InputError(
            "its slices are shifted against each other, and form no straight stack.", fix="Export one stack."
        )
    image = _read_pixels(frames, real_units)
    if len(grid_depths) > len(depths):
        image = image.rearranged(lambda pixels: resample_slices(pixels, depths, grid_depths))
        notes.append(f"its slice spacing changes, so it was resampled to an even {grid_depths[1]:.3g} mm")
    affine = np.eye(4)
    affine[:3] = np.column_stack([*first.steps[::-1], along * depths[-1] / (len(grid_depths) - 1), positions[0]])
    slices = _slices(frames, header, positions=positions, depths=depths, grid_depths=grid_depths)
    image = image.rearranged(lambda pixels: pixels.reshape(*pixels.shape[:3], -1).T)
    return replace(image, affine=LPS_TO_RAS @ affine, slices=slices, notes=(*notes, *image.notes))


def _normal(frame: Frame) -> np.ndarray:
    normal = np.cross(*frame.steps[::-1])
    if not np.linalg.norm(normal):
        raise InputError("its geometry is invalid: an axis has no length or direction.", fix="Export it again.")
    return normal / np.linalg.norm(normal)


def _read_pixels(frames: Sequence[Frame], real_units: bool) -> Image:
    """The frames' values, as (frame, row, column[, colour]) and with no geometry yet."""
    image = Image(_rescaled(frames))
    if real_units:
        image = fill_padding(image, frames)
        if frames[0].dataset.get("Modality") == "PT":
            image = in_suv(image, [frame.dataset for frame in frames])
    return image


def _rescaled(frames: Sequence[Frame]) -> np.ndarray:
    if len(frames) == 1 and frames[0].source.index:  # a cine's other frames need not be decoded
        (frame,) = frames
        with reading(frame.source.file.name):
            return real_values(frame, stored_frames(frame.dataset, frame.source.index)[0])[None]
    datasets = {frame.source.file: frame.dataset for frame in frames}
    decoded = lru_cache(maxsize=1)(lambda file: stored_frames(datasets[file]))
    planes = {}
    for frame in sorted(frames, key=lambda frame: frame.source.file):
        with reading(frame.source.file.name):
            planes[frame] = real_values(frame, decoded(frame.source.file)[frame.source.index])
    return np.stack([planes[frame] for frame in frames])


def _slices(
    frames: Sequence[Frame], header: Header, *, positions: np.ndarray, depths: np.ndarray, grid_depths: np.ndarray
) -> Slices:
    first = frames[0]
    return Slices(
        sources=tuple(frame.source for frame in frames),
        frame_shape=(first.dataset.Rows, first.dataset.Columns),
        series=header.series,
        frame_of_reference=header.frame_of_reference,
        is_placed=all(each is not None for each in (first.position, first.orientation, first.spacing)),
        positions=positions,
        steps=first.steps,
        depths=depths,
        grid_depths=grid_depths,
    )
