"""Masks whose edges were smoothed, by anti-aliasing or by resizing. Their blends of two labels are no labels.

SciPy is imported where it is used, because it is slow to import.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from scanloom.imaging.background import FAINTEST_GREY
from scanloom.imaging.palette import BLACK, COLOUR, WHITE, colour_of

# Fewer values along the edges may be thin classes, or up to five raters' votes. Only the data set can tell.
FEWEST_BLENDS = 5
MOST_CLASSES = 16
FAINTEST_GREY_IN_A_VOLUME = 100  # as in a mask of percentages
LARGEST_16_BITS = 65535
# Differences between colours, in the channel that differs most.
SAME_COLOUR = 16
OTHER_COLOUR = 48
OVERSHOOT = 0.3  # of an edge's contrast, by cubic and Lanczos filters
# How far a blend may lie from a pixel of a class: in pixels, or as a share of the mask's longer side.
REACH = 6
REACH_SHARE = 0.02
# Values of which this share lies in flat blocks are labels, however alike they are as greys.
FLAT_SHARE = 0.75
# Along some axis of a smoothed volume, at least this share of the changes in value are steps of a slope.
SLOPE_SHARE = 0.1
JUNCTION_ROUNDS = 10


def sharpen(codes: np.ndarray) -> np.ndarray | None:
    """The mask with each blend given to the class that makes up most of it. None if the mask is not smoothed."""
    if WHITE[0] < codes.max() < COLOUR:
        return _sharpen_16_bits(codes)
    if not _may_have_blends(codes):
        return None
    box = _box_around_marks(codes)
    inside = _sharpen(codes[box].squeeze(), _reach(codes))
    if inside is None:
        return None
    sharp = codes.copy()
    sharp[box] = inside.reshape(sharp[box].shape)
    return sharp


def _sharpen_16_bits(codes: np.ndarray) -> np.ndarray | None:
    """Cut the mask as 8 bits. Each class then gets back its commonest value."""
    if not _has_slopes(codes):
        return None
    top = int(codes.max())
    full = LARGEST_16_BITS if top > LARGEST_16_BITS // 2 else top
    greys = np.rint(np.arange(top + 1) * WHITE[0] / full).astype(np.uint8)[codes]
    sharp = sharpen(greys)
    if sharp is None or in_blocks(codes, 2)[sharp != greys].mean() >= FLAT_SHARE:
        return None
    values = np.zeros(WHITE[0] + 1, codes.dtype)
    for grey in np.unique(sharp):
        kept = codes[greys == grey]
        values[grey] = np.bincount(kept).argmax() if len(kept) else full
    return values[sharp]


def _sharpen(codes: np.ndarray, reach: float) -> np.ndarray | None:
    if len(np.unique(codes)) <= FEWEST_BLENDS:
        return None
    classes = _find_classes(codes)
    is_blend = ~np.isin(codes, classes)
    if len(np.unique(codes[is_blend])) < FEWEST_BLENDS or not _are_edges(codes, is_blend, classes, reach):
        return None
    sharp = _cut(codes, is_blend, classes, reach)
    sharp[(sharp >= 255 - SAME_COLOUR) & (sharp < 255)] = 255  # a filter that rounds down turns white into 254
    return sharp


def find_thin_codes(codes: np.ndarray) -> tuple[list[int], list[int]]:
    """The codes that form no area in this mask, and those of them that look like blends along its edges."""
    if not _may_have_blends(codes):
        return [], []
    reach = _reach(codes)
    codes = codes[_box_around_marks(codes)].squeeze()
    values, counts = np.unique(codes, return_counts=True)
    thin = values[(_count_in(values, codes[in_blocks(codes, 2)]) < counts / 2) & (values != 0) & (values != 255)]
    if not len(thin):
        return [], []
    classes = _find_classes(codes)
    is_blend = ~np.isin(codes, classes)
    if not _are_edges(codes, is_blend, classes, reach):
        return thin.tolist(), []
    return thin.tolist(), [code for code in thin.tolist() if code not in classes]


def _may_have_blends(codes: np.ndarray) -> bool:
    """Label numbers are not colours. Values of 16 bits must be scaled to 8 first."""
    largest = int(codes.max())
    if codes.squeeze().ndim > 2:  # most volumes are label maps, and too large for a closer look
        return FAINTEST_GREY_IN_A_VOLUME <= largest <= 255 and _has_slopes(codes)
    return FAINTEST_GREY <= largest <= 255 or largest >= COLOUR


def _has_slopes(codes: np.ndarray) -> bool:
    """A quick test of whether values often lie strictly between their two neighbours along an axis."""
    for axis in range(codes.ndim):
        lines = np.moveaxis(codes, axis, 0)
        rises, falls = lines[1:] > lines[:-1], lines[1:] < lines[:-1]
        steps = np.count_nonzero(rises[1:] & rises[:-1]) + np.count_nonzero(falls[1:] & falls[:-1])
        if steps > SLOPE_SHARE * (np.count_nonzero(rises) + np.count_nonzero(falls)):
            return True
    return False


def _box_around_marks(codes: np.ndarray) -> tuple[slice, ...]:
    """The part of a volume that is not black, with a margin. A 2D mask is small enough to be taken whole."""
    from scipy import ndimage

    if codes.squeeze().ndim <= 2:
        return (slice(None),) * codes.ndim
    (box,) = ndimage.find_objects((codes > 0).view(np.uint8))
    return tuple(slice(max(side.start - REACH, 0), side.stop + REACH) for side in box)


def _find_classes(codes: np.ndarray) -> list[int]:
    """The codes that form areas, from the largest. The nearly flat ends of a wide edge are left out."""
    values, counts = np.unique(codes, return_counts=True)
    in_areas = _count_in(values, codes[in_blocks(codes, 3)])
    colours = _colours(values)
    found: list[int] = []
    for index in np.argsort(-in_areas, kind="stable")[: np.count_nonzero(in_areas)].tolist():
        if in_areas[index] >= counts[index] / 10 and (_difference(colours[found], colours[index]) > SAME_COLOUR).all():
            found.append(index)
    classes: list[int] = values[found].tolist()
    if not classes:
        return []
    # Thin lines and small spots form no area, and may not even reach their full brightness.
    if values[-1] < COLOUR:
        for end in BLACK, WHITE:
            is_far = (_difference(colours[found], np.array(end)) > 2 * OTHER_COLOUR).all()
            if is_far and (len(found) == 1 or end[0] in values):
                classes.append(end[0])
    elif len(found) == 1:
        classes.append(int(values[_difference(colours, colours[found[0]]).argmax()]))
    return classes


def _are_edges(codes: np.ndarray, is_blend: np.ndarray, classes: list[int], reach: float) -> bool:
    """Whether the pixels of no class lie on narrow slopes between the classes."""
    from scipy import ndimage

    if not 2 <= len(classes) <= MOST_CLASSES or not is_blend.any() or codes[is_blend].max() < FAINTEST_GREY:
        return False
    depths = ndimage.distance_transform_cdt(is_blend, "chessboard")[is_blend]
    is_flat = in_blocks(codes, 2)[is_blend]
    if np.percentile(depths, 99) > reach or is_flat.mean() >= FLAT_SHARE:
        return False
    colours = _colours(codes)
    blends = colours[is_blend]
    is_between = np.min([_difference(blends, colour) for colour in _colours(np.array(classes))], axis=0) > SAME_COLOUR
    if not is_between.any():
        # Noise, as from a JPEG that was saved again. But if the classes are close too, all are label numbers.
        pairs = combinations(_colours(np.array(classes)), 2)
        return all(_difference(one, other) > 2 * SAME_COLOUR + 1 for one, other in pairs)
    neighbours = (*[3] * codes.ndim, 1)
    has_darker = ndimage.minimum_filter(colours, neighbours)[is_blend] < blends
    has_lighter = ndimage.maximum_filter(colours, neighbours)[is_blend] > blends
    is_sloped = (has_darker & has_lighter).any(axis=1) & ~is_flat
    misfits = np.min([_misfit(blends, pair) for pair in combinations(classes, 2)], axis=0)
    return bool(np.mean((is_sloped & (misfits <= OTHER_COLOUR))[is_between]) >= 0.5)


def _cut(codes: np.ndarray, is_blend: np.ndarray, classes: list[int], reach: float) -> np.ndarray:
    """Find the two classes that each blend is made of, by its colour and by what lies near it. Take the likelier."""
    from scipy import ndimage

    is_core = ~is_blend & in_blocks(codes, 2)
    # Between black and white, a blend can have exactly the grey of a third class.
    is_open = is_blend | (~is_core & ndimage.binary_dilation(is_blend, np.ones((3,) * codes.ndim)))
    colours = _colours(codes)
    blends = colours[is_open]
    distances = {}
    for code in classes:
        is_alike = _difference(colours, np.array(colour_of(code))) <= SAME_COLOUR  # filters leave ripples by an edge
        inside = ndimage.binary_dilation(is_core & (codes == code), iterations=REACH // 2, mask=is_alike)
        found = ndimage.distance_transform_cdt(~inside, "chessboard")[is_open]
        distances[code] = np.where(found < 0, reach, found.clip(max=reach))
    # A colour that is no blend, not even of three classes that meet, is a label too small to form an area.
    unexplained = np.unique(codes[is_blend])
    while len(distances) < MOST_CLASSES:
        groups = [*combinations(distances, 2), *combinations(distances, 3)]
        misfits = np.min([_misfit(_colours(unexplained), group) for group in groups], axis=0)
        if misfits.max() <= OTHER_COLOUR:
            break
        distances[int(unexplained[misfits.argmax()])] = np.full(len(blends), reach)
        unexplained = unexplained[misfits > OTHER_COLOUR]
    lowest = np.full(len(blends), np.inf)
    chosen = np.zeros(len(blends), np.uint32)
    for one, other in combinations(distances, 2):
        cost = _misfit(blends, (one, other)) / 4 + distances[one] + distances[other]
        is_better = cost < lowest
        lowest[is_better] = cost[is_better]
        chosen[is_better] = np.where(_mixture(blends, (one, other))[:, 1] > 0.5, other, one)[is_better]
    sharp = codes.copy()
    sharp[is_open] = chosen
    if len(distances) > 2 and codes.max() < COLOUR:
        _settle_junctions(sharp, codes, is_open, list(distances))
    return sharp


def _settle_junctions(sharp: np.ndarray, greys: np.ndarray, is_open: np.ndarray, classes: list[int]) -> None:
    """Where three greys meet, a blend's grey does not say which it is made of, so its neighbours must.

    Each class's share around the pixel is corrected until the shares give the pixel's grey. The largest share wins.
    """
    from scipy import ndimage

    classes_nearby = np.sum([ndimage.maximum_filter(sharp == code, 2 * REACH + 1) for code in classes], axis=0)
    is_junction = is_open & (classes_nearby > 2)
    if not is_junction.any():
        return
    levels = np.array(classes)
    is_between = np.abs(greys[..., None] - levels.astype(np.int16)).min(axis=-1) > SAME_COLOUR
    edge_depth = ndimage.distance_transform_cdt(is_between, "chessboard").max()
    sigma = np.clip(edge_depth / 2, 1, 1.5)
    for _ in range(JUNCTION_ROUNDS):
        around = [ndimage.gaussian_filter((sharp == code).astype(np.float32), sigma)[is_junction] for code in classes]
        shares = _fit_shares(np.column_stack(around), levels, greys[is_junction])
        sharp[is_junction] = levels[shares.argmax(axis=1)]


def _fit_shares(shares: np.ndarray, levels: np.ndarray, greys: np.ndarray) -> np.ndarray:
    """Reweight each row of `shares` by Newton's method, until its mixture of `levels` is its grey."""
    shares = shares + 1e-4  # a class that is not around may still be in the pixel
    for _ in range(8):
        shares /= shares.sum(axis=1, keepdims=True)
        mixed = shares @ levels
        offsets = levels - mixed[:, None]
        step = (greys - mixed) / ((shares * offsets**2).sum(axis=1) + 1)
        shares *= np.exp((step[:, None] * offsets).clip(-1, 1))
    return shares


def _mixture(blends: np.ndarray, group: Sequence[int]) -> np.ndarray:
    """The share of each of the group's colours in each blend."""
    colours = _colours(np.array(group))
    others = (blends - colours[0]) @ np.linalg.pinv(colours[1:] - colours[0])
    return np.column_stack([1 - others.sum(axis=1), others])


def _misfit(blends: np.ndarray, group: Sequence[int]) -> np.ndarray:
    """How far each colour is from any blend of the group's colours."""
    shares = _mixture(blends, group).clip(min=-OVERSHOOT)
    return _difference(blends, shares / shares.sum(axis=1, keepdims=True) @ _colours(np.array(group)))


def _difference(colours: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.abs(colours - others).max(axis=-1)


def _colours(codes: np.ndarray) -> np.ndarray:
    """Red, green and blue, along a new last axis."""
    values, positions = np.unique(codes, return_inverse=True)
    return np.array([colour_of(code) for code in values.tolist()], np.int16).reshape(-1, 3)[positions]


def in_blocks(values: np.ndarray, size: int) -> np.ndarray:
    """The pixels that lie in a square of one value, of this size."""
    from scipy import ndimage

    is_flat = ndimage.minimum_filter(values, size) == ndimage.maximum_filter(values, size)
    return ndimage.maximum_filter(is_flat, size, origin=size % 2 - 1)


def _count_in(values: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(values, pixels), minlength=len(values))


def _reach(codes: np.ndarray) -> float:
    return max(REACH, REACH_SHARE * max(codes.shape))
