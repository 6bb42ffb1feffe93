"""Whether training may mirror the scans from left to right."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import special

from scanloom.imaging.layers import Layers
from scanloom.planning.case_stats import CaseStats
from scanloom.planning.sides import sideways_axis

SIDED_NAME = re.compile(
    r"left|(?<!b)right|izquierd|derech|esquerd|direit|sinist|gauche|[左右]"
    r"|(?<![a-z])([lr]t?|links|linke[rs]?|rechts|rechte[rs]?|droite?|destr[ao]|dext(er|ra))(?![a-z])",
    re.IGNORECASE,
)
# A cue ties a label to a side if its mean over the cases exceeds this: three cases in four, where every case shows it.
MAX_MEAN_SIDE = 0.5
# A cue that only some cases show, such as a twin that is often out of view, must agree more clearly.
CLEAR_AGREEMENT = 0.85
SIGNIFICANCE = 0.005


def safe_mirror_axes(
    cases: Sequence[CaseStats], label_names: Sequence[str], layers: Layers | None = None
) -> tuple[int, ...]:
    """The axes to mirror: left-right if the scans and masks show that no label depends on a side, or else none.

    A name can rule mirroring out, but never allows it.
    """
    sideways = sideways_axis(len(cases[0].shape))
    if any(SIDED_NAME.search(name) for name in label_names) or (layers and layers.axis == sideways):
        return ()
    classes = sorted({index for case in cases for index in case.sides})
    if any(_keeps_to_a_side(cases, index) for index in classes):
        return ()
    if any(_keep_their_order(cases, one, other) for one, other in combinations(classes, 2)):
        return ()
    return (sideways,)


def _keeps_to_a_side(cases: Sequence[CaseStats], index: int) -> bool:
    cues = np.array([case.sides[index].cues for case in cases if index in case.sides])
    return any(_is_one_sided(sides) for sides in cues.T)


def _keep_their_order(cases: Sequence[CaseStats], one: int, other: int) -> bool:
    """Whether one label may always lie left of the other."""
    both = [case.sides for case in cases if one in case.sides and other in case.sides]
    if not both:  # they may be the left and right of one organ, each in an image of its own
        return True
    leads = [np.cumsum(sides[one].profile - sides[other].profile) for sides in both]
    return _is_one_sided(np.array([np.sign(lead.sum()) if np.abs(lead).max() > 0.5 else 0 for lead in leads]))


def _is_one_sided(sides: np.ndarray) -> bool:
    """`sides` has -1, 0 or 1 for each case."""
    if abs(sides.mean()) > MAX_MEAN_SIDE:
        return True
    shown = np.count_nonzero(sides)
    agreeing = max(np.count_nonzero(sides > 0), np.count_nonzero(sides < 0))
    if shown <= len(sides) / 5 or agreeing < CLEAR_AGREEMENT * shown:
        return False
    return bool(2 * special.bdtr(shown - agreeing, shown, 0.5) < SIGNIFICANCE)  # a sign test
