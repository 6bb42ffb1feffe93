"""Runs a whole study in this process."""

from pathlib import Path

from scanloom.pipeline.cohort import Split
from scanloom.pipeline.finished_run import is_finished
from scanloom.pipeline.graph import step_named
from scanloom.pipeline.local import up_to_split
from scanloom.pipeline.origin import Origin, refusal
from scanloom.pipeline.replacement import STUDY_RESULTS_FILE
from scanloom.pipeline.run_folder import claim_folder
from scanloom.progress import say
from scanloom.storage.store import digest
from scanloom.studies.conclude import conclude
from scanloom.studies.design import Study
from scanloom.studies.results import Results
from scanloom.studies.training_runs import budget_per_run, check_study, list_training_runs, train_and_score


def run_study(data: str | Path, out: str | Path, study: Study, *, overwrite: bool = False) -> Results:
    with claim_folder(data, out, study.shared, overwrite=overwrite, study=digest(study)) as run:
        origin = Origin.of(run)
        if run.keeps_results and origin and origin.identities != study.identities:
            raise refusal(run, "a weights file has changed since")
        if is_finished(run):
            return Results.model_validate_json(run.store.root.local(STUDY_RESULTS_FILE).read_bytes())
        runner = up_to_split(run)
        split = runner.result("split", Split)
        training_runs = list_training_runs(study)
        check_study(study, split)
        runner.run_step(step_named("record_split"))
        study.save(run)
        budget = budget_per_run(study, split)
        total = budget.share(len(training_runs))
        say(f"Study: {len(training_runs)} training runs of {budget} each, so at most {total} in all.")
        for number, training_run in enumerate(training_runs, 1):
            say(f"Training run {number} of {len(training_runs)}: {training_run.title(study)}")
            train_and_score(runner, study, training_run)
        return conclude(run, study, split)
