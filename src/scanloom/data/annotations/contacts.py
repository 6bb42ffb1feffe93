"""How much of their surfaces the labels of a mask share."""

from collections import Counter

import numpy as np
from scipy import ndimage


def count_contacts(codes: np.ndarray) -> list[tuple[int, int, int]]:
    """Each pair of different codes that touch, with the number of voxel faces between them. 0 counts as a code."""
    if codes.flags.f_contiguous:  # as NIfTI is read. The counts are the same, and come much faster
        codes = codes.T
    boxes = ndimage.find_objects((codes > 0).view(np.uint8))
    if not boxes:
        return []
    codes = codes[tuple(slice(max(extent.start - 1, 0), extent.stop + 1) for extent in boxes[0])]
    faces: Counter[int] = Counter()
    for axis in range(codes.ndim):
        before = codes[(slice(None),) * axis + (slice(None, -1),)]
        after = codes[(slice(None),) * axis + (slice(1, None),)]
        differs = before != after
        one, other = before[differs].astype(np.int64), after[differs].astype(np.int64)
        pairs, counts = np.unique(np.minimum(one, other) << 32 | np.maximum(one, other), return_counts=True)
        faces.update(dict(zip(pairs.tolist(), counts.tolist(), strict=True)))
    return [(pair >> 32, pair & 0xFFFFFFFF, count) for pair, count in sorted(faces.items())]
