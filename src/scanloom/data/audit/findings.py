"""What the audit finds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from pydantic import BaseModel

from scanloom.errors import Problem, raise_problems
from scanloom.wording import count

Severity = Literal["error", "warning", "note"]

LEFT_OUT = "left out"
UNREFERRED = "its SEG or RTSTRUCT does not refer to this scan, and was placed by their common frame of reference"
FEW_VALUES = "its image has only a few values, as a mask has"
NAMES_IN_A_LINE = 8


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class Finding(BaseModel):
    """One result of the audit. Only `kind` may go to MLflow or a pod's log: other fields may hold names or paths."""

    severity: Severity
    kind: str
    problem: str
    fix: str = ""
    cases: list[str] = []
    alike: list[list[str]] = []  # groups of cases that may be one person's, and so should stay in one split

    @classmethod
    def error(cls, kind: str, problem: Problem, cases: Sequence[str] = ()) -> Finding:
        """An error stops a run, because it would make the result wrong."""
        return cls(severity="error", kind=kind, problem=problem.cause, fix=problem.fix, cases=list(cases))

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}".strip()


def finding_about(
    kind: str, problem: str, fix: str, cases: Iterable[_Named], *, severity: Severity = "warning"
) -> Finding:
    return Finding(severity=severity, kind=kind, problem=problem, fix=fix, cases=[case.name for case in cases])


def raise_errors(findings: Iterable[Finding]) -> None:
    raise_problems([str(finding) for finding in findings if finding.severity == "error"])


def cases_left_out(findings: Iterable[Finding]) -> list[str]:
    return sorted({name for finding in findings if finding.kind == LEFT_OUT for name in finding.cases})


def count_kinds(findings: Iterable[Finding]) -> list[str]:
    """A line for each kind of finding, with its number of cases and with no names."""
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.kind] += len(finding.cases)
    return [f"{kind}: {count(cases, 'case')}" if cases else kind for kind, cases in counts.items()]


def some(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    listed = ", ".join(names[:NAMES_IN_A_LINE])
    if len(names) > NAMES_IN_A_LINE:
        return f"{listed} and {len(names) - NAMES_IN_A_LINE} more"
    return listed


def reading_notes(notes: Iterable[tuple[str, Sequence[str]]]) -> list[Finding]:
    """A finding for each distinct note. `notes` holds each case's name with the notes from reading that case."""
    names = defaultdict(list)
    for name, case_notes in notes:
        for note in case_notes:
            names[note].append(name)
    findings = []
    for note, cases in names.items():
        finding = Finding(severity="note", kind="decided on reading", problem=f"{some(cases)}: {note}.", cases=cases)
        if note == UNREFERRED:
            finding.severity = "warning"
            finding.kind = "broken reference"
            finding.fix = "Make sure that the series it was drawn on is not missing, and look at the thumbnails."
        findings.append(finding)
    return findings
