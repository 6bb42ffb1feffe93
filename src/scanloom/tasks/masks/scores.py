"""Scores of a segmentation: means over cases, with intervals over patients."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field

from scanloom.data.labels import Label, as_percent
from scanloom.domains.domain import Comparison, Domain
from scanloom.domains.oct.layer_errors import LayerErrors
from scanloom.evaluation.case_scores import CaseScore, figure_table, score_case
from scanloom.evaluation.extra_metrics import EXTRA_METRIC_HEADINGS, ExtraMetrics, summarise_extra_metrics
from scanloom.evaluation.first_champion import dice_shortfall
from scanloom.evaluation.intervals import summarise_table
from scanloom.evaluation.scores import POOR_SCORE, Figures, Intervals, Scores, Table, describe_cases, format_interval
from scanloom.imaging.segmentation import Segmentation
from scanloom.metrics.segmentation import HEADINGS, METRICS
from scanloom.rendering.pages import format_figure
from scanloom.wording import count


class Summary(BaseModel):
    dice: float | None
    iou: float | None
    sensitivity: float | None
    specificity: float | None
    hausdorff95: float | None
    surface_dice: float | None
    intervals: Intervals


class LabelSummary(Summary):
    number: int
    name: str
    unmatched: int  # cases with the label in one mask only, which have no Hausdorff distance


class MaskScores(Scores):
    format: int = 1
    distance_unit: str
    patients: int
    summary: Summary
    labels: list[LabelSummary]
    cases: list[CaseScore]
    further: list[ExtraMetrics] = Field(default_factory=list)
    layers: LayerErrors | None = None

    metric: ClassVar[str] = "dice"
    measure: ClassVar[str] = "Dice"
    label_metric: ClassVar[str] = "dice"
    label_measure: ClassVar[str] = "Dice"
    caption: ClassVar[str] = "Mean Dice"

    def shortfall(self) -> str | None:
        return dice_shortfall(self.summary.dice)

    def of_cases(self, indices: Sequence[int], labels: Sequence[Label]) -> MaskScores:
        return summarise([self.cases[index] for index in indices], labels, in_millimetres=self.distance_unit == "mm")

    def shared(self, pseudonyms: Sequence[tuple[str, str]]) -> Self:
        cases = [
            score.model_copy(update={"case": case, "patient": patient})
            for score, (case, patient) in zip(self.cases, pseudonyms, strict=True)
        ]
        # Rows in the order of the real names could be matched to people.
        return self.model_copy(update={"cases": sorted(cases, key=lambda score: score.case)})

    def by_case(self, metric: str) -> dict[str, dict[int, float | None]]:
        return {case.case: {label: each[metric] for label, each in case.labels.items()} for case in self.cases}

    def by_label(self) -> dict[int, Figures]:
        figures = super().by_label()
        for extra_metrics in self.further:
            figures[extra_metrics.number] |= extra_metrics.figures
        return figures

    def unit_of(self, metric: str) -> str:
        return self.distance_unit if metric == "hausdorff95" else ""

    def tables(self) -> list[Table]:
        note = f"{describe_cases(self.cases)}; distances in {self.distance_unit}."
        tables = [label_table(self.labels, self.summary, HEADINGS, note)]
        if self.further:
            headings = [EXTRA_METRIC_HEADINGS[metric] for metric in self.further[0].figures]
            rows = [[label.name, *map(format_figure, label.figures.values())] for label in self.further]
            tables.append(Table(["Label", *headings], rows))
        return tables

    def known_failures(self) -> Iterator[str]:
        for label in self.labels:
            all_dices = (case.labels[label.number]["dice"] for case in self.cases)
            dices = [dice for dice in all_dices if dice is not None]
            poor = sum(dice < POOR_SCORE for dice in dices)
            if not dices:
                yield f"No test case has {label.name}, so it has not been scored."
            elif poor:
                text = f"Dice for {label.name} is under {POOR_SCORE} in {poor} of {count(len(dices), 'test case')}"
                if label.unmatched:
                    text += f"; in {label.unmatched} it was missed or invented outright"
                yield f"{text}."
        scored = [case.dice for case in self.cases if case.dice is not None]
        if scored:
            yield f"The worst test case has a Dice of {min(scored):.3f}."

    def page(self) -> tuple[str, dict[str, object]]:
        return "report.html", {"headings": HEADINGS, "extra_metric_headings": EXTRA_METRIC_HEADINGS}


def score_masks(
    comparisons: Iterable[tuple[str, str, Comparison]],
    labels: Sequence[Label],
    domains: Sequence[Domain],
    *,
    in_millimetres: bool,
) -> MaskScores:
    """Score the predicted masks. Each item of `comparisons` is (case name, patient, comparison)."""
    scores = []
    by_domain: list[list] = [[] for _ in domains]
    for case, patient, comparison in comparisons:
        maps = comparison.maps
        score = score_case(
            comparison.truth,
            comparison.prediction,
            labels,
            case=case,
            patient=patient,
            spacing=comparison.spacing if in_millimetres else None,
            soft_prediction=None if maps is None else Segmentation(as_percent(maps), are_regions=True),
        )
        for domain, kept in zip(domains, by_domain, strict=True):
            kept.append(domain.score(comparison, score))
        scores.append(score)
    summary = summarise(scores, labels, in_millimetres=in_millimetres)
    for domain, kept in zip(domains, by_domain, strict=True):
        summary = summary.model_copy(update=domain.summarise(kept))
    return summary


def summarise(cases: list[CaseScore], labels: Sequence[Label], *, in_millimetres: bool) -> MaskScores:
    table = figure_table(cases, labels, METRICS)
    patients = [case.patient for case in cases]
    overall, by_label = summarise_table(table, patients, METRICS)
    dice, hausdorff = table[..., METRICS.index("dice")], table[..., METRICS.index("hausdorff95")]
    unmatched = (np.isnan(hausdorff) & ~np.isnan(dice)).sum(axis=0)
    return MaskScores(
        distance_unit="mm" if in_millimetres else "pixels",
        patients=len(set(patients)),
        summary=Summary(**overall),
        labels=[
            LabelSummary(number=label.number, name=label.name, unmatched=unmatched_cases, **summary)
            for label, summary, unmatched_cases in zip(labels, by_label, unmatched.tolist(), strict=True)
        ],
        cases=cases,
        further=summarise_extra_metrics([case.further for case in cases], patients, labels),
    )


def label_table(labels: Sequence[Any], mean: BaseModel, headings: Mapping[str, str], note: str) -> Table:
    """A row for each label, and one for the mean over the labels."""
    named = [(label.name, label) for label in labels] + [("mean", mean)]
    rows = []
    for name, summary in named:
        figures = [format_figure(getattr(summary, metric)) for metric in headings]
        rows.append([name, *figures, format_interval(summary.intervals["dice"])])
    return Table(["Label", *headings.values(), f"{headings['dice']}, 95% interval"], rows, note)
