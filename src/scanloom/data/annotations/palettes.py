"""Deciding, over a whole data set, whether its indexed masks are read by their indices or by their colours.

Each mask is read and cached with its indices. The decision changes only its legend, which then recodes the array.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.errors import InputError
from scanloom.imaging.io.masks import COLOUR, FAINTEST_AGREEMENT, WHITE, code_of, codes_as_shown
from scanloom.imaging.palette import BLACK, Palette, agree, find_background, indices_are_labels

ONE_PALETTE = "Save all masks with one palette, whose first colour is the background."


def settle_palettes(legends: Sequence[Legend], names: Mapping[int, str], known: Collection[int] = ()) -> list[Legend]:
    """The legends with codes that mean the same in every mask.

    `names` are the labels' names by number, and `known` the codes of the labels that a model already has.
    """
    palettes = [legend.palette for legend in legends if legend.palette]
    if not palettes:
        return list(legends)
    indices = _shared_indices(legends, palettes, is_numbered=bool(names or known), known=known)
    if indices is not None:
        is_uniform = agree(palettes)
        return [legend if legend.palette and is_uniform else _translated(legend, indices) for legend in legends]
    settled = _by_colour(legends, palettes)
    _require_same_labels(legends, settled, names, known)
    return settled


def match_palettes(predictions: Sequence[Legend], truths: Sequence[Legend]) -> list[Legend]:
    """The legends of predicted masks, in which each colour has the code that it has in the settled `truths`."""
    codes = {code: code for legend in truths if not legend.palette for code in legend.codes if code >= WHITE}
    for legend in truths:
        if legend.palette:
            codes |= {
                code_of(colour): legend.recoding.get(index, index) for index, colour in legend.palette.colours.items()
            }
    palettes = [legend.palette for legend in predictions if legend.palette]
    true_palettes = [legend.palette for legend in truths if legend.palette]
    if palettes and true_palettes and agree(palettes + true_palettes) and not any(each.recoding for each in truths):
        return [legend if legend.palette else _translated(legend, codes) for legend in predictions]
    shown = {code for legend in predictions for code in _colours(legend).values()}
    if not any(code and codes.get(code) for code in shown) or (
        palettes and codes.get(code_of(find_background(palettes)))
    ):
        return settle_palettes(predictions, names={})
    return [_translated(legend, codes) for legend in predictions]


def _shared_indices(
    legends: Sequence[Legend], palettes: Sequence[Palette], *, is_numbered: bool, known: Collection[int]
) -> dict[int, int] | None:
    """Each colour's index, if the indices of one palette are the labels. A few masks may have been saved otherwise."""
    shared = palettes
    if not agree(palettes):
        ((digest, count),) = Counter(palette.digest for palette in palettes).most_common(1)
        if count <= len(palettes) / 2:
            return None
        shared = [palette for palette in palettes if palette.digest == digest]
    pairs = {(code_of(colour), index) for palette in shared for index, colour in palette.colours.items()}
    indices = dict(sorted(pairs, reverse=True))
    known_by_colour = set(known) & set(indices) - {index for _, index in pairs}
    if known_by_colour or not indices_are_labels(shared, trusts_black=bool(known)):
        return None
    digests = {palette.digest for palette in shared}
    resaved = [legend for legend in legends if not legend.palette or legend.palette.digest not in digests]
    others = {code for legend in resaved for code in _colours(legend).values()}
    others |= {code for legend in legends if not legend.palette for code in legend.codes if code in indices}
    if not others <= indices.keys():
        return None
    is_usual = len(shared) > len(legends) / 2 and any(palette.has_spare_colours for palette in shared)
    return indices if not others or is_numbered or is_usual else None


def _colours(legend: Legend) -> dict[int, int]:
    """The colour of each of the mask's values, as a code. A grey mask has none, because its values are numbers."""
    if legend.palette:
        return {index: code_of(colour) for index, colour in legend.palette.colours.items()}
    return {code: code for code in legend.codes if code >= COLOUR}


def _translated(legend: Legend, codes: Mapping[int, int]) -> Legend:
    """Give each of the mask's colours its code in `codes`. Any other colour stands for itself."""
    greys = {code: code for code in legend.codes if code in codes and code not in codes.values()}
    return legend.recoded({value: codes.get(colour, colour) for value, colour in (greys | _colours(legend)).items()})


def _by_colour(legends: Sequence[Legend], palettes: Sequence[Palette]) -> list[Legend]:
    background = find_background(palettes)
    codes = codes_as_shown(
        {colour for palette in palettes for colour in palette.colours.values()} | {BLACK}, background
    )
    by_code = {code_of(colour): code for colour, code in codes.items()}
    settled = []
    for legend in legends:
        if legend.palette:
            recoding = {index: codes[colour] for index, colour in legend.palette.colours.items()}
        elif background == BLACK or not legend.codes:
            recoding = {}
        elif code_of(background) in legend.codes and legend.codes[code_of(background)] > legend.unmarked_voxels:
            recoding = {code: by_code.get(code, code) for code in (0, *legend.codes)}
        else:
            raise InputError("The masks differ in their background's colour.", fix="Save them all on black.")
        settled.append(legend.recoded(recoding))
    return settled


def _require_same_labels(
    legends: Sequence[Legend], by_colour: Sequence[Legend], names: Mapping[int, str], known: Collection[int]
) -> None:
    """Refuse to read masks by their colours if something else refers to their labels by number."""
    colours = {code for legend in by_colour if legend.palette for code in legend.codes}
    cause = "The masks' palettes make it necessary to read them by colour, but"
    if any(each.palette and (each.ignored_voxels or each.ignored_value in each.codes) for each in by_colour):
        raise InputError(f"{cause} the label to ignore is given by a number.", fix=ONE_PALETTE)
    if colours <= {WHITE} and len(known) <= 1:  # a binary mask is label 1 in any case
        return
    numbers = {code for legend in legends if not legend.palette for code in legend.codes if code < FAINTEST_AGREEMENT}
    if numbers - colours:
        raise InputError(f"{cause} other masks hold label numbers.", fix=ONE_PALETTE)
    if known and colours.isdisjoint(known) and max(known) < COLOUR:
        raise InputError(
            f"{cause} this model knows its labels by number.", fix=f"{ONE_PALETTE} Or choose another --name."
        )
    named = names.keys() - {0}
    if named and len(colours) > len(named):
        raise InputError(f"{cause} they show {len(colours)} colours for {len(named)} named labels.", fix=ONE_PALETTE)
