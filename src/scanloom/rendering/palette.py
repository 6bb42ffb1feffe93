"""The colours of labels in pages."""

from functools import cache

import numpy as np
import PIL.Image


@cache
def _palette() -> np.ndarray:
    from matplotlib import colormaps  # slow to import

    return colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])


def with_labels(greys: np.ndarray, classes: np.ndarray) -> PIL.Image.Image:
    """`greys` is (row, column, channel), from 0 to 1. The background stays clear."""
    colours, opacity = _palette()[(classes.astype(int) - 1) % len(_palette()), :3], 0.5 * (classes[..., None] > 0)
    return PIL.Image.fromarray(np.rint(255 * (greys * (1 - opacity) + colours * opacity)).astype(np.uint8))


def class_colour(index: int) -> str:
    from matplotlib.colors import to_hex

    return to_hex(_palette()[(index - 1) % len(_palette())])
