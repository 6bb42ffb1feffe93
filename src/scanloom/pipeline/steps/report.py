"""Step: write the owner's page, and a shared one with pseudonyms and no pixels."""

from dataclasses import replace

from pydantic_core import to_json

from scanloom.data.audit.findings import cases_left_out, count_kinds
from scanloom.data.audit.shortcuts import SHORTCUT
from scanloom.data.splitting.ledger import Ledger, update_ledger
from scanloom.evaluation.classes import ClassScores, ClassSummary
from scanloom.evaluation.scores import Summary
from scanloom.inference.model import Model
from scanloom.pipeline.cohort import Split, SplitCase
from scanloom.pipeline.methods import describe_methods, figures_by_epoch
from scanloom.pipeline.records import training_histories
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.evaluate import Evaluated
from scanloom.pipeline.steps.register import Registered
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import CROPS_FILE, SuperResolved
from scanloom.registry.tracking import attach_text
from scanloom.registry.versions import CHAMPION, Version
from scanloom.reporting.figures import draw_cells, draw_curves
from scanloom.reporting.overlays import Slides, draw_overlay
from scanloom.reporting.report import Overlay, Report
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import WORK, Manifest, step_key

CLASSES_SHOWN = 4

Example = tuple[str, SplitCase, Slides]  # with a caption


class Reported(Manifest):
    summary: Summary | ClassSummary
    classes: ClassScores | None = None  # as they are shared
    version: Version

    @property
    def shared_report_file(self) -> str:
        """Within the run folder."""
        return f"{WORK}/{self.key}/report.html"


def report(
    run: Run,
    split: Split,
    resolved: SuperResolved,
    searched: Searched,
    assembled: Assembled,
    evaluated: Evaluated,
    registered: Registered,
) -> Reported:
    key, examples = step_key("report", registered.key), _examples(run, split, assembled, evaluated)
    shortcuts = [finding for finding in split.findings if finding.kind.startswith(SHORTCUT)]
    cells = draw_cells(searched.genotype) if searched.genotype else None
    methods = describe_methods(run, split, resolved, searched, assembled)
    own = Report(
        name=run.name,
        version=registered.version.version,
        is_champion=CHAMPION in registered.version.aliases,
        task=methods["task"],
        training=f"{methods['training']}. Patients: {methods['patients']}",
        gate=registered.version.gate.reasons if registered.version.gate else [],
        network=f"The {searched.winner.title} was trained, as {searched.reason}.",
        scores=evaluated.scores,
        sites=evaluated.sites[1:],
        methods=methods,
        curves={stage: draw_curves(fits) for stage, fits in training_histories(resolved, searched, assembled).items()},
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
    shared = replace(
        own,
        scores=(shared_scores := evaluated.shared_scores(split)),
        shortcuts=[f"The score may prove little. The audit found a {finding.kind}." for finding in shortcuts],
        overlays=shared_overlays if run.config.share_pictures else [],
        restored=own.restored if run.config.share_pictures else None,
        sites=[site.shared() for site in own.sites],
        findings=count_kinds(split.findings),
    ).html()

    run.store.publish("report.html", own.html())
    run.store.publish("genotype.json", to_json(searched.genotype, indent=1).decode() if searched.genotype else None)
    run.store.publish("cells.svg", cells)
    classes = shared_scores if isinstance(shared_scores, ClassScores) else None
    reported = Reported(key=key, summary=evaluated.scores.summary, classes=classes, version=registered.version)
    run.store.publish(reported.shared_report_file, shared)
    retry_on_outage(attach_text)(registered.version.run_id, "report.html", shared)
    run.store.save(reported)
    update_ledger(run.name, lambda ledger: _mark_finished(ledger, run, split))
    return reported


def _mark_finished(ledger: Ledger, run: Run, split: Split) -> None:
    ledger.last_finished = split.signature
    ledger.is_finished[run.folder] = True


def describe_registration(version: Version) -> str:
    registered = f"Registered as version {version.version} of {version.name}"
    if CHAMPION in version.aliases:
        return f"{registered}, the champion: models:/{version.name}@{CHAMPION}"
    return f"{registered}; the champion is unchanged: models:/{version.name}/{version.version}"


def _saliency(run: Run, split: Split, assembled: Assembled, scores: ClassScores) -> list[Example]:
    """Of the first few classes, the cases with the highest and the lowest probability of their true class."""
    model, examples = Model.load(assembled.model_folder(run), device=run.config.scoring_device), []
    for place, label in enumerate(split.labels[:CLASSES_SHOWN]):
        own = [(score, case) for score, case in zip(scores.cases, split.test, strict=True) if score.truth == place]
        own.sort(key=lambda pair: -pair[0].probabilities[pair[0].truth])
        for score, case in own[:1] + own[1:][-1:]:
            caption = f"{label.name}, called {split.labels[score.guess].name} at {max(score.probabilities):.3f}"
            examples.append((caption, case, Slides([model.classify_scan(split.read_scan(run, case)).saliency()])))
    return examples


def _examples(run: Run, split: Split, assembled: Assembled, evaluated: Evaluated) -> list[Example]:
    if isinstance(evaluated.scores, ClassScores):
        return _saliency(run, split, assembled, evaluated.scores)
    scored = zip(evaluated.scores.cases, split.test, strict=True)
    ranked = sorted(((score.dice, case) for score, case in scored if score.dice is not None), key=lambda pair: -pair[0])
    examples = []
    for title, place in (("Best", 0), ("Median", len(ranked) // 2), ("Worst", -1)) if ranked else ():
        dice, case = ranked[place]
        scan, truth = split.read_scan(run, case), split.read_truth(run, case)
        slides = draw_overlay(scan, truth.flat(), evaluated.read_prediction(run, split, case).flat(), split.slice_axis)
        examples.append((f"{title}: Dice {dice:.3f}", case, slides))
    return examples
