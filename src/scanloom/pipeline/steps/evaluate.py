"""Step: score the model on the test patients, each on its scan's own grid."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scanloom.evaluation.scores import Scores
from scanloom.evaluation.sites import SiteScores, score_sites
from scanloom.inference.model import CARD_FILE, Model
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.model_card import write_card
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.progress import track
from scanloom.storage.case_files import CaseFiles
from scanloom.storage.store import Manifest
from scanloom.tasks.cases import SplitCase
from scanloom.tasks.task import AnyScores, Arrays


class Evaluated(Manifest):
    scores: AnyScores  # with real names, in the order of the test cases
    seconds_a_case: float  # the median prediction time
    sites: list[SiteScores]
    card: str

    def shared_scores(self, split: Split) -> Scores:
        return self.scores.shared([(case.pseudonym, case.patient_pseudonym) for case in split.test])

    def read_prediction(self, run: Run, case: SplitCase) -> Arrays:
        return _read_prediction(run, self.key, case)


def evaluate(run: StepRun, split: Split, assembled: Assembled) -> Evaluated:
    key = run.key()

    def make(folder: Path) -> Evaluated:
        model = Model.load(assembled.model_folder(run), device=run.config.scoring_device)
        scores, seconds = _score(run, split, model, key)
        sites = score_sites(scores, [case.site for case in split.test], split.labels)
        card = write_card(run.name, split, model.spec, scores, sites)
        return Evaluated(key=key, scores=scores, seconds_a_case=float(np.median(seconds)), sites=sites, card=card)

    evaluated = run.store.reuse_or_make(Evaluated, key, make)
    run.store.publish(f"model/{CARD_FILE}", evaluated.card)
    run.store.publish("metrics.json", evaluated.scores.model_dump_json(indent=1))
    return evaluated


def _score(run: Run, split: Split, model: Model, key: str) -> tuple[Scores, list[float]]:
    """Return the test scores and each prediction's time in seconds. A resumed step reuses stored predictions."""
    task = split.task
    cases = split.test_cases(run)
    files = CaseFiles(run.store, key)
    seconds = []

    def results() -> Iterator[tuple[SplitCase, object, Arrays]]:
        for case in track(split.test, "Evaluating"):
            truth = task.read_truth(cases, case)
            if files.are_uploaded(_file(case)):
                arrays = _read_prediction(run, key, case)
            else:
                scan = cases.read_scan(case)
                started = time.perf_counter()
                arrays = {**task.predict_arrays(model, scan, truth)}
                arrays["seconds"] = np.array(time.perf_counter() - started)
                np.savez_compressed(run.store.folder(key) / _file(case), **arrays)
                files.upload(_file(case))
            seconds.append(float(arrays["seconds"]))
            yield case, truth, arrays

    return task.score(model.spec, cases, results()), seconds


def _file(case: SplitCase) -> str:
    return f"{case.index}.npz"


def _read_prediction(run: Run, key: str, case: SplitCase) -> dict:
    with np.load(run.store.borrow(key, _file(case))) as stored:
        return dict(stored)
