"""Step: score the model on the test patients, each on its scan's own grid."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scanloom.data.labels import as_percent
from scanloom.domains.oct.layer_errors import measure_layers, summarise_layers
from scanloom.evaluation.classes import ClassCase, ClassScores, summarise_classes
from scanloom.evaluation.extra_metrics import score_extra_metrics
from scanloom.evaluation.scores import CaseScore, Scores, score_masks, summarise
from scanloom.evaluation.sites import SiteScores, score_sites
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.layers import axial_micrometres
from scanloom.imaging.segmentation import Segmentation
from scanloom.inference.model import CARD_FILE, Model
from scanloom.metrics.maps import compare_map
from scanloom.pipeline.cohort import Split, SplitCase
from scanloom.pipeline.model_card import write_card
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.progress import track
from scanloom.storage.case_files import CaseFiles
from scanloom.storage.store import Manifest, step_key


@dataclass(frozen=True)
class _Prediction:
    segmentation: Segmentation
    maps: np.ndarray | None  # of probabilities, if a score needs them
    seconds: float


class Evaluated(Manifest):
    scores: Scores | ClassScores  # with real names, in the order of the test cases
    seconds_a_case: float  # to predict
    sites: list[SiteScores]
    card: str

    def shared_scores(self, split: Split) -> Scores | ClassScores:
        if isinstance(self.scores, ClassScores):  # a class is a diagnosis
            return self.scores.model_copy(update={"cases": []})
        cases = [
            score.model_copy(update={"case": case.pseudonym, "patient": case.patient_pseudonym})
            for score, case in zip(self.scores.cases, split.test, strict=True)
        ]
        # In the order of real names, rows could be matched to people.
        return self.scores.model_copy(update={"cases": sorted(cases, key=lambda score: score.case)})

    def read_prediction(self, run: Run, split: Split, case: SplitCase) -> Segmentation:
        return _read_prediction(run, split, self.key, case).segmentation


def evaluate(run: Run, split: Split, assembled: Assembled) -> Evaluated:
    key = step_key("evaluate", split.key, assembled.model_id)

    def make(folder: Path) -> Evaluated:
        model = Model.load(assembled.model_folder(run), device=run.config.scoring_device)
        is_classes = split.task == "classes"
        scores, seconds = _score_classes(run, split, model) if is_classes else _score_masks(run, split, model, key)
        sites = score_sites(scores, [case.site for case in split.test], split.labels)
        card = write_card(run.name, split, model.spec, scores, sites)
        return Evaluated(key=key, scores=scores, seconds_a_case=float(np.median(seconds)), sites=sites, card=card)

    evaluated = run.store.reuse_or_make(Evaluated, key, make)
    run.store.publish(f"model/{CARD_FILE}", evaluated.card)
    run.store.publish("metrics.json", evaluated.scores.model_dump_json(indent=1))
    return evaluated


def _score_classes(run: Run, split: Split, model: Model) -> tuple[ClassScores, list[float]]:
    cases, seconds = [], []
    for case in track(split.test, "Evaluating"):
        scan, started = split.read_scan(run, case), time.perf_counter()
        shares = model.classify_scan(scan).probabilities.tolist()
        seconds.append(time.perf_counter() - started)
        cases.append(ClassCase(case=case.name, patient=case.patient, truth=split.class_of(case), probabilities=shares))
    return summarise_classes(cases, split.labels), seconds


def _file(case: SplitCase) -> str:
    return f"{case.index}.npz"


def _read_prediction(run: Run, split: Split, key: str, case: SplitCase) -> _Prediction:
    with np.load(run.store.borrow(key, _file(case))) as stored:
        return _Prediction(
            Segmentation(stored["values"], split.as_regions), stored.get("maps"), float(stored["seconds"])
        )


def _predict(run: Run, split: Split, model: Model, case: SplitCase, *, with_maps: bool) -> _Prediction:
    scan, started = split.read_scan(run, case), time.perf_counter()
    segmentation, maps = model.segment_and_map(scan) if with_maps else (model.segment(scan), None)
    return _Prediction(segmentation, maps, time.perf_counter() - started)


def _save_prediction(prediction: _Prediction, path: Path) -> None:
    arrays: dict = {"values": prediction.segmentation.values, "seconds": prediction.seconds}
    if prediction.maps is not None:
        arrays["maps"] = prediction.maps
    np.savez_compressed(path, **arrays)


def _score_masks(run: Run, split: Split, model: Model, key: str) -> tuple[Scores, list[float]]:
    in_millimetres, layers = all(case.spacing for case in split.test), model.spec.plan.layers
    depths = {case.index: layers and axial_micrometres(case.spacing, layers.axis) for case in split.test}
    in_micrometres = all(depths.values())
    scores, seconds, layer_figures, in_order = [], [], [], []
    files = CaseFiles(run.store, key)
    for case in track(split.test, "Evaluating"):
        truth = split.read_truth(run, case)
        suits_inf_net, is_soft = _suits_inf_net(truth, split), any(map(truth.is_soft, range(1, len(split.labels) + 1)))
        if files.are_uploaded(_file(case)):
            prediction = _read_prediction(run, split, key, case)
        else:
            prediction = _predict(run, split, model, case, with_maps=suits_inf_net or is_soft)
            _save_prediction(prediction, run.store.folder(key) / _file(case))
            files.upload(_file(case))
        predicted, maps = prediction.segmentation, prediction.maps
        seconds.append(prediction.seconds)
        figures = score_masks(truth, predicted, split.labels, case.spacing if in_millimetres else None)
        inf_net = compare_map(truth.mask(1), maps[0] / WHITE) if suits_inf_net and maps is not None else None
        soft_prediction = predicted if maps is None else Segmentation(as_percent(maps), are_regions=True)
        extra_metrics = score_extra_metrics(truth, predicted, soft_prediction, split.labels)
        scores.append(
            CaseScore(case=case.name, patient=case.patient, labels=figures, further=extra_metrics, inf_net=inf_net)
        )
        if layers:
            layer_figures.append(measure_layers(truth, predicted, layers, (in_micrometres and depths[case.index]) or 1))
            in_order.append(layers.share_in_order(predicted.values[0]))
    summary = summarise(scores, split.labels, in_millimetres=in_millimetres)
    if layers:
        unit = "micrometres" if in_micrometres else "pixels"
        summary.layers = summarise_layers(layer_figures, in_order, layers, split.labels, unit)
    return summary, seconds


def _suits_inf_net(truth: Segmentation, split: Split) -> bool:
    return len(split.labels) == 1 and len(truth.shape) == 2 and not truth.unknown and bool(truth.counted.all())
