"""Step: write the owner's report, and a shared report with pseudonyms. This step runs every time.

The shared report shows scans only if `share_pictures` is set.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from pydantic_core import to_json

from scanloom.data.audit.findings import cases_left_out, count_kinds
from scanloom.data.audit.shortcuts import SHORTCUT
from scanloom.data.splitting.ledger import Ledger, update_ledger
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.methods import describe_methods, figures_by_epoch
from scanloom.pipeline.origin import finish
from scanloom.pipeline.records import training_histories
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.evaluate import Evaluated
from scanloom.pipeline.steps.register import Registered
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import CROPS_FILE, SuperResolved
from scanloom.registry.tracking import attach_text
from scanloom.registry.versions import CHAMPION, Version
from scanloom.reporting.figures import draw_cells, draw_curves
from scanloom.reporting.report import Overlay, Report
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import WORK, Manifest
from scanloom.tasks.task import AnyScores


class Reported(Manifest):
    scores: AnyScores  # with pseudonyms
    version: Version

    @property
    def summary(self) -> Any:  # noqa: ANN401
        """The means over all labels, with their intervals."""
        return self.scores.summary

    @property
    def shared_report_file(self) -> str:
        """The shared report's path within the run folder."""
        return f"{WORK}/{self.key}/report.html"


def report(
    run: StepRun,
    split: Split,
    resolved: SuperResolved,
    searched: Searched,
    assembled: Assembled,
    evaluated: Evaluated,
    registered: Registered,
) -> Reported:
    key = run.key()
    examples = split.task.examples(evaluated.scores, split.test_cases(run), partial(evaluated.read_prediction, run))
    curves = {
        stage: draw_curves({title: history.curves for title, history in histories.items()})
        for stage, histories in training_histories(resolved, searched, assembled).items()
    }
    shortcuts = [finding for finding in split.findings if finding.kind.startswith(SHORTCUT)]
    cells = draw_cells(searched.genotype) if searched.genotype else None
    methods = describe_methods(run, split, resolved, searched, assembled)
    own = Report(
        name=run.name,
        version=registered.version.version,
        is_champion=CHAMPION in registered.version.aliases,
        had_champion=not registered.version.gate or registered.version.gate.had_champion,
        task=methods["task"],
        training=f"{methods['training']}. Patients: {methods['patients']}",
        gate=registered.version.gate.reasons if registered.version.gate else [],
        network=f"The {searched.winner.title} was trained, as {searched.reason}.",
        scores=evaluated.scores,
        sites=evaluated.sites[1:],
        methods=methods,
        curves=curves,
        cells=cells,
        overlays=[Overlay(f"{caption} ({case.name})", slides) for caption, case, slides in examples],
        fidelity=resolved.fidelity,
        restored=run.store.fetch(resolved.key, CROPS_FILE).read_bytes() if resolved.fidelity else None,
        epochs=figures_by_epoch(run, split, assembled),
        findings=[f"{finding.kind.capitalize()}: {finding}" for finding in split.findings],
        shortcuts=[f"The score may prove little. {finding}" for finding in shortcuts],
        warnings=sum(finding.severity == "warning" for finding in split.findings),
        left_out=len(cases_left_out(split.findings)),
    )
    shared_overlays = [Overlay(f"{caption} ({case.pseudonym})", slides) for caption, case, slides in examples]
    shared_scores = evaluated.shared_scores(split)
    shared = replace(
        own,
        scores=shared_scores,
        shortcuts=[f"The score may prove little. The audit found a {finding.kind}." for finding in shortcuts],
        overlays=shared_overlays if run.config.share_pictures else [],
        restored=own.restored if run.config.share_pictures else None,
        sites=[site.shared() for site in own.sites],
        findings=count_kinds(split.findings),
    ).html()

    run.store.publish("report.html", own.html())
    run.store.publish("genotype.json", to_json(searched.genotype, indent=1).decode() if searched.genotype else None)
    run.store.publish("cells.svg", cells)
    reported = Reported(key=key, scores=shared_scores, version=registered.version)
    run.store.work.write(reported.shared_report_file, shared.encode())
    retry_on_outage(attach_text)(registered.version.run_id, "report.html", shared)
    run.store.save(reported)
    finish(run, reported.model_dump_json())
    update_ledger(run.name, lambda ledger: _mark_finished(ledger, run, split))
    return reported


def _mark_finished(ledger: Ledger, run: Run, split: Split) -> None:
    ledger.last_finished = split.signature
    ledger.is_finished[run.folder] = True


def describe_registration(version: Version) -> str:
    registered = f"Registered as version {version.version} of {version.name}"
    if CHAMPION in version.aliases:
        return f"{registered}, the champion: models:/{version.name}@{CHAMPION}"
    if version.gate and not version.gate.had_champion:
        return f"{registered}, but not made champion: models:/{version.name}/{version.version}"
    return f"{registered}; the champion is unchanged: models:/{version.name}/{version.version}"
