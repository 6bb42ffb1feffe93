"""Step: record the run in MLflow, and register its model. It runs every time, but registers a model only once."""

from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from scanloom import __version__
from scanloom.config.declared import public_settings
from scanloom.data.splitting.ledger import Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.errors import InputError
from scanloom.inference.model import CARD_FILE, VERSION_FILE
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.records import score_points, training_histories
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.evaluate import Evaluated
from scanloom.pipeline.steps.gate import Gated
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.split import require_own_ledger
from scanloom.pipeline.steps.super_resolve import SuperResolved
from scanloom.pipeline.webhook import notify_decision
from scanloom.registry.packaging import package_model
from scanloom.registry.promotion import apply_decision
from scanloom.registry.tracking import attach_text, record_run
from scanloom.registry.versions import MODEL_FOLDER, MODEL_TAG, Version, list_versions, register_version
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import Manifest, code_version

# A claim on a promotion expires, because the run that made the claim may have been stopped and never resumed.
CLAIM_LASTS = timedelta(hours=12)


class Registered(Manifest):
    version: Version


@retry_on_outage
def register(
    run: StepRun,
    split: Split,
    resolved: SuperResolved,
    searched: Searched,
    assembled: Assembled,
    evaluated: Evaluated,
    gated: Gated,
) -> Registered:
    scores = evaluated.shared_scores(split)
    lineage = {
        "data_fingerprint": split.fingerprint,
        "code_version": f"{__version__}+{code_version()}",
        "network": searched.winner.title,
        "kfp_run": run.kfp_run,
        "started_from": str(split.parent.version) if split.parent else "",
    }
    curves = {
        f"{stage.lower()}/{title}/{name}".replace(" ", "_").replace("//", "/"): curve
        for stage, histories in training_histories(resolved, searched, assembled).items()
        for title, history in histories.items()
        for name, curve in history.curves.items()
    }
    fitted_on = _fitted_on(run, split)
    with TemporaryDirectory() as scratch:
        files = Path(scratch)
        package_model(assembled.model_folder(run), assembled.spec, files / "model")
        # One copy of the card is for MLflow's UI. The other is downloaded with the model.
        for folder in files, files / "model" / MODEL_FOLDER:
            (folder / CARD_FILE).write_text(evaluated.card, encoding="utf-8")
        (files / "metrics.json").write_bytes(to_json(scores, indent=1))
        if searched.genotype:
            (files / "genotype.json").write_bytes(to_json(searched.genotype, indent=1))
        planned = run.config.model_copy(update={"name": run.name, "plan": assembled.spec.plan.as_settings()})
        settings = public_settings(planned) | lineage
        identity = MODEL_TAG, assembled.model_id
        run_id = record_run(
            run.name, identity, settings=settings, curves=curves | score_points(scores, "test"), files=files
        )
    headline = scores.summary.model_dump(include={scores.metric}, exclude_none=True)
    tags = lineage | {metric: str(value) for metric, value in headline.items()}
    version = register_version(run.name, run_id, ledger_id=split.ledger_id, model_id=assembled.model_id, tags=tags)
    if version.gate is None:
        attach_text(run_id, f"model/{MODEL_FOLDER}/{VERSION_FILE}", str(version.version))
        update_ledger(run.name, lambda ledger: ledger.fitted_on.update({str(version.version): fitted_on}))
        version = apply_decision(version, gated.decision, against=gated.champion, claim=partial(_claim_move, version))
        notify_decision(version)
    return run.store.save(Registered(key=run.key(), version=version))


def _claim_move(version: Version, move: int) -> bool:
    """Claim the next change of champion for this version, and return whether the claim succeeded.

    If several runs claim the same change, only one succeeds.
    """
    since = datetime.now(UTC) - CLAIM_LASTS
    lapsed = {each.version for each in list_versions() if each.name == version.name and each.created <= since}

    def claim(ledger: Ledger) -> int:
        if move not in ledger.promotions or ledger.promotions[move] in lapsed:
            ledger.promotions[move] = version.version
        return ledger.promotions[move]

    return update_ledger(version.name, claim) == version.version


def _fitted_on(run: Run, split: Split) -> list[str]:
    """The patients that the model and its warm-start parents were trained or validated on.

    Raises if the ledger has been replaced, or if one of those patients has withdrawn.
    """
    ledger = read_ledger(run.name)
    if ledger.id != split.ledger_id:
        raise InputError(f"{ledger_uri(run.name)} was replaced during the run. Restore it, and run this again.")
    require_own_ledger(run.name)
    seen = {case.patient_pseudonym for case in split.fitting}
    if split.parent:
        seen.update(ledger.fitted_on[str(split.parent.version)])
    if seen & set(ledger.withdrawn):
        raise InputError(
            "A patient that this model was trained on has since withdrawn. Run this again to leave them out."
        )
    return sorted(seen)
