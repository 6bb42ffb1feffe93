"""`scanloom evaluate --protocol inf-net`: scoring probability maps that any program predicted."""

from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from pydantic import BaseModel

from scanloom.data.annotations.mask import WaitingMask
from scanloom.data.labels import Label, task_for, to_segmentation, unknown_labels
from scanloom.data.palettes import settle_truths
from scanloom.data.settings import name_key
from scanloom.data.sources import Source
from scanloom.errors import InputError, about, collecting, raise_problems
from scanloom.evaluation.case_scores import CaseScore, figure_table
from scanloom.evaluation.intervals import summarise_table
from scanloom.evaluation.predictions import FileScorer
from scanloom.evaluation.scores import Figures, Intervals, PrintableScores, Table, describe_cases
from scanloom.imaging.geometry import place_mask
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import read_image
from scanloom.metrics.maps import MAP_HEADINGS, MAP_METRICS, compare_map
from scanloom.progress import track
from scanloom.tasks.masks.score_masks import load_labelled, true_labels
from scanloom.tasks.masks.scores import label_table


class MapSummary(BaseModel):
    dice: float | None
    iou: float | None
    sensitivity: float | None
    specificity: float | None
    s_measure: float | None
    e_measure: float | None
    mae: float | None
    intervals: Intervals


class MapLabelSummary(MapSummary):
    number: int
    name: str


class MapScores(PrintableScores):
    format: int = 1
    protocol: str = "inf-net"
    patients: int
    summary: MapSummary
    labels: list[MapLabelSummary]
    cases: list[CaseScore]

    def tables(self) -> list[Table]:
        note = f"{describe_cases(self.cases)}; by Inf-Net's protocol, whose means are over 256 thresholds."
        return [label_table(self.labels, self.summary, MAP_HEADINGS, note)]


@dataclass(frozen=True)
class _Case:
    name: str
    patient: str
    grid: Image  # the scan without its pixels
    truth: WaitingMask


class MapScorer(FileScorer[_Case]):
    def read_case(self, source: Source, scratch: Path) -> _Case:
        loaded, mask = load_labelled(self.data, source, self.settings)
        scan = loaded.images[0]
        if scan.affine is not None or mask.ignored is not None:
            raise InputError(
                f"{loaded.source.first_image}: the protocol scores whole 2D images, not volumes or ignored pixels. "
                "Leave out --protocol, and give masks."
            )
        grid = replace(scan, array=np.broadcast_to(np.uint8(0), scan.array.shape))
        return _Case(source.name, loaded.patient or source.name, grid, WaitingMask.of(mask, scratch / "truth.npz"))

    def score(self, cases: list[_Case]) -> MapScores:
        legends = settle_truths({case.name: case.truth.legend for case in cases}, self.data, self.settings)
        cases = [
            replace(case, truth=replace(case.truth, legend=each)) for case, each in zip(cases, legends, strict=True)
        ]
        labels = true_labels(legends, self.data, self.settings, is_by_number=True)
        if not labels:
            raise InputError(f"{self.data.root}: no case has a label to score. Check the labels.")
        task = task_for(legends, self.settings)
        scores = []
        for case in track(cases, "Scoring"):
            with collecting(self.problems), about(case.name):
                scores.append(CaseScore(case=case.name, patient=case.patient, labels=self._figures(case, labels, task)))
        raise_problems(self.problems)
        patients = [score.patient for score in scores]
        overall, by_label = summarise_table(figure_table(scores, labels, MAP_METRICS), patients, MAP_METRICS)
        summaries = [
            MapLabelSummary(number=label.number, name=label.name, **summary)
            for label, summary in zip(labels, by_label, strict=True)
        ]
        return MapScores(patients=len(set(patients)), summary=MapSummary(**overall), labels=summaries, cases=scores)

    def _figures(self, case: _Case, labels: list[Label], task: str) -> dict[int, Figures]:
        truth = to_segmentation(case.truth.read(), labels, task)
        unknown = unknown_labels(case.truth.legend, labels, self.settings)
        figures: dict[int, Figures] = {}
        for index, label in enumerate(labels, 1):
            file = self._find_map(case.name, label, is_only_label=len(labels) == 1)
            figures[label.number] = dict.fromkeys(MAP_METRICS)
            if index not in unknown:
                figures[label.number].update(compare_map(truth.mask(index), _read_map(file, case.grid)))
        return figures

    def _find_map(self, case: str, label: Label, *, is_only_label: bool) -> Path:
        """A label's maps are in a folder named after it. With a single label, that folder is optional."""

        def is_of_label(file: Path) -> bool:
            if file.parent == self.path:
                return is_only_label
            return name_key(unquote(file.parent.name)) == name_key(label.name)

        found = [file for file in self.files[case] if is_of_label(file)]
        if len(found) != 1:
            folder = self.path if is_only_label else self.path / label.folder
            raise InputError(f"{folder} has {len(found)} maps for it. Give one, named after the case.")
        return found[0]


def _read_map(path: Path, scan: Image) -> np.ndarray:
    image = read_image(path)
    with about(path):
        if image.channels > 1:
            raise InputError("a probability map cannot be in colour. Save it as a greyscale image.")
        values = place_mask(image, scan)[0]
        full_scale = 1 if values.dtype.kind == "f" else np.iinfo(values.dtype).max
        probabilities = values / full_scale
        if not 0 <= probabilities.min() <= probabilities.max() <= 1 + 1e-3:
            raise InputError("its values are not probabilities. Save them from 0 to 1, or as a greyscale image.")
    return probabilities
