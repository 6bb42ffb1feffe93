"""The one reader and writer of scans, whatever their format."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, reading
from scanloom.imaging.image import CineFrame, Image
from scanloom.imaging.io.closed_formats import refuse_closed_formats
from scanloom.imaging.io.detached import analyze_header, data_file, is_header
from scanloom.imaging.io.dicom.headers import cine_frames, is_dicom_file
from scanloom.imaging.io.dicom.reader import read_dicom
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.heidelberg import read_vol
from scanloom.imaging.io.itk import itk_volumes, read_itk
from scanloom.imaging.io.limits import MAX_FILES
from scanloom.imaging.io.nifti import encode_nifti, nifti_volumes, read_nifti
from scanloom.imaging.io.raster import animation_frames, encode_raster, read_animation_frame, read_raster
from scanloom.imaging.io.tiff import TIFF, is_stack, read_stack, spacing_file, stated_spacing, time_points

NIFTI = (".nii.gz", ".nii", ".hdr")
ITK = (".seg.nrrd", ".nrrd", ".nhdr", ".mha", ".mhd")
JPEG = (".jpg", ".jpeg")
RASTER_SUFFIXES = (".png", *TIFF, ".bmp", ".gif", *JPEG)
HEIDELBERG = ".vol"
SUFFIXES = (*NIFTI, *ITK, *RASTER_SUFFIXES, HEIDELBERG, ".dcm")
LINE_TABLE = ".csv"  # boundary lines, which can be a label but never a scan


def suffix_of(name: str) -> str:
    """The scan format's suffix in lower case, or "" if there is none."""
    return next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), "")


def without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))]


def holds_lines(path: Path) -> bool:
    """Whether the file, given as a label, is read as OCT boundary lines."""
    return path.suffix.lower() in (HEIDELBERG, LINE_TABLE) and path.is_file()


def is_clutter(path: Path) -> bool:
    """Whether the file is hidden, or made by an operating system."""
    return path.name.startswith(".") or path.name.lower() in ("thumbs.db", "desktop.ini", "__macosx")


def files_of(path: Path) -> list[Path]:
    """All files below a folder, without hidden and system files. For a file, that file and its companions.

    A folder's list leaves the companions out, since each is a part of a scan that is listed.
    """
    if not path.is_dir():
        return [path, *companions_of(path)]
    files = []
    seen = set()
    for folder, subfolders, names in os.walk(path, onerror=_raise, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:  # symbolic links can form a cycle
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(Path(name)))
        paths = [Path(folder, name) for name in names]
        files += _without_companions([file for file in paths if not is_clutter(file)])
        if len(files) > MAX_FILES:
            raise InputError(f"{path} holds over {MAX_FILES:,} files, which is the limit.", fix="Give a part of it.")
    return sorted(files)


def companions_of(path: Path) -> list[Path]:
    """The files beside a scan that are read with it: the other half of a pair, or a TIFF stack's spacing."""
    companion = None
    with suppress(InputError, OSError):  # reading the scan reports these
        if is_header(path):
            companion = data_file(path)
        elif path.name.lower().endswith(TIFF):
            companion = spacing_file(path)
        else:
            companion = analyze_header(path)
    return [companion] if companion and companion != path else []


def _without_companions(files: list[Path]) -> list[Path]:
    """Of one folder's files. A header cannot hide a scan by naming it, and a JSON file may be a TIFF's polygons."""
    parts = {part for file in files if is_header(file) for part in companions_of(file) if not suffix_of(part.name)}
    if any(file.name.endswith(".json") for file in files):
        beside = {part for file in files if file.name.lower().endswith(TIFF) for part in companions_of(file)}
        parts |= {part for part in beside if stated_spacing(part) is not None}
    return [file for file in files if file not in parts] if parts else files


def _raise(error: OSError) -> None:
    raise error


def read_image(
    path: Path,
    *,
    is_mask: bool = False,
    choice: Choice | None = None,
    frame: CineFrame | None = None,
    real_units: bool = True,
) -> Image:
    """Read a file, or a folder of DICOM. `choice` picks among a folder's series and phases, and `frame` in a cine.

    Without `real_units`, the scan is read as release 0.1 read it, for the models that it trained.
    """
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.", fix="Correct the path.")
    choice = choice or Choice()
    with reading(path), np.errstate(all="ignore"):
        count = _frames_in_2d(choice.files[0] if len(choice.files) == 1 else path)
        if count > 1:
            frame = replace(_require_frame(count, frame, choice.phase), is_2d=True)
            choice = replace(choice, frame=frame.index)
        image = _read(path, is_mask, choice, real_units)
        if frame:
            image = replace(image if count > 1 else _frame_of(image, frame), frame=frame)
        if image.affine is not None and not _is_invertible(image.affine):
            raise InputError("its geometry is invalid: an axis has no length or direction.", fix="Export it again.")
    return replace(image, array=image.array.astype(image.array.dtype.newbyteorder("="), copy=False))


def count_frames(path: Path) -> int:
    """The frames of a 2D cine, or the length of a volume's fourth axis, which may as well hold channels."""
    suffix = suffix_of(path.name) if path.is_file() else ""
    with reading(path):
        if suffix in NIFTI:
            return nifti_volumes(path)
        if suffix in ITK:
            return itk_volumes(path)
        return time_points(path) if suffix in TIFF else _frames_in_2d(path)


def is_2d_cine(path: Path) -> bool:
    """Whether the file is an animation, or a DICOM loop as in ultrasound or angiography."""
    with reading(path):
        return _frames_in_2d(path) > 1


def _frames_in_2d(path: Path) -> int:
    if path.is_dir():
        files = files_of(path)
        return cine_frames(files[0]) if len(files) == 1 and is_dicom_file(files[0]) else 1
    suffix = suffix_of(path.name)
    if suffix in (".gif", ".png"):
        return animation_frames(path)
    return cine_frames(path) if suffix in ("", ".dcm") and is_dicom_file(path) else 1


def _require_frame(count: int, frame: CineFrame | None, phase: int | None) -> CineFrame:
    if frame and frame.count != count:
        raise InputError(
            f"it has {count} frames, but its scan has {frame.count}.",
            fix="Give a mask for each frame. A GIF's writer may merge equal frames, so use a TIFF stack or NIfTI.",
        )
    if frame:
        return frame
    if phase and phase <= count:
        return CineFrame(phase - 1, count)
    raise InputError(
        f"it holds several images: it is a cine of {count} frames.",
        fix="Pick one with --set data.phase=NUMBER. Or, from a local folder, use scanloom predict, "
        "which takes every frame, or train with a mask that has as many frames.",
    )


def _frame_of(image: Image, frame: CineFrame) -> Image:
    """A 4D file's volume, or the slice of a 2D cine's mask that was saved as a volume. Other images have one frame."""
    if image.affine is None:
        return image
    if image.channels == frame.count:
        return replace(image, array=image.array[[frame.index]])
    if frame.is_2d and image.channels == 1 and image.shape[-1] == frame.count:
        return Image(image.array[..., frame.index].swapaxes(1, 2).copy())
    return image


def _is_invertible(affine: np.ndarray) -> bool:
    return bool(np.isfinite(affine).all() and np.linalg.matrix_rank(affine[:3, :3]) == 3)


def _read(path: Path, is_mask: bool, choice: Choice, real_units: bool) -> Image:
    path = analyze_header(path) or path
    suffix = "" if path.is_dir() else suffix_of(path.name)
    if is_mask and holds_lines(path):
        raise InputError("boundary lines cannot be the mask of one region.", fix="Give the file in a label column.")
    if suffix == HEIDELBERG:
        return read_vol(path)
    if suffix in NIFTI:
        return read_nifti(path)
    if suffix in ITK:
        return read_itk(path, real_units=real_units)
    if suffix in TIFF and is_stack(path):
        return read_stack(path, is_mask=is_mask)
    if suffix in RASTER_SUFFIXES and choice.frame is not None:
        return read_animation_frame(path, choice.frame, is_mask=is_mask)
    if suffix in RASTER_SUFFIXES:
        return read_raster(path, is_mask=is_mask)
    files = choice.files or [file for file in files_of(path) if is_dicom_file(file)]
    if not files:
        refuse_closed_formats(files_of(path))
    if not files and not path.is_dir():
        raise InputError("its format is unknown.", fix=f"Use a DICOM series or one of {', '.join(SUFFIXES)}.")
    return read_dicom(files, choice, real_units=real_units and not is_mask)


def encode_image(image: Image, *, in_source_unit: bool = False) -> tuple[str, bytes]:
    """A suffix and the file's content. A mask that must lie on its NIfTI scan needs `in_source_unit`."""
    if image.affine is None:
        return encode_raster(image)
    return ".nii.gz", encode_nifti(image, in_source_unit=in_source_unit)
