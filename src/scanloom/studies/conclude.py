"""The last step of a study: its results, its report and its record in MLflow."""

from pathlib import Path
from tempfile import TemporaryDirectory

from scanloom.config.declared import public_settings
from scanloom.config.schema import Config
from scanloom.data.splitting.ledger import update_ledger
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.origin import Origin, finish
from scanloom.pipeline.records import score_points
from scanloom.pipeline.replacement import STUDY_RESULTS_FILE
from scanloom.pipeline.run_folder import Run
from scanloom.registry.tracking import STUDY_TAG, record_run
from scanloom.rendering.pages import render_page
from scanloom.reporting.figures import render
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import digest
from scanloom.studies.design import Study
from scanloom.studies.figures import draw_mean_curves, draw_violins
from scanloom.studies.results import Outcomes, Results, gather
from scanloom.studies.tables import all_tables, csv_files, latex_tables
from scanloom.studies.training_runs import (
    Outcome,
    TrainingRun,
    budget_per_run,
    list_training_runs,
    open_training_run,
    outcome_key,
)

REPORT_FILE = "report.html"
PRIVATE_FILES = (STUDY_RESULTS_FILE, "patients.csv")  # these name patients, so MLflow does not get them


def conclude(run: Run, study: Study, split: Split) -> Results:
    """Gather the outcomes of all training runs, write the study's files, and record it in MLflow."""
    outcomes = {}
    configs = {}
    for training_run in list_training_runs(study):
        own_run, own_split = open_training_run(run, study, split, training_run)
        outcomes[training_run] = run.store.load(Outcome, outcome_key(own_run, own_split)).finished
        configs[training_run] = own_run.config
    results = gather(study, split, outcomes, str(budget_per_run(study, split)))
    files = {STUDY_RESULTS_FILE: results.model_dump_json(indent=1), "tables.tex": latex_tables(results)}
    files |= csv_files(results) | {"violins.svg": render(draw_violins(results), "svg").decode()}
    files[REPORT_FILE] = render_page(
        "study.html",
        name=run.name,
        results=results,
        tables=all_tables(results),
        violins=files["violins.svg"],
        curves=render(draw_mean_curves(results), "svg").decode(),
    )
    keys = [outcome_key(*open_training_run(run, study, split, training_run)) for training_run in outcomes]
    origin = Origin(
        fingerprint=split.fingerprint, signature=split.signature, identities=study.identities, trainings=keys
    )
    origin.save(run)
    for name, text in files.items():
        run.store.publish(name, text)
    public_files = {name: text for name, text in files.items() if name not in PRIVATE_FILES}
    _record(run, study, split, outcomes=outcomes, configs=configs, files=public_files)
    finish(run)
    update_ledger(run.name, lambda ledger: ledger.is_finished.update({run.folder: True}))
    return results


@retry_on_outage
def _record(
    run: Run,
    study: Study,
    split: Split,
    *,
    outcomes: Outcomes,
    configs: dict[TrainingRun, Config],
    files: dict[str, str],
) -> None:
    """Create an MLflow run for the study, and a nested one for each training run."""
    with TemporaryDirectory() as scratch:
        for name, text in files.items():
            Path(scratch, name).write_bytes(text.encode())
        settings = public_settings(run.config) | {"data_fingerprint": split.fingerprint, "kfp_run": run.kfp_run}
        identity = STUDY_TAG, digest(split.ledger_id, study, list(outcomes.values()))
        title = f"Study of {', '.join(study.arms[0].levels)}"
        parent = record_run(run.name, identity, settings=settings, curves={}, files=Path(scratch), title=title)
    for training_run, finished in outcomes.items():
        curves = {}
        if finished:
            curves = {f"training/{name}": curve for name, curve in finished.training.curves.items()}
            curves |= {name: list(points) for name, points in score_points(finished.scores, "out_of_fold").items()}
        settings = public_settings(configs[training_run]) | {"fold": str(training_run.fold)}
        identity = STUDY_TAG, digest(parent, training_run)
        record_run(run.name, identity, settings=settings, curves=curves, title=training_run.title(study), parent=parent)
