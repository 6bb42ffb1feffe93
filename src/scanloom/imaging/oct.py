"""OCT volumes, which are stacks of B-scans."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scanloom.imaging.image import Image

OCT = "OPT"  # DICOM's modality code for OCT


def b_scans(image: Image) -> list[Image]:
    """An OCT volume's B-scans as displayed, in the order of its last axis. Any other image has none."""
    if image.modality != OCT or image.affine is None or image.spacing is None:
        return []
    between_columns, between_rows, _ = image.spacing
    is_assumed = between_rows == between_columns == 1  # 1 mm is the default for a DICOM file with no spacing
    spacing = None if is_assumed else (between_rows, between_columns)
    flat = replace(image, affine=None, pixel_spacing=spacing, slices=None)
    return [replace(flat, array=plane) for plane in image.array.transpose(3, 0, 2, 1)]


def stack_b_scans(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Stack a (channel, row, column) array for each of `b_scans` into the volume's layout."""
    return np.stack([array.swapaxes(1, 2) for array in arrays], axis=-1)
