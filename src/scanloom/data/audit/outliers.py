"""Cases whose modality, spacing, size or intensities stand apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np

from scanloom.data.audit.findings import Finding, some
from scanloom.data.case import Case
from scanloom.errors import InputError
from scanloom.imaging.image import describe_shape
from scanloom.imaging.spacing_limits import require_plausible_spacing
from scanloom.wording import count

MIN_CASES = 4
# An outlier differs from the median by this many robust standard deviations, and by a factor of two or more.
DEVIATIONS = 5
MAD_TO_DEVIATION = 1.48  # from the median absolute deviation
FIXES = {
    "spacing": "Check their headers and units.",
    "size": "Check that they show the same part of the body, and are not cut short.",
    "intensity": "Check their modality and units.",
}


def find_outliers(cases: Sequence[Case]) -> Iterator[Finding]:
    kinds = defaultdict(list)
    for case in cases:
        kinds[len(case.shape), len(case.inputs)].append(case)
    for alike in kinds.values():
        yield from _other_modalities(alike)
        spaced = [case for case in alike if case.spacing]
        spacings = np.array([case.spacing for case in spaced], float)
        yield from _outliers("spacing", spaced, np.log2(spacings), lambda case: describe_shape(case.spacing or ()))
        extents = np.array([case.shape for case in alike])
        if len(spaced) == len(alike):
            extents = extents * spacings
        yield from _outliers("size", alike, np.log2(extents), lambda case: describe_shape(case.shape))
        yield from _outliers("intensity", alike, _intensities(alike), _describe_intensities)
        if 0 < len(spaced) < len(alike):
            names = [case.name for case in alike if not case.spacing]
            problem = (
                f"The spacing is missing from {count(len(names), 'image')}, so that of the others is assumed: "
                f"{some(names)}."
            )
            yield Finding(
                severity="warning", kind="no spacing", problem=problem, fix="Add it to the sheet.", cases=names
            )


def find_implausible_spacings(cases: Sequence[Case]) -> list[Finding]:
    """An error for each case that cannot be resampled to the median spacing. A classifier's cases never are."""
    by_axes = defaultdict(list)
    for case in cases:
        if case.spacing and not case.class_name:
            by_axes[len(case.shape)].append(case)
    findings = []
    for alike in by_axes.values():
        usual = np.median(np.array([case.spacing for case in alike], float), axis=0).tolist()
        for case in alike:
            try:
                require_plausible_spacing(case.shape, case.spacing, case.shear, target=usual)
            except InputError as error:
                findings.append(Finding.error("implausible spacing", error.problems[0].about(case.name), [case.name]))
    return findings


def _intensities(cases: Sequence[Case]) -> np.ndarray:
    """Two features for each input: log2 of its intensity range, and its darkest value over half the median range."""
    darkest = np.array([case.traits.darkest for case in cases])
    spreads = (np.array([case.traits.brightest for case in cases]) - darkest).clip(min=1e-9)
    return np.hstack([np.log2(spreads), 2 * darkest / np.median(spreads, axis=0)])


def _describe_intensities(case: Case) -> str:
    ranges = zip(case.traits.darkest, case.traits.brightest, strict=True)
    return " and ".join(f"{low:.4g} to {high:.4g}" for low, high in ranges)


def _outliers(
    topic: str, cases: Sequence[Case], values: np.ndarray, describe: Callable[[Case], str]
) -> Iterator[Finding]:
    """Report the cases far from the median. `values` has a row for each case; a difference of 1 is a factor of two."""
    if len(cases) < MIN_CASES:
        return
    distances = np.abs(values - np.median(values, axis=0))
    limits = np.maximum(DEVIATIONS * MAD_TO_DEVIATION * np.median(distances, axis=0), 1 - 1e-6)
    is_outlier = (distances > limits).any(axis=1)
    odd = list(compress(cases, is_outlier))
    if odd:
        usual = describe(cases[distances.sum(axis=1).argmin()])
        listed = some(f"{case.name} ({describe(case)})" for case in odd)
        problem = f"The {topic} is far from the usual {usual} in {count(len(odd), 'case')}: {listed}."
        names = [case.name for case in odd]
        yield Finding(severity="warning", kind=f"{topic} outlier", problem=problem, fix=FIXES[topic], cases=names)


def _other_modalities(cases: Sequence[Case]) -> Iterator[Finding]:
    known = {case.name: "+".join(case.traits.modalities) for case in cases if all(case.traits.modalities)}
    counts = Counter(known.values())
    if len(counts) > 1:
        usual = counts.most_common(1)[0][0]
        names = [name for name, modality in known.items() if modality != usual]
        listed = some(f"{name} ({known[name]})" for name in names)
        problem = f"The modality is {usual} in {count(counts[usual], 'case')}, but not in {listed}."
        fix = "Pick one modality with data.series, or make several the channels of one case."
        yield Finding(severity="warning", kind="mixed modalities", problem=problem, fix=fix, cases=names)
