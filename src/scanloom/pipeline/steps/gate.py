"""Step: score the champion on the challenger's test patients, and decide between them."""

from pathlib import Path

from scanloom.data.splitting.ledger import read_ledger
from scanloom.errors import InputError
from scanloom.evaluation.first_champion import judge_first
from scanloom.evaluation.gate import Decision, Pair, judge
from scanloom.evaluation.label_changes import find_changed_label
from scanloom.inference.model import Model
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.records import label_score_key
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.evaluate import Evaluated
from scanloom.progress import track
from scanloom.registry.promotion import is_rolled_back
from scanloom.registry.versions import Version, downloaded_model, find_champion, find_version, show_version
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import Manifest


class Gated(Manifest):
    champion: int | None  # the champion's version at the time of the decision
    decision: Decision


@retry_on_outage
def gate(run: StepRun, split: Split, assembled: Assembled, evaluated: Evaluated) -> Gated:
    own = find_version(run.name, assembled.model_id)
    champion = find_champion(run.name)
    key = run.key(champion)

    def make(folder: Path) -> Gated:
        if own and own.gate:
            decision = own.gate
        elif champion is None:
            decision = judge_first(evaluated.scores.shortfall())
        elif own and own.version == champion.version:
            decision = Decision(promote=True, reasons=["It was already the champion."])
        else:
            decision = _compare(run, split, evaluated, champion)
        return Gated(key=key, champion=champion.version if champion else None, decision=decision)

    return run.store.reuse_or_make(Gated, key, make)


def _compare(run: Run, split: Split, evaluated: Evaluated, champion: Version) -> Decision:
    def for_a_person(cause: str) -> Decision:
        return Decision(promote=False, reasons=[f"{cause}, so promotion is left to a person."])

    if is_rolled_back(run.name):
        return for_a_person("The champion was chosen by a rollback")
    seen = read_ledger(run.name).fitted_on.get(str(champion.version))
    if seen is None:
        return for_a_person("The ledger does not say which patients the champion was trained on")
    with downloaded_model(f"{run.name}/{champion.version}") as folder:
        try:
            model = Model.load(folder, device=run.config.scoring_device)
        except InputError:
            return for_a_person("The champion is damaged, or of another format")
    # The ledger never drops a label, so `split.labels` may list a label that is no longer in any mask.
    legends = [case.legend for case in (*split.fitting, *split.test)]
    has_all_labels = all(any(label.voxels(legend) for legend in legends) for label in split.labels)
    if not (split.suits(model.spec) and has_all_labels):
        return for_a_person("The channels or labels differ from the champion's")
    if not model.spec.real_units and any(case.traits.is_converted for case in split.test):
        return for_a_person("The champion reads these scans as release 0.1 did, and this version in real units")
    for old, new in zip(model.spec.labels, split.labels, strict=True):
        if old.has_name and old.name != new.name:
            return for_a_person(f"The champion calls label {old.number} {old.name!r}, and this version {new.name!r}")
    task = split.task
    cases = split.test_cases(run)
    pairs = []
    for case in track([case for case in cases if case.patient_pseudonym not in seen], "Scoring champion"):
        truth = task.read_truth(cases, case)
        own = evaluated.read_prediction(run, case)
        champions = task.predict_arrays(model, cases.read_scan(case), None)
        results = [task.gate_result(cases, case, truth, arrays) for arrays in (own, champions)]
        pairs.append(Pair(case.patient, case.legend.is_empty, *results))
    names = [label.name for label in split.labels]
    recorded = show_version(f"{run.name}/{champion.version}").scores
    change = find_changed_label(
        [pair.champion.cross_scores for pair in pairs if pair.champion.cross_scores is not None],
        [recorded.get(label_score_key("test", label.number, evaluated.scores.label_metric)) for label in split.labels],
        names,
    )
    if change:
        return for_a_person(f"{change}. A label's meaning may have changed")
    return judge(pairs, names, run.config.gate, split.measure)
