"""Deciding, over a whole data set, which value or colour is the masks' background.

If it is not black, it changes places with black in each legend. Black is the background of every mask that is written.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.data.audit.findings import some
from scanloom.data.labels import BACKGROUND_NAME, Label
from scanloom.data.settings import is_named
from scanloom.errors import InputError
from scanloom.imaging.background import ALL, NEARLY_ALL, Border, find_background
from scanloom.imaging.io.masks import WHITE, describe_code
from scanloom.wording import count


def choose_background(
    legends: Sequence[Legend],
    *,
    stated: int | None = None,
    first: int | None = None,
    names: Mapping[int, str],
    known: Sequence[Label] = (),
    cases: Sequence[str] = (),
) -> int:
    """The background's code. `stated` is from the settings, and `first` is the first colour of a shared palette.

    `known` are the labels that a model already has. `cases` names the legends in messages.
    """
    _require_no_blank_regions(legends, cases)
    borders = [legend.border for legend in legends if legend.border]
    earlier = max((label.background for label in known), default=0)
    if stated is not None:
        if stated and borders and not any(stated in border.area for border in borders):
            raise InputError(f"No mask has the value {describe_code(stated)}.", fix="Correct data.background.")
        background = stated
    else:
        found = _beside_black(legends, cases) or find_background(borders, first)
        if found and found in names and not is_named(names[found], BACKGROUND_NAME):
            found = 0  # dataset.json says that it is a label
        if earlier and not found and not _frames_most(0, borders):
            found = earlier
        if found is None and not known:
            raise _unclear(Border.total(borders))
        background = found or 0
    _require_same_meaning(background, earlier, known, legends)
    return background


def on_black(legends: Sequence[Legend], background: int) -> list[Legend]:
    """The legends with 0 for the background. A mask that is on black or transparent already stays as it is."""
    settled = []
    for legend in legends:
        border = legend.border
        if border and background and (background in border.area or border.share(0) < ALL):
            settled.append(legend.swapped(background))
        else:
            settled.append(legend)
    return settled


def match_background(predictions: Sequence[Legend], background: int) -> list[Legend]:
    """The legends of predicted masks, which may be on the true masks' background or on black.

    They get no background of their own, since a prediction that marks nearly everything must not be inverted.
    """
    whole = Border.total([legend.border for legend in predictions if legend.border])
    return on_black(predictions, background if whole.share(background) > whole.share(0) else 0)


def _beside_black(legends: Sequence[Legend], cases: Sequence[str]) -> int | None:
    """The other background, if some masks are on black and the rest on white or a colour."""
    borders = [legend.border for legend in legends if legend.border and len(legend.border.area) > 1]
    frames = Counter(border.frame for border in borders)
    other = max((frame for frame in frames if frame and frame >= WHITE), key=frames.__getitem__, default=None)
    if other is None or not frames[0] or frames[0] + frames[other] < NEARLY_ALL * len(borders):
        return None
    if not any(other in border.area for border in borders if border.frame == 0):
        return other
    if not any(0 in border.area for border in borders if border.frame == other):
        return None  # a label fills these masks
    rarer = min(other, 0, key=frames.__getitem__)
    odd = [case for case, legend in zip(cases, legends, strict=False) if legend.border and legend.border.frame == rarer]
    examples = f" The fewer are {some(odd)}." if odd else ""
    raise InputError(
        f"The masks differ in their background: {count(frames[0], 'mask')} on black, "
        f"and {frames[other]} on {describe_code(other)}.{examples}",
        fix=f"Save them all on black. If {describe_code(other)} is a label in all of them, set data.background=0.",
    )


def _require_no_blank_regions(legends: Sequence[Legend], cases: Sequence[str]) -> None:
    """A region's file in colour is put on black by itself, so a white one beside it would be read as wholly marked."""
    if any(legend.has_colour_on_white for legend in legends) and any(legend.has_white_file for legend in legends):
        blank = [case for case, legend in zip(cases, legends, strict=False) if legend.has_white_file]
        raise InputError(
            f"Regions are drawn in colours on white, and a file of {some(blank) or 'some cases'} is wholly white.",
            fix="If it marks nothing, save it as black.",
        )


def _frames_most(code: int, borders: Sequence[Border]) -> bool:
    return sum(border.frame == code for border in borders) > sum(len(border.area) > 1 for border in borders) / 2


def _unclear(whole: Border) -> InputError:
    largest = sorted(whole.edge, key=whole.share, reverse=True)[:3]
    shares = ", ".join(f"{describe_code(code)} has {whole.share(code):.0%}" for code in largest)
    return InputError(
        f"No value fills the masks' borders ({shares}), so their background is unclear.",
        fix="Set data.background to the background's value or colour, or to 0 if every value but black is a label.",
    )


def _require_same_meaning(background: int, earlier: int, known: Sequence[Label], legends: Sequence[Legend]) -> None:
    """Refuse a background that would make a known label stand for other pixels."""
    marked = [legend for legend in legends if not legend.is_empty]
    is_inked = sum(legend.has_black_ink for legend in marked) > len(marked) / 2
    if is_inked and not earlier and any(WHITE in label.codes for label in known):
        raise InputError(
            "This model learnt white as a label, and white would now stand for black on a transparent layer.",
            fix="Choose another --name.",
        )
    if background == earlier or not known:
        return
    if earlier:
        is_changed = _frames_most(earlier, [legend.border for legend in legends if legend.border])
    else:
        inverts_regions = any(legend.border and legend.structures for legend in legends)
        is_changed = inverts_regions or any(background in label.codes for label in known)
    if is_changed:
        raise InputError(
            f"This model's labels were read with {describe_code(earlier)} as the masks' background. "
            f"With {describe_code(background)} as the background, they would change their meaning.",
            fix=f"Choose another --name. To go on as before, set data.background={describe_code(earlier)}.",
        )
