"""The one reader and writer of scans, whatever their format."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, reading
from scanloom.imaging.image import Image
from scanloom.imaging.io.closed_formats import refuse_closed_formats
from scanloom.imaging.io.dicom.headers import is_dicom_file
from scanloom.imaging.io.dicom.reader import read_dicom
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.heidelberg import read_vol
from scanloom.imaging.io.itk import read_itk
from scanloom.imaging.io.limits import MAX_FILES
from scanloom.imaging.io.nifti import encode_nifti, read_nifti
from scanloom.imaging.io.raster import encode_raster, read_raster

NIFTI = (".nii.gz", ".nii")
ITK = (".seg.nrrd", ".nrrd", ".mha")
JPEG = (".jpg", ".jpeg")
RASTER_SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".gif", *JPEG)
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
    """All files below a folder, without hidden and system files. For a file, the list holds just that file."""
    if not path.is_dir():
        return [path]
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
        files += [file for file in paths if not is_clutter(file)]
        if len(files) > MAX_FILES:
            raise InputError(f"{path} holds over {MAX_FILES:,} files, which is the limit.", fix="Give a part of it.")
    return sorted(files)


def _raise(error: OSError) -> None:
    raise error


def read_image(path: Path, *, is_mask: bool = False, choice: Choice | None = None) -> Image:
    """Read a file, or a folder of DICOM. `choice` picks among a folder's series and phases."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.", fix="Correct the path.")
    with reading(path), np.errstate(all="ignore"):
        image = _read(path, is_mask, choice or Choice())
        if image.affine is not None and not _is_invertible(image.affine):
            raise InputError("its geometry is invalid: an axis has no length or direction.", fix="Export it again.")
    return replace(image, array=image.array.astype(image.array.dtype.newbyteorder("="), copy=False))


def _is_invertible(affine: np.ndarray) -> bool:
    return bool(np.isfinite(affine).all() and np.linalg.matrix_rank(affine[:3, :3]) == 3)


def _read(path: Path, is_mask: bool, choice: Choice) -> Image:
    suffix = "" if path.is_dir() else suffix_of(path.name)
    if is_mask and holds_lines(path):
        raise InputError("boundary lines cannot be the mask of one region.", fix="Give the file in a label column.")
    if suffix == HEIDELBERG:
        return read_vol(path)
    if suffix in NIFTI:
        return read_nifti(path)
    if suffix in ITK:
        return read_itk(path)
    if suffix in RASTER_SUFFIXES:
        return read_raster(path, is_mask=is_mask)
    files = choice.files or [file for file in files_of(path) if is_dicom_file(file)]
    if not files:
        refuse_closed_formats(files_of(path))
    if not files and not path.is_dir():
        raise InputError("its format is unknown.", fix=f"Use a DICOM series or one of {', '.join(SUFFIXES)}.")
    return read_dicom(files, choice)


def encode_image(image: Image) -> tuple[str, bytes]:
    """A suffix and the file's content."""
    return encode_raster(image) if image.affine is None else (".nii.gz", encode_nifti(image))
