"""A mask that was drawn on a transparent layer."""

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.image import Image
from scanloom.imaging.palette import WHITE, black_as_label
from scanloom.imaging.smoothed_edges import REACH, in_blocks

BLACK_INK = "it is drawn in black on a transparent layer, and black is read as white"
FAINTEST_OPACITY = 1 / 16  # of the layer's greatest. Resizing leaves fainter ripples


def on_black(colours: np.ndarray, alpha: np.ndarray) -> Image:
    """What the layer shows, with black where it is transparent. `colours` is (channel, row, column).

    If the background is not transparent, alpha is only dropped.
    """
    from scipy import ndimage  # slow to import

    is_black = ~colours.any(axis=0)
    if not _has_clear_background(colours, alpha, is_black):
        if np.ptp(alpha) and not np.ptp(colours, axis=(1, 2)).any():
            raise InputError("the mask is drawn only in its alpha channel.", fix="Save it as white on black.")
        return Image(colours)
    # Each label may have its own opacity, so a smoothed edge is cut at half of the opacity beside it.
    nearby = ndimage.maximum_filter(alpha, 2 * REACH + 1)
    is_drawn = ((alpha > nearby // 2) | in_blocks(alpha, 3)) & (alpha > alpha.max() * FAINTEST_OPACITY)
    shown = colours * is_drawn
    ink = black_as_label(has_white=bool((shown == 255).all(axis=0).any()))
    is_ink = is_drawn & is_black
    shown[:, is_ink] = ink[0]
    return Image(shown, notes=(BLACK_INK,) if is_ink.any() and ink == WHITE else ())


def _has_clear_background(colours: np.ndarray, alpha: np.ndarray, is_black: np.ndarray) -> bool:
    is_clear = alpha == 0
    if not is_clear.any() or (colours == alpha).all():  # the second is a label map that was saved in every channel
        return False
    if is_clear.all():  # some BMP writers leave alpha at 0
        return bool(is_black.all() or not is_black.any())
    is_border = np.ones(alpha.shape, bool)
    is_border[1:-1, 1:-1] = False
    return bool(is_clear[is_border].sum() >= (is_black & ~is_clear)[is_border].sum())
