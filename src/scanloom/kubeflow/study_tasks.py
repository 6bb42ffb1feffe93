"""What the compare pipeline's tasks do, between the first and the last."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from scanloom.errors import InputError
from scanloom.kubeflow.notes import OUTCOME
from scanloom.kubeflow.outputs import Outputs
from scanloom.kubeflow.pages import Outcome
from scanloom.kubeflow.sizes import Size, size_of_scans, size_of_training
from scanloom.kubeflow.task import Task, opened, take_gpus
from scanloom.kubeflow.tasks import audit_and_split
from scanloom.pipeline.cohort import Split
from scanloom.studies import training_runs
from scanloom.studies.conclude import REPORT_FILE, conclude
from scanloom.studies.design import Study


@dataclass(frozen=True)
class PreparedFold:
    groups: list[list[training_runs.TrainingRun]]  # no two of them make the same step, so their pods cannot collide
    size: Size


def audit(run_folder: str, page: str) -> Outputs:
    with opened("audit", run_folder) as task:
        study, split = Study.of(task.run), audit_and_split(task, page)
        training_runs.check_study(study, split)
        return size_of_scans(split, study.configs).outputs(task.pool)


def prepare_fold(run_folder: str, fold: int) -> None:
    with opened(f"prepare_fold-{fold}", run_folder) as task:
        take_gpus(task.pool)
        study, split = Study.of(task.run), task.get(Split)
        sizes = [size_of_scans(split, study.configs)]
        groups = training_runs.prepare_fold(
            task.run,
            study,
            split,
            fold,
            lambda config, prepared: sizes.append(size_of_training(split, config, prepared)),
        )
        task.notes.write(f"fold-{fold}", PreparedFold(groups, reduce(or_, sizes)))


def list_fits(run_folder: str) -> Outputs:
    """Each item is a fold and the number of one of its groups."""
    with opened("list_fits", run_folder) as task:
        folds = [_prepared_fold(task, fold) for fold in range(task.run.config.folds)]
        items = [f"{number}-{group}" for number, fold in enumerate(folds) for group in range(len(fold.groups))]
        return reduce(or_, (fold.size for fold in folds)).outputs(task.pool) | {"Output": items}


def run_fits(run_folder: str, item: str) -> None:
    fold, group = map(int, item.split("-"))
    with opened(f"fit-{item}", run_folder) as task:
        take_gpus(task.pool)
        study, split = Study.of(task.run), task.get(Split)
        for fit in _prepared_fold(task, fold).groups[group]:
            training_runs.train_and_score(task.run, study, split, fit)


def compare(run_folder: str) -> None:
    with opened("compare", run_folder) as task:
        study = Study.of(task.run)
        conclude(task.run, study, task.get(Split))
        total = len(training_runs.list_training_runs(study))
        summary = f"# The study has ended\n\n{total} trainings are compared in the report."
        task.notes.write(OUTCOME, Outcome(summary=summary, report_file=REPORT_FILE))


def _prepared_fold(task: Task, fold: int) -> PreparedFold:
    if (prepared := task.notes.read(f"fold-{fold}", PreparedFold)) is None:
        raise InputError(f"{task.run.folder} has lost the list of a fold's trainings. Start the study again.")
    return prepared
