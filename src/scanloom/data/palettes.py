"""Settling what the masks of a data set's cases stand for, for the audit and for scoring."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from scanloom.data.annotations.mask import Legend, Mask
from scanloom.data.annotations.palettes import settle_masks
from scanloom.data.audit.findings import Finding
from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.data.loading import LoadedCase, load_case
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet
from scanloom.errors import InputError
from scanloom.imaging.background import FAINTEST_GREY
from scanloom.imaging.io.masks import describe_code


def settle_cases(
    cases: Sequence[Case], names: Mapping[int, str], known: Sequence[Label], settings: DataSettings
) -> tuple[list[Case], list[Finding]]:
    """The cases with their masks settled, or else unchanged and with an error. `known` are the model's labels."""
    read = {case.name: case.legend for case in cases if case.legend}
    try:
        legends, notes = settle_by_case(read, names, settings, known)
    except InputError as error:
        return list(cases), [Finding.error("unclear labels", problem) for problem in error.problems]
    return [case.model_copy(update={"legend": legends.get(case.name)}) for case in cases], notes


def settle_by_case(
    read: Mapping[str, Legend], names: Mapping[int, str], settings: DataSettings, known: Sequence[Label] = ()
) -> tuple[dict[str, Legend], list[Finding]]:
    """Each case's settled legend, and notes on what was decided."""
    settled = settle_masks(
        list(read.values()), names, background=settings.background_code, known=known, cases=list(read)
    )
    legends = dict(zip(read, settled, strict=True))
    notes = []
    swapped = [name for name, legend in legends.items() if legend.background]
    if swapped:
        background = describe_code(legends[swapped[0]].background)
        problem = f"The masks' background is {background}. Masks that scanloom writes have it swapped with black."
        fix = f"If {background} is a label, set data.background=0."
        notes.append(Finding(severity="note", kind="decided on reading", problem=problem, fix=fix, cases=swapped))
    cut = [name for name, legend in legends.items() if _has_lost_blends(legend)]
    if cut:
        problem = "Some masks have a few greys along their edges alone. They are cut at one half."
        fix = "If those greys are labels, name them in dataset.json."
        notes.append(Finding(severity="note", kind="decided on reading", problem=problem, fix=fix, cases=cut))
    return legends, notes


def settle_truths(truths: Mapping[str, Legend], data: DataSet, settings: DataSettings) -> list[Legend]:
    """The settled legends of the scored cases, which `truths` gives by name. The unscored cases count too."""
    read = dict(truths)
    if not all(map(_is_plain, truths.values())):
        for source in data.sources:
            if source.name in truths:
                continue
            with suppress(InputError):  # a fault in an unscored case need not stop the scoring
                mask = load_case(data, source, settings).mask
                if mask:
                    read[source.name] = mask.legend
    legends, _ = settle_by_case(read, data.label_names, settings)
    return [legends[name] for name in truths]


def load_settled(data: DataSet, case: Case, settings: DataSettings) -> LoadedCase:
    """Read an audited case again, with its mask as the whole data set has settled it."""
    loaded = load_case(data, data.sources[case.index], settings)
    assert loaded.mask
    assert case.legend
    return replace(loaded, mask=Mask.of_arrays(loaded.mask.arrays(), case.legend))


def _has_lost_blends(legend: Legend) -> bool:
    return any(code not in legend.codes and code != legend.background for code in legend.edge_codes)


def _is_plain(legend: Legend) -> bool:
    """Whether the mask reads the same whatever the other masks hold."""
    if legend.palette or legend.thin_codes:
        return False
    return legend.border is None or legend.border.usual < FAINTEST_GREY
