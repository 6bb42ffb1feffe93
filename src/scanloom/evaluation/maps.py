"""`scanloom evaluate --protocol inf-net`: scoring anyone's probability maps."""

from pathlib import Path
from urllib.parse import unquote

import numpy as np
from pydantic import BaseModel

from scanloom.data.annotations.mask import Legend
from scanloom.data.audit.findings import Finding, raise_errors
from scanloom.data.labels import Label, task_for, to_segmentation, unknown_labels
from scanloom.data.loading import LoadedCase, load_case, take_each
from scanloom.data.settings import DataSettings, TaskKind, name_key
from scanloom.data.sources import DataSet
from scanloom.errors import InputError, about, collecting, raise_problems
from scanloom.evaluation.intervals import summarise_table
from scanloom.evaluation.predictions import files_by_case, load_labelled, rows_to_score, true_labels
from scanloom.evaluation.scores import CaseScore, Figures, figure_table
from scanloom.imaging.geometry import place_mask
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import read_image
from scanloom.metrics.maps import MAP_METRICS, compare_map
from scanloom.progress import track


class MapSummary(BaseModel):
    dice: float | None
    iou: float | None
    sensitivity: float | None
    specificity: float | None
    s_measure: float | None
    e_measure: float | None
    mae: float | None
    intervals: dict[str, tuple[float, float] | None]


class MapLabelSummary(MapSummary):
    number: int
    name: str


class MapScores(BaseModel):
    format: int = 1
    protocol: str = "inf-net"
    patients: int
    summary: MapSummary
    labels: list[MapLabelSummary]
    cases: list[CaseScore]


def score_maps(data: DataSet, folder: Path, settings: DataSettings) -> tuple[MapScores, list[Finding]]:
    tested, files = rows_to_score(data), files_by_case(folder)

    def survey(index: int) -> tuple[int, Legend]:
        loaded, mask = load_labelled(data, tested.sources[index], settings)
        if loaded.images[0].affine is not None or mask.ignored is not None:
            raise InputError(
                f"{loaded.source.first_image}: the protocol scores whole pictures, not volumes or ignored pixels. "
                "Leave out --protocol, and give masks."
            )
        return index, mask.legend

    surveyed, findings = take_each(tested, survey, settings)
    raise_errors(findings)
    legends = [legend for _, legend in surveyed]
    if not (labels := true_labels(legends, data, settings, is_by_number=True)):
        raise InputError(*map(str, findings), f"{data.root}: no case has a label to score. Check the labels.")
    cases, problems, task = [], list[str](), task_for(legends, settings)
    for index, _ in track(surveyed, "Scoring"):
        loaded = load_case(data, source := tested.sources[index], settings)
        with collecting(problems), about(source.name):
            figures = _score_case(loaded, _match(files[source.name], folder, labels), labels, task, settings)
            cases.append(CaseScore(case=source.name, patient=loaded.patient or source.name, labels=figures))
    raise_problems(problems)
    patients = [case.patient for case in cases]
    overall, by_label = summarise_table(figure_table(cases, labels, MAP_METRICS), patients, MAP_METRICS)
    summaries = [
        MapLabelSummary(number=label.number, name=label.name, **summary)
        for label, summary in zip(labels, by_label, strict=True)
    ]
    return MapScores(
        patients=len(set(patients)), summary=MapSummary(**overall), labels=summaries, cases=cases
    ), findings


def _match(files: list[Path], folder: Path, labels: list[Label]) -> list[Path]:
    """A map for each label, in a folder of its name. A lone label's needs no folder."""
    matched = []
    for label in labels:
        found = [
            file
            for file in files
            if (
                len(labels) == 1
                if file.parent == folder
                else name_key(unquote(file.parent.name)) == name_key(label.name)
            )
        ]
        if len(found) != 1:
            place = folder if len(labels) == 1 else folder / label.folder
            raise InputError(f"{place} has {len(found)} maps for it. Give one, named after the case.")
        matched += found
    return matched


def _score_case(
    loaded: LoadedCase, maps: list[Path], labels: list[Label], task: TaskKind, settings: DataSettings
) -> dict[int, Figures]:
    assert loaded.mask
    truth = to_segmentation(loaded.mask, labels, task)
    unknown = unknown_labels(loaded.mask.legend, labels, settings)
    return {
        label.number: dict.fromkeys(MAP_METRICS)
        if place in unknown
        else {**compare_map(truth.mask(place), _read_map(path, loaded.images[0]))}
        for place, (label, path) in enumerate(zip(labels, maps, strict=True), 1)
    }


def _read_map(path: Path, scan: Image) -> np.ndarray:
    image = read_image(path)
    with about(path):
        if image.channels > 1:
            raise InputError("a map in colour has no one order of values. Save it as greys.")
        values = place_mask(image, scan)[0]
        probabilities = values / (1 if values.dtype.kind == "f" else np.iinfo(values.dtype).max)
        if not 0 <= probabilities.min() <= probabilities.max() <= 1 + 1e-3:
            raise InputError("its values are no probabilities. Save them from 0 to 1, or as greys.")
    return probabilities
