"""Heidelberg's raw export of OCT, `.vol`. eyepy knows the format, and is imported late because it is slow."""

from collections.abc import Collection, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from scanloom.errors import InputError, Problem
from scanloom.imaging.boundaries import Lines
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.limits import MAX_FILES_IN_A_SCAN, require_size, require_whole
from scanloom.imaging.oct import OCT
from scanloom.wording import count

SIGNATURES = (b"HSF-OCT", b"ep-v")  # of HEYEX, and of eyepy's writer
HEADER_BYTES = 2048
B_SCAN_HEADER_BYTES = 256
SIZES = ("size_x", "size_y", "n_bscans", "size_x_slo", "size_y_slo")
SPACINGS = ("scale_x", "scale_y", "distance")
# Two values of the header's scan pattern.
CIRCLE = 2
STAR = 5
# The lines in anatomical order. The file stores them in another order, and has more slots of unknown meaning.
LINES_FROM_THE_TOP = ("ILM", "RNFL", "GCL", "IPL", "INL", "OPL", "ONL", "ELM", "PR1", "PR2", "RPE", "BM", "CHO")
# A missing value is stored as the largest float.
INVALID = 3e38
DAMAGED = Problem("it is cut short or damaged.", fix="Export it again.")
NO_STACK = Problem(
    "its B-scans are not parallel, as in a radial scan, so they form no volume.",
    fix="Export them as 2D images, and list each as a case.",
)


def read_vol(path: Path) -> Image:
    """The scan in the grey values that HEYEX displays, with invalid pixels black. One B-scan is a 2D image."""
    from eyepy.core.utils import from_vol_intensity

    header = _read_header(path)
    pixels = np.empty((header.n_bscans, header.size_y, header.size_x), np.uint8)
    ends = []
    for plane, b_scan in zip(pixels, _b_scans(path, header), strict=True):
        plane[:] = from_vol_intensity(np.where(b_scan.data < INVALID, b_scan.data, 0).clip(0, 1))
        ends.append([[b_scan.start_x, b_scan.start_y], [b_scan.end_x, b_scan.end_y]])
    if len(pixels) == 1:
        spacing = header.scale_y, header.scale_x
        return Image(pixels, pixel_spacing=spacing, patient_id=header.patient_id, modality=OCT)
    return Image(pixels.T[None], _affine(header, np.array(ends)), patient_id=header.patient_id, modality=OCT)


def read_vol_lines(path: Path) -> Lines:
    """The boundary lines that are traced in at least one B-scan."""
    from eyepy.io.he.vol_reader import SEG_MAPPING

    header = _read_header(path)
    positions = np.full((max(SEG_MAPPING.values()) + 1, header.n_bscans, header.size_x), np.nan, np.float32)
    for index, b_scan in enumerate(_b_scans(path, header)):
        stored = b_scan.layer_segmentations[: len(positions)]
        # eyepy writes a line that it lacks as zeros.
        is_traced = (np.abs(stored) < INVALID) & stored.any(axis=1, keepdims=True)
        positions[: len(stored), index] = np.where(is_traced, stored, np.nan)
    traced = [name for name, slot in SEG_MAPPING.items() if np.isfinite(positions[slot]).any()]
    names = [name for name in LINES_FROM_THE_TOP if name in traced]
    if len(names) < 2:
        raise InputError(
            f"it has {count(len(names), 'segmentation line')}.", fix="Segment it in HEYEX, and export it again."
        )
    notes = tuple(f"the line {name} is left out" for name in traced if name not in names)
    return Lines(names, positions[[SEG_MAPPING[name] for name in names]], notes)


def _read_header(path: Path) -> SimpleNamespace:
    from eyepy.io.he.vol_reader import vol_format

    with path.open("rb") as file:
        start = file.read(HEADER_BYTES)
    if not start.startswith(SIGNATURES):
        raise InputError(
            "it is not Heidelberg's raw OCT export, or is damaged.", fix="Export it again, or as DICOM or NIfTI."
        )
    if len(start) < HEADER_BYTES:
        raise InputError(DAMAGED)
    header = _fields(vol_format, start, (*SIZES, *SPACINGS, "scan_pattern"), texts=["patient_id"])
    if header.patient_id == "unknown":
        header.patient_id = ""
    require_size((header.n_bscans, header.size_y, header.size_x), bytes_per_voxel=4)
    if header.n_bscans > MAX_FILES_IN_A_SCAN:
        raise InputError(
            f"it has {header.n_bscans:,} B-scans; the limit is {MAX_FILES_IN_A_SCAN:,}.", fix="Export fewer."
        )
    header.first_b_scan = HEADER_BYTES + header.size_x_slo * header.size_y_slo
    header.pixel_bytes = 4 * header.size_y * header.size_x
    smallest_size = header.first_b_scan + header.n_bscans * (B_SCAN_HEADER_BYTES + header.pixel_bytes)
    require_whole(smallest_size, stored=path.stat().st_size, is_deflated=False)
    if header.n_bscans > 1 and header.scan_pattern in (CIRCLE, STAR):
        raise InputError(NO_STACK)
    spacings = [header.scale_x, header.scale_y]
    if header.n_bscans > 1:
        spacings.append(header.distance)
    if not all(0 < spacing < np.inf for spacing in spacings):
        raise InputError("its geometry is invalid: a spacing is not above 0.", fix="Export it again.")
    return header


def _fields(layout: Any, content: bytes, numbers: Collection[str], texts: Collection[str] = ()) -> SimpleNamespace:  # noqa: ANN401
    """Parse only the named fields. The birth date is never read, and an anonymiser's junk elsewhere does no harm."""
    found: dict[str, object] = {}
    for field in layout.subcons:
        stored = content[: field.sizeof()]
        content = content[field.sizeof() :]
        if field.name in numbers:
            found[field.name] = field.parse(stored)
        elif field.name in texts:
            found[field.name] = stored.partition(b"\0")[0].decode("latin-1").strip()
        if len(found) == len(numbers) + len(texts):
            break
    return SimpleNamespace(**found)


def _b_scans(path: Path, header: SimpleNamespace) -> Iterator[Any]:
    """Read the B-scans one at a time, in the file's order."""
    from eyepy.io.he.vol_reader import bscan_format

    stored = path.stat().st_size
    with path.open("rb") as file:
        file.seek(header.first_b_scan)
        for _ in range(header.n_bscans):
            require_whole(file.tell() + B_SCAN_HEADER_BYTES, stored=stored, is_deflated=False)
            start = file.read(B_SCAN_HEADER_BYTES)
            fields = _fields(bscan_format, start, ("bscan_hdr_size", "num_seg"))
            if fields.bscan_hdr_size < B_SCAN_HEADER_BYTES + 4 * fields.num_seg * header.size_x:
                raise InputError(DAMAGED)
            rest = fields.bscan_hdr_size - B_SCAN_HEADER_BYTES + header.pixel_bytes
            require_whole(file.tell() + rest, stored=stored, is_deflated=False)
            yield bscan_format.parse(start + file.read(rest), size_x=header.size_x, size_y=header.size_y)


def _affine(header: SimpleNamespace, ends: np.ndarray) -> np.ndarray:
    """The volume's affine, from the end points of its B-scans.

    `ends` is indexed (B-scan, start or end, x or y), in millimetres on the fundus image. There, y runs inferior.
    """
    strokes = ends[:, 1] - ends[:, 0]
    if np.abs(strokes - strokes[0]).max() > 0.05 * np.linalg.norm(strokes[0]):
        raise InputError(NO_STACK)
    runs_inferior = ends[-1, 0, 1] - ends[0, 0, 1] > header.distance / 2  # usually the lowest B-scan is first
    return LPS_TO_RAS @ np.diag([header.scale_x, header.scale_y, header.distance * (-1 if runs_inferior else 1), 1])
