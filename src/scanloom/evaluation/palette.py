"""The colours of labels in pages."""

import matplotlib
import numpy as np
from matplotlib.colors import to_hex

_PALETTE = matplotlib.colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])


def class_colours(classes: np.ndarray) -> np.ndarray:
    """Red, green, blue and alpha from 0 to 1. The background is clear."""
    colours = _PALETTE[(classes.astype(int) - 1) % len(_PALETTE)]
    colours[..., 3] = 0.5 * (classes > 0)
    return colours


def class_colour(index: int) -> str:
    return to_hex(_PALETTE[(index - 1) % len(_PALETTE)])
