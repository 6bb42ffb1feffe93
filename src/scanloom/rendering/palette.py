"""The colours of labels in pages."""

from functools import cache

import numpy as np
import PIL.Image


@cache
def _palette() -> np.ndarray:
    from matplotlib import colormaps  # slow to import

    # tab20 has pairs of a dark and a light shade. Use all the dark shades first.
    return colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])


def with_labels(greys: np.ndarray, classes: np.ndarray) -> PIL.Image.Image:
    """Overlay a label map on a 2D image. `greys` is (row, column, channel), from 0 to 1."""
    colours = _palette()[(classes.astype(int) - 1) % len(_palette()), :3]
    opacity = np.where(classes[..., None] > 0, 0.5, 0.0)
    return PIL.Image.fromarray(np.rint(255 * (greys * (1 - opacity) + colours * opacity)).astype(np.uint8))


def class_colour(index: int) -> str:
    """The hex colour of a label, counted from 1."""
    from matplotlib.colors import to_hex

    return to_hex(_palette()[(index - 1) % len(_palette())])
