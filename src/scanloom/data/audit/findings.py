"""What the audit finds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from pydantic import BaseModel

from scanloom.errors import raise_problems

Severity = Literal["error", "warning", "note"]

LEFT_OUT = "left out"
UNREFERRED = "its SEG or RTSTRUCT does not refer to this scan, and was placed by their common frame of reference"
WHERE_LABELS_GO = (
    "Give a case sheet with a label column, images/ and labels/ with matching names, "
    "a Decathlon or nnU-Net data set, DICOM with SEG or RTSTRUCT, or a folder a class."
)
STRAY_LABEL_FIX = "Give it its scan's name, add the scan, or remove it."
NAMES_IN_A_LINE = 8


class _Named(Protocol):
    name: str


class Finding(BaseModel):
    """An error would make the result wrong. Only `kind` is free of names and paths, and may leave the owner."""

    severity: Severity
    kind: str
    problem: str
    fix: str = ""
    cases: list[str] = []

    @classmethod
    def of_message(cls, kind: str, message: str, cases: Sequence[str] = ()) -> "Finding":
        problem, stop, fix = message.partition("\n") if "\n" in message else message.rpartition(". ")
        if stop == ". ":
            problem += "."
        return cls(severity="error", kind=kind, problem=problem or fix, fix=fix if problem else "", cases=list(cases))

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}".strip()


def finding_about(
    kind: str, problem: str, fix: str, cases: Iterable[_Named], severity: Severity = "warning"
) -> Finding:
    return Finding(severity=severity, kind=kind, problem=problem, fix=fix, cases=[case.name for case in cases])


def raise_errors(findings: Iterable[Finding]) -> None:
    raise_problems([str(finding) for finding in findings if finding.severity == "error"])


def cases_left_out(findings: Iterable[Finding]) -> list[str]:
    return sorted({name for finding in findings if finding.kind == LEFT_OUT for name in finding.cases})


def count_kinds(findings: Iterable[Finding]) -> list[str]:
    """The findings with no name in them."""
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.kind] += len(finding.cases)
    return [f"{kind}: {count} case(s)" if count else kind for kind, count in counts.items()]


def some(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - NAMES_IN_A_LINE
    return ", ".join(names[:NAMES_IN_A_LINE]) + (f" and {more} more" if more > 0 else "")


def reading_notes(notes: Iterable[tuple[str, Sequence[str]]]) -> list[Finding]:
    """From each case's name and notes, a finding for each note."""
    names = defaultdict(list)
    for name, own in notes:
        for note in own:
            names[note].append(name)
    findings = []
    for note, cases in names.items():
        finding = Finding(severity="note", kind="decided on reading", problem=f"{some(cases)}: {note}.", cases=cases)
        if note == UNREFERRED:
            finding.severity, finding.kind = "warning", "broken reference"
            finding.fix = "Make sure that the series it was drawn on is not missing, and look at the thumbnails."
        findings.append(finding)
    return findings
