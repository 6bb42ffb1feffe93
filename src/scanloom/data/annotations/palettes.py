"""Deciding, over a whole data set, what its masks' values stand for.

Indexed masks are read by their indices or by their colours. Then blends are removed, and the background is found.
Each mask is read and cached with its stored values. The decisions change only its legend, which recodes the array.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from scanloom.data.annotations.background import choose_background, match_background, on_black
from scanloom.data.annotations.blends import without_blends
from scanloom.data.annotations.mask import Legend
from scanloom.data.labels import Label
from scanloom.errors import InputError
from scanloom.imaging.background import FAINTEST_GREY
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.palette import COLOUR, Palette, agree, first_code, indices_are_labels, shown_background

ONE_PALETTE = "Save all masks with one palette, whose first colour is the background."


def settle_masks(
    legends: Sequence[Legend],
    names: Mapping[int, str],
    *,
    background: int | None = None,
    known: Sequence[Label] = (),
    cases: Sequence[str] = (),
) -> list[Legend]:
    """The legends with codes that mean the same in every mask, and with 0 for the background.

    `names` are the labels' names by number, and `known` the labels that a model already has.
    `background` is from the settings. `cases` names the legends in messages.
    """
    codes = {code for label in known for code in label.codes}
    palettes = [legend.palette for legend in legends if legend.palette]
    indices = None
    if palettes:
        indices = _shared_indices(legends, palettes, is_numbered=bool(names or known), known=codes, stated=background)
    first = None
    if indices is None:
        settled = [legend.recoded(legend.palette.codes) if legend.palette else legend for legend in legends]
        first = first_code(palettes)
    else:
        is_uniform = agree(palettes)
        settled = [legend if legend.palette and is_uniform else _translated(legend, indices) for legend in legends]
        if background:
            background = indices.get(background, background)
    settled = without_blends(settled, {*codes, *names})
    found = choose_background(settled, stated=background, first=first, names=names, known=known, cases=cases)
    settled = on_black(settled, found)
    if palettes and indices is None:
        _require_same_labels(legends, settled, names, codes)
    return settled


def match_masks(predictions: Sequence[Legend], truths: Sequence[Legend]) -> list[Legend]:
    """The legends of predicted masks, in which each colour has the code that it has in the settled `truths`."""
    background = max((legend.background for legend in truths), default=0)
    as_saved = [legend.swapped(legend.background) if legend.background else legend for legend in truths]
    matched = _match_palettes(predictions, as_saved, background)
    matched = match_background(without_blends(matched, {code for each in as_saved for code in each.codes}), background)
    true_codes = {code for legend in truths for code in legend.codes}
    if len(true_codes) == 1 and max(true_codes) >= COLOUR and all(each.codes.keys() <= {WHITE} for each in matched):
        return [legend.recoded({WHITE: max(true_codes)}) for legend in matched]  # binary masks of the only label
    return matched


def _match_palettes(predictions: Sequence[Legend], truths: Sequence[Legend], background: int) -> list[Legend]:
    codes = {code: code for legend in truths if not legend.palette for code in legend.codes if code >= WHITE}
    for legend in truths:
        if legend.palette:
            codes |= {code: legend.recoding.get(index, index) for index, code in legend.palette.codes.items()}
    palettes = [legend.palette for legend in predictions if legend.palette]
    true_palettes = [legend.palette for legend in truths if legend.palette]
    if palettes and true_palettes and agree(palettes + true_palettes) and not any(each.recoding for each in truths):
        return [legend if legend.palette else _translated(legend, codes) for legend in predictions]
    shown = {code for legend in predictions for code in _colours(legend).values()}
    is_on_a_label = bool(palettes) and codes.get(shown_background(palettes) or 0, 0) not in (0, background)
    if is_on_a_label or not any(code and codes.get(code) for code in shown):
        return settle_masks(predictions, names={}) if palettes else list(predictions)
    return [_translated(legend, codes) for legend in predictions]


def _shared_indices(
    legends: Sequence[Legend],
    palettes: Sequence[Palette],
    *,
    is_numbered: bool,
    known: Collection[int],
    stated: int | None,
) -> dict[int, int] | None:
    """Each colour's index, if the indices of one palette are the labels. A few masks may have been saved otherwise."""
    shared = palettes
    if not agree(palettes) and _are_from_labelling_tools(legends, known):
        return {code: index for palette in palettes for index, code in palette.codes.items()}
    if not agree(palettes):
        ((digest, count),) = Counter(palette.digest for palette in palettes).most_common(1)
        if count <= len(palettes) / 2:
            return None
        shared = [palette for palette in palettes if palette.digest == digest]
    pairs = {(code, index) for palette in shared for index, code in palette.codes.items()}
    indices = dict(sorted(pairs, reverse=True))
    # A model that knows a label by one of these colours, and not by its index, must go on reading colours.
    known_by_colour = (set(known) & set(indices)) - {index for _, index in pairs}
    is_stated_by_index = stated is not None and stated not in indices
    if known_by_colour or not (is_stated_by_index or indices_are_labels(shared, trusts_black=bool(known))):
        return None
    digests = {palette.digest for palette in shared}
    resaved = [legend for legend in legends if not legend.palette or legend.palette.digest not in digests]
    others = {code for legend in resaved for code in _colours(legend).values()}
    others |= {code for legend in legends if not legend.palette for code in legend.codes if code in indices}
    if not others <= indices.keys():
        return None
    is_usual = len(shared) > len(legends) / 2 and any(palette.has_spare_colours for palette in shared)
    return indices if not others or is_numbered or is_usual else None


def _are_from_labelling_tools(legends: Sequence[Legend], known: Collection[int]) -> bool:
    """Whether the masks have the fixed palettes of several tools, which paint the same label numbers differently.

    Each colour then stands for one index, and index 0 is black.
    """
    palettes = [legend.palette for legend in legends if legend.palette]
    if any(code >= COLOUR for code in known) or any(_colours(legend) for legend in legends if not legend.palette):
        return False
    pairs = {pair for palette in palettes for pair in palette.codes.items()}
    is_one_index_each = len(pairs) == len({code for _, code in pairs})
    are_fixed = all(palette.has_spare_colours and palette.codes.get(0, 0) == 0 for palette in palettes)
    return is_one_index_each and are_fixed and (0, 0) in pairs


def _colours(legend: Legend) -> dict[int, int]:
    """The colour of each of the mask's values, as a code. A grey mask has none, because its values are numbers."""
    if legend.palette:
        return legend.palette.codes
    return {code: code for code in legend.codes if code >= COLOUR}


def _translated(legend: Legend, codes: Mapping[int, int]) -> Legend:
    """Give each of the mask's colours its code in `codes`. Any other colour stands for itself."""
    greys = {code: code for code in legend.codes if code in codes and code not in codes.values()}
    return legend.recoded({value: codes.get(colour, colour) for value, colour in (greys | _colours(legend)).items()})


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
    numbers = {code for legend in legends if not legend.palette for code in legend.codes if code < FAINTEST_GREY}
    if numbers - colours:
        raise InputError(f"{cause} other masks hold label numbers.", fix=ONE_PALETTE)
    if known and colours.isdisjoint(known) and max(known) < COLOUR:
        raise InputError(
            f"{cause} this model knows its labels by number.", fix=f"{ONE_PALETTE} Or choose another --name."
        )
    named = names.keys() - {0}
    if named and len(colours) > len(named):
        raise InputError(f"{cause} they show {len(colours)} colours for {len(named)} named labels.", fix=ONE_PALETTE)
