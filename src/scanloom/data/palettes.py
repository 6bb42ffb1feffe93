"""Settling the palettes of a data set's cases, for the audit and for scoring."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from scanloom.data.annotations.mask import Legend
from scanloom.data.annotations.palettes import settle_palettes
from scanloom.data.audit.findings import Finding
from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.data.loading import load_case
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet
from scanloom.errors import InputError
from scanloom.imaging.io.masks import COLOUR


def settle_cases(
    cases: Sequence[Case], names: Mapping[int, str], known: Sequence[Label]
) -> tuple[list[Case], list[Finding]]:
    """The cases with their palettes settled, or else unchanged and with an error. `known` are the model's labels."""
    codes = {code for label in known for code in label.codes}
    try:
        legends = iter(settle_palettes([case.legend for case in cases if case.legend], names, codes))
    except InputError as error:
        return list(cases), [Finding.error("unclear labels", problem) for problem in error.problems]
    return [case.model_copy(update={"legend": next(legends)}) if case.legend else case for case in cases], []


def settle_truths(truths: Mapping[str, Legend], data: DataSet, settings: DataSettings) -> list[Legend]:
    """The settled legends of the scored cases, which `truths` gives by name. The unscored cases count too."""
    legends = list(truths.values())
    if any(legend.palette or max(legend.codes, default=0) >= COLOUR for legend in legends):
        for source in data.sources:
            if source.name in truths:
                continue
            with suppress(InputError):  # a fault in an unscored case need not stop the scoring
                mask = load_case(data, source, settings).mask
                if mask:
                    legends.append(mask.legend)
    return settle_palettes(legends, data.label_names)[: len(truths)]
