"""The model card. It is shared with the model, so it names no patient."""

from collections.abc import Iterator

from scanloom import __version__
from scanloom.data.audit.findings import count_kinds
from scanloom.data.audit.shortcuts import SHORTCUT
from scanloom.evaluation.scores import FEW_PATIENTS, Scores
from scanloom.evaluation.sites import SiteScores
from scanloom.inference.spec import ModelSpec
from scanloom.pipeline.cohort import Split
from scanloom.rendering.pages import render_text
from scanloom.wording import count

CLEARLY_WORSE = 0.05


def write_card(name: str, split: Split, spec: ModelSpec, scores: Scores, sites: list[SiteScores]) -> str:
    sites = [sites[0], *(site.shared() for site in sites[1:])]
    return render_text(
        "card.md",
        name=name,
        version=__version__,
        spec=spec,
        task=split.describe_task(),
        training_patients=len({case.patient for case in split.fitting}),
        training_cases=len(split.fitting),
        fingerprint=split.fingerprint,
        training_sites=sorted({case.site for case in split.fitting} - {""}),
        parent=split.parent.version if split.parent else None,
        measures=scores.caption,
        rows=sites,
        failures=[*scores.known_failures(), *_warnings(split, sites)],
    )


def _warnings(split: Split, sites: list[SiteScores]) -> Iterator[str]:
    everyone, *others = sites
    for site in others:
        own = site.scores[0].value
        if own is not None and own < (everyone.scores[0].value or 0) - CLEARLY_WORSE:
            yield f"It does worse at {site.site}: {own:.3f}, on {count(site.patients, 'patient')}."
    if everyone.patients < FEW_PATIENTS:
        yield f"It was tested on only {count(everyone.patients, 'patient')}, so the intervals are too narrow."
    warnings = [finding for finding in split.findings if finding.severity == "warning"]
    if any(finding.kind.startswith(SHORTCUT) for finding in warnings):
        yield "Size, colour or site tells the classes apart, so the scores may prove little."
    if warnings:
        yield f"The audit of the data warned of {'; '.join(count_kinds(warnings))}."
