"""Step: score the champion on the challenger's test patients, and decide between them."""

import math
from pathlib import Path

import numpy as np

from scanloom.data.splitting.ledger import read_ledger
from scanloom.errors import InputError
from scanloom.evaluation.classes import ClassScores
from scanloom.evaluation.gate import CaseResult, Decision, Pair, judge
from scanloom.imaging.segmentation import Segmentation
from scanloom.inference.model import Model
from scanloom.metrics.segmentation import dice
from scanloom.pipeline.cohort import Split, SplitCase
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.evaluate import Evaluated
from scanloom.progress import track
from scanloom.registry.promotion import is_rolled_back
from scanloom.registry.versions import Version, downloaded_model, find_champion, find_version
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import Manifest, step_key


class Gated(Manifest):
    champion: int | None  # the version that the decision is against
    decision: Decision


@retry_on_outage
def gate(run: Run, split: Split, assembled: Assembled, evaluated: Evaluated) -> Gated:
    own, champion = find_version(run.name, assembled.model_id), find_champion(run.name)
    key, number = step_key("gate", evaluated.key, champion, run.config.gate), champion.version if champion else None

    def make(folder: Path) -> Gated:
        if own and own.gate:
            decision = own.gate
        elif champion is None:
            decision = Decision(promote=True, reasons=["There was no earlier champion to beat."])
        elif own and own.version == champion.version:
            decision = Decision(promote=True, reasons=["It was already the champion."])
        else:
            decision = _compare(run, split, evaluated, champion)
        return Gated(key=key, champion=number, decision=decision)

    return run.store.reuse_or_make(Gated, key, make)


def _compare(run: Run, split: Split, evaluated: Evaluated, champion: Version) -> Decision:
    def for_a_person(cause: str) -> Decision:
        return Decision(promote=False, reasons=[f"{cause}, so promotion is left to a person."])

    if is_rolled_back(run.name):
        return for_a_person("The champion was chosen by a rollback")
    if (seen := read_ledger(run.name).fitted_on.get(str(champion.version))) is None:
        return for_a_person("The ledger does not say whom the champion was fitted on")
    with downloaded_model(f"{run.name}/{champion.version}") as folder:
        try:
            model = Model.load(folder, device=run.config.scoring_device)
        except InputError:
            return for_a_person("The champion is damaged, or of another format")
    # The ledger's labels only grow, so one that the masks have lost is still listed.
    legends = [case.legend for case in (*split.fitting, *split.test)]
    if not split.suits(model.spec) or not all(any(map(label.voxels, legends)) for label in split.labels):
        return for_a_person("The channels or labels differ from the champion's")
    cases = [case for case in split.test if case.patient_pseudonym not in seen]
    pair = _pair_of_classes if split.task == "classes" else _pair
    pairs = [pair(run, split, evaluated, model, case) for case in track(cases, "Scoring champion")]
    return judge(pairs, [label.name for label in split.labels], run.config.gate, split.measure)


def _pair_of_classes(run: Run, split: Split, evaluated: Evaluated, champion: Model, case: SplitCase) -> Pair:
    assert isinstance(evaluated.scores, ClassScores)
    own = next(score for score in evaluated.scores.cases if score.case == case.name)

    def case_result(prediction: int) -> CaseResult:
        return CaseResult(
            [float(prediction == place) if place == own.truth else None for place in range(len(split.labels))]
        )

    other = champion.classify_scan(split.read_scan(run, case))
    return Pair(case.patient, False, case_result(own.guess), case_result(int(other.probabilities.argmax())))


def _pair(run: Run, split: Split, evaluated: Evaluated, champion: Model, case: SplitCase) -> Pair:
    truth, labels = split.read_truth(run, case), range(1, len(split.labels) + 1)

    def case_result(prediction: Segmentation) -> CaseResult:
        dices, marked = [], 0
        for label in labels:
            real, guessed = truth.against(prediction, label)
            dices.append(dice(real, guessed))
            marked += int(np.count_nonzero(guessed))
        return CaseResult(dices, marked * math.prod(case.spacing or ()))

    predictions = evaluated.read_prediction(run, split, case), champion.segment(split.read_scan(run, case))
    return Pair(case.patient, case.legend.is_empty, *map(case_result, predictions))
