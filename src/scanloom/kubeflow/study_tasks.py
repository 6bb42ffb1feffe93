"""The compare pipeline's tasks, between the first and the last."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from scanloom.kubeflow.notes import OUTCOME
from scanloom.kubeflow.outputs import Outputs
from scanloom.kubeflow.pages import Outcome
from scanloom.kubeflow.sizes import Size, size_of_scans, size_of_training
from scanloom.kubeflow.task import PodRunner, opened, take_gpus
from scanloom.kubeflow.tasks import audit_and_split
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.graph import step_named
from scanloom.studies import training_runs
from scanloom.studies.conclude import REPORT_FILE, conclude
from scanloom.studies.design import Study


@dataclass(frozen=True)
class PreparedFold:
    groups: list[list[training_runs.TrainingRun]]  # no two groups write the same step, so they can run in parallel
    size: Size


def audit(run_folder: str, page: str) -> Outputs:
    with opened("audit", run_folder) as runner:
        study = Study.of(runner.run)
        split = audit_and_split(runner, page)
        training_runs.check_study(study, split)
        runner.run_step(step_named("record_split"))
        return size_of_scans(split, study.configs).outputs(runner.pool)


def prepare_fold(run_folder: str, fold: int) -> None:
    with opened("prepare_fold", run_folder, part=fold) as runner:
        take_gpus(runner.pool)
        study = Study.of(runner.run)
        split = runner.result("split", Split)
        sizes = [size_of_scans(split, study.configs)]
        groups = training_runs.prepare_fold(
            runner, study, fold, lambda config, prepared: sizes.append(size_of_training(split, config, prepared))
        )
        runner.notes.write(f"fold-{fold}", PreparedFold(groups, reduce(or_, sizes)))


def list_groups(run_folder: str) -> Outputs:
    """List the groups of training runs of all folds. Each item is `FOLD-GROUP`."""
    with opened("list_fits", run_folder) as runner:
        folds = [_prepared_fold(runner, fold) for fold in range(runner.run.config.folds)]
        items = [f"{number}-{group}" for number, fold in enumerate(folds) for group in range(len(fold.groups))]
        largest = reduce(or_, (fold.size for fold in folds))
        return largest.outputs(runner.pool) | {"Output": items}


def train_group(run_folder: str, item: str) -> None:
    fold, group = map(int, item.split("-"))
    with opened("fit", run_folder, part=item) as runner:
        take_gpus(runner.pool)
        study = Study.of(runner.run)
        for training_run in _prepared_fold(runner, fold).groups[group]:
            training_runs.train_and_score(runner, study, training_run)


def compare(run_folder: str) -> None:
    with opened("compare", run_folder) as runner:
        study = Study.of(runner.run)
        conclude(runner.run, study, runner.result("split", Split))
        total = len(training_runs.list_training_runs(study))
        summary = f"# The study has ended\n\n{total} training runs are compared in the report."
        runner.notes.write(OUTCOME, Outcome(summary=summary, report_file=REPORT_FILE))


def _prepared_fold(runner: PodRunner, fold: int) -> PreparedFold:
    return runner.notes.require(f"fold-{fold}", PreparedFold)
