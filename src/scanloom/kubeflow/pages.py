"""The Markdown pages that the KFP UI shows for a run. They hold pseudonyms, and no scans."""

import re
from typing import TYPE_CHECKING

from pydantic import BaseModel

from scanloom.data.audit.findings import some
from scanloom.wording import count

if TYPE_CHECKING:
    from scanloom.pipeline.cohort import Split
    from scanloom.pipeline.steps.fingerprint import Listed
    from scanloom.pipeline.steps.report import Reported

SCORE_TITLES = {
    "iou": "IoU",
    "auc": "AUC",
    "hausdorff95": "95th-percentile Hausdorff distance",
    "surface_dice": "Surface Dice",
}


class Outcome(BaseModel):
    """What the last task shows of a run that has succeeded."""

    summary: str
    scores: dict[str, float] = {}
    report_file: str = ""  # the shared report, within the run folder


def escape(text: str) -> str:
    """Escape Markdown, so that a label's name is shown as plain text."""
    return re.sub(r"([\\`*_\[\]<>|!#&~:@])", r"\\\1", " ".join(text.split()))


def describe_listing(listed: Listed, *, goes_on: bool) -> str:
    from scanloom.pipeline.steps.fingerprint import WAITING_FILE

    lines = [f"Ready: {count(len(listed.data.sources), 'case')}, with the fingerprint `{listed.fingerprint}`."]
    if listed.waiting:
        lines.append(f"Left for the next run: {count(listed.waiting, 'case')}. See `{WAITING_FILE}` in the run folder.")
    if not goes_on:
        lines.append("The data and the settings are those of the last finished run, so this one ends here.")
    return "\n\n".join(lines)


def describe_audit(split: Split) -> str:
    from scanloom.data.audit.shortcuts import RARE_CLASS

    pseudonyms = {case.name: case.pseudonym for case in (*split.fitting, *split.test)}
    notes = []
    for finding in split.findings:
        names = sorted(pseudonyms[name] for name in finding.cases if name in pseudonyms)
        note = f"- {finding.severity}, {finding.kind}"
        if names and finding.kind != RARE_CLASS:  # naming a class's cases would give away their diagnosis
            note += f": {some(names)}"
        notes.append(note)
    head = [f"The audit found no error. Patients: {split.describe()}. Labels: {len(split.labels)}.", ""]
    return "\n".join(head + sorted(notes))


def describe_model(reported: Reported, split: Split) -> Outcome:
    from scanloom.pipeline.steps.report import describe_registration

    version, summary = reported.version, reported.summary
    scores = summary.model_dump(exclude={"intervals"}, exclude_none=True)
    rows = []
    for name, value in scores.items():
        interval = summary.intervals.get(name)
        title = SCORE_TITLES.get(name, name.replace("_", " ").capitalize())
        unit = f" {reported.scores.unit_of(name)}".rstrip()
        spread = f" ({interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
        rows.append(f"- {title}: **{value:.3f}**{unit}{spread}")
    gate_reasons = version.gate.reasons if version.gate else []
    parts = [
        f"# {escape(version.name)}, version {version.version}",
        escape(describe_registration(version)),
        "## Scores on the test patients",
        "Each score has its 95% interval in brackets.",
        "\n".join(rows),
        *(_titled_list(title, lines) for title, lines in reported.scores.lists(escape).items()),
        "## The gate",
        "\n".join(f"- {escape(reason)}" for reason in gate_reasons),
        "## The audit",
        describe_audit(split),
    ]
    return Outcome(summary="\n\n".join(parts), scores=scores, report_file=reported.shared_report_file)


def _titled_list(title: str, lines: list[str]) -> str:
    """A Markdown list with a heading. A table is not used, because the UI draws no space between table cells."""
    return f"## {title}\n\n" + "\n".join(f"- {line}" for line in lines)
