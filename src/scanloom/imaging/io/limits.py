"""How large an input may be. Readers check each header against these limits before they allocate memory."""

import math
from collections.abc import Sequence

from scanloom.errors import InputError

MAX_VOXELS = 1 << 31
MAX_UNPACKED_BYTES = 8 << 30
MAX_FILES = 5_000_000
MAX_FILES_IN_A_SCAN = 50_000
BEST_DEFLATE_RATIO = 1032


def require_size(shape: Sequence[int], bytes_per_voxel: int) -> int:
    """Refuse an array that is empty or too large. Return its size in bytes."""
    voxels = math.prod(map(int, shape))
    if not voxels or min(shape) < 0:
        raise InputError("by its header, it has no voxels.", fix="Export it again.")
    if voxels > MAX_VOXELS:
        raise InputError(f"it has {voxels:,} voxels; the limit is {MAX_VOXELS:,}.", fix="Crop it, or resample it.")
    size = voxels * bytes_per_voxel
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"it unpacks to {size / 2**30:.1f} GiB; the limit is {MAX_UNPACKED_BYTES >> 30}.",
            fix="Crop it, or resample it.",
        )
    return size


def require_whole(unpacked: int, *, stored: int, is_deflated: bool) -> None:
    """Refuse a file of `stored` bytes that is too short to hold the `unpacked` bytes that its header promises."""
    if unpacked > stored * (BEST_DEFLATE_RATIO if is_deflated else 1):
        raise InputError("it is shorter than its header says: it is cut short or damaged.", fix="Export it again.")


def require_regions_fit(regions: int, voxels: int) -> None:
    if regions * voxels > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{regions} regions of so large a scan exceed the memory limit.", fix="Crop it, or use fewer regions."
        )
