"""Training curves and scores, in the forms that MLflow and the reports take."""

from scanloom.evaluation.scores import Scores
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import SuperResolved
from scanloom.registry.tracking import Curve
from scanloom.training.loop import History


def training_histories(
    resolved: SuperResolved, searched: Searched, assembled: Assembled
) -> dict[str, dict[str, History]]:
    """The histories by stage, and within a stage by network or fold."""
    stages = {
        "Training": {f"fold {trained.fold}": trained.history for trained in assembled.folds},
        "Trial": searched.trials,
        "Search": {"": searched.history} if searched.history else {},
        "Super-resolution": {"": resolved.history} if resolved.history else {},
    }
    return {stage: histories for stage, histories in stages.items() if histories}


def score_points(scores: Scores, group: str) -> dict[str, Curve]:
    """Scores as MLflow metrics."""
    summary = scores.summary.model_dump(include=set(scores.summary.intervals))
    figures = {f"{group}/{metric}": value for metric, value in summary.items()}
    for number, by_metric in scores.by_label().items():
        figures |= {label_score_key(group, number, metric): value for metric, value in by_metric.items()}
    return {key: [(0, value)] for key, value in figures.items() if value is not None}


def label_score_key(group: str, number: int, metric: str) -> str:
    """Labels are named by number, because MLflow restricts the characters in a key."""
    return f"{group}/label_{number}/{metric}"
