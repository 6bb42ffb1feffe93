"""Cases whose files give no length, among cases whose files do."""

from collections.abc import Sequence

import numpy as np

from scanloom.data.case import Case
from scanloom.imaging.scans import usual_spacing_for


def with_usual_spacing(cases: Sequence[Case]) -> list[Case]:
    """Give such cases the others' median spacing. Otherwise they would be resampled by a made-up factor."""

    def adjust(case: Case) -> Case:
        if not (case.spacing and case.traits.is_spacing_assumed):
            return case
        alike = [spacing for spacing in stated if len(spacing) == len(case.shape)]
        if not alike:
            return case
        spacing = usual_spacing_for(case.spacing, np.median(alike, axis=0).tolist())
        return case.model_copy(update={"traits": case.traits.model_copy(update={"spacing": spacing})})

    stated = [case.spacing for case in cases if case.spacing and not case.traits.is_spacing_assumed]
    return [adjust(case) for case in cases]
