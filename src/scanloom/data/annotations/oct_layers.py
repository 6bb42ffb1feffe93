"""A label file of boundary lines, as a map of layers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.data.annotations.boundary_csv import read_lines
from scanloom.errors import InputError, reading
from scanloom.imaging.boundaries import Lines, fill_layers
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import LINE_TABLE, read_image
from scanloom.imaging.io.heidelberg import read_vol_lines
from scanloom.imaging.io.masks import in_slice_order
from scanloom.imaging.oct import OCT


def read_layers(path: Path, scan: Image) -> tuple[Lines, Image]:
    """The lines, and each voxel's layer. A `.vol` file has its own grid; a CSV file uses the scan's."""
    is_table = path.suffix.lower() == LINE_TABLE
    grid = scan if is_table else read_image(path)
    with reading(path):
        if not is_table:
            _require_same_scan(grid, scan)
        shape = _stack_shape(grid)
        lines = read_lines(path, shape) if is_table else read_vol_lines(path)
        layers, notes = fill_layers(lines, shape[1])
        return lines, replace(grid.like(_on_grid(layers, grid)[None]), notes=notes)


def _require_same_scan(own: Image, scan: Image) -> None:
    if scan.slices and scan.affine is not None:
        raise InputError(
            "its B-scans cannot be matched to the DICOM scan's frames.", fix="Give this file as the image too."
        )
    if own.patient_id and scan.patient_id not in ("", own.patient_id):
        raise InputError("its patient id differs from the scan's.", fix="Give the scan's own file as the label.")


def _stack_shape(scan: Image) -> tuple[int, int, int]:
    """B-scans, rows and columns."""
    if scan.affine is None:
        return 1, scan.shape[0], scan.shape[1]
    if scan.modality != OCT:
        raise InputError("lines can label only a 2D image, or OCT as .vol or DICOM.", fix="Give that, or a label map.")
    return len(scan.slices.sources) if scan.slices else scan.shape[2], scan.shape[1], scan.shape[0]


def _on_grid(layers: np.ndarray, scan: Image) -> np.ndarray:
    if scan.slices:
        return scan.slices.to_grid(in_slice_order(layers, scan.slices))
    return layers[0] if scan.affine is None else layers.T
