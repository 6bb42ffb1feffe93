"""The audit: the problems of each case, and the problems that appear only when cases are compared."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from scanloom.data.assumed_spacing import with_usual_spacing
from scanloom.data.audit.duplicates import find_duplicates
from scanloom.data.audit.findings import FEW_VALUES, Finding, Severity, reading_notes
from scanloom.data.audit.leakage import find_leakage
from scanloom.data.audit.masks import find_mask_faults
from scanloom.data.audit.outliers import find_implausible_spacings, find_outliers
from scanloom.data.audit.shortcuts import find_shortcuts
from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.data.loading import leave_out, take_each
from scanloom.data.palettes import settle_cases
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet
from scanloom.errors import Problem


@dataclass(frozen=True)
class Audit:
    cases: list[Case]  # those that can be used
    findings: list[Finding]  # errors first, then warnings, then notes


def audit(data: DataSet, take: Callable[[int], Case], settings: DataSettings) -> Audit:
    """Read and check every case. `take` reads the case at an index."""
    return audit_cases(data, *take_each(data, take, settings), settings)


def audit_cases(
    data: DataSet, cases: list[Case], findings: list[Finding], settings: DataSettings, known: Sequence[Label] = ()
) -> Audit:
    """Check the cases that could be read. `findings` are those from reading, and `known` the model's labels."""
    findings = list(findings)
    cases = with_usual_spacing(cases)
    labelled = data.labelled()
    is_labelled = any(labelled)
    if is_labelled:
        unlabelled = _unlabelled(data)
        cases = [case for case in cases if labelled[case.index]]
        unusable = _unlike_cases(cases, data) + _masks_among_images(cases, data) + find_implausible_spacings(cases)
        odd = {name for finding in unusable for name in finding.cases}
        cases = [case for case in cases if case.name not in odd]
        findings += leave_out(unlabelled + unusable, settings)
        cases, unclear_palettes = settle_cases(cases, data.label_names, known, settings)
        findings += unclear_palettes
    if is_labelled or any(case.side for case in cases):
        findings += find_leakage(cases, data, settings)
    findings += find_duplicates(cases)
    findings += find_mask_faults(cases, data.label_names, settings)
    findings += find_shortcuts(cases)
    findings += find_outliers(cases)
    findings += reading_notes((case.name, case.notes) for case in cases)
    findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    return Audit([case.model_copy(update={"sketch": ""}) for case in cases], findings)


def _unlabelled(data: DataSet) -> list[Finding]:
    findings = []
    for source, is_labelled in zip(data.sources, data.labelled(), strict=True):
        if not is_labelled and not source.problems:
            problem = Problem(f"{source.first_image}: it has no label.", fix="Add one, or remove the case.")
            findings.append(Finding.error("no label", problem, [source.name]))
    return findings


def _masks_among_images(cases: Sequence[Case], data: DataSet) -> list[Finding]:
    """An error for each image to classify that looks like a mask. If all do, masks are what is being classified."""
    masks = [case for case in cases if FEW_VALUES in case.notes]
    if len(masks) == len(cases):
        return []
    fix = "Name it after its scan, such as SCAN_mask.png, or leave it out with data.exclude."
    cause = "it has only a few values, so it is a mask and not an image to classify."
    return [
        Finding.error(
            "mask without a scan", Problem(f"{data.sources[case.index].first_image}: {cause}", fix=fix), [case.name]
        )
        for case in masks
    ]


def _unlike_cases(cases: Sequence[Case], data: DataSet) -> list[Finding]:
    """An error for each case whose axes or channels differ from those of most cases."""

    def kind(case: Case) -> str:
        if len(case.shape) == 2:  # grey and colour images may be mixed
            return f"a 2D image with the inputs {', '.join(case.inputs)}"
        return "a volume with the channels " + ", ".join(f"{name} ({count})" for name, count in case.inputs.items())

    kinds = Counter(map(kind, cases))
    usual = max(kinds, key=kinds.__getitem__, default="")
    return [
        Finding(
            severity="error",
            kind="unlike the others",
            problem=f"{data.sources[case.index].first_image}: it is {kind(case)}, but the usual case is {usual}.",
            fix="Correct it, or remove it.",
            cases=[case.name],
        )
        for case in cases
        if kind(case) != usual
    ]
