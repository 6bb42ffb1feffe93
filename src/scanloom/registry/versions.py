"""Registered models and their versions."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException
from pydantic import BaseModel, Field

from scanloom.errors import InputError, nearest
from scanloom.evaluation.gate import Decision
from scanloom.migrations.formats import GENOTYPE_FORMAT
from scanloom.registry.client import connect
from scanloom.task_kinds import TASK_KINDS

if TYPE_CHECKING:
    from scanloom.inference.model import Model

CHAMPION = "champion"
CHALLENGER = "challenger"
LEDGER_TAG = "scanloom.ledger"
MODEL_TAG = "scanloom.model_id"
GATE_TAG = "scanloom.gate"
# Where the model folder lies within an MLflow model.
MODEL_FOLDER = "artifacts/model"
GENOTYPE_FILE = "genotype.json"


class Version(BaseModel):
    """A registered version, with what its tags say."""

    name: str
    version: int
    aliases: list[str]
    created: datetime
    run_id: str
    dice: float | None
    accuracy: float | None = None  # a classifier has this instead of Dice
    # The scores by metric, for a task whose metric is neither Dice nor accuracy.
    other_scores: dict[str, float] = Field(default_factory=dict, exclude_if=lambda scores: not scores)
    data_fingerprint: str
    code_version: str
    network: str
    kfp_run: str
    started_from: str
    gate: Decision | None


class VersionDetails(Version):
    """A version, with what its MLflow run holds."""

    settings: dict[str, str]
    scores: dict[str, float]
    genotype: dict | None


def recorded_ledger(name: str) -> str | None:
    """The id of the ledger that a registered name belongs to; None if the name is free."""
    with connect() as client:
        model = find_model(client, name)
        return None if model is None else model.tags.get(LEDGER_TAG, "none")


def register_version(name: str, run_id: str, *, ledger_id: str, model_id: str, tags: dict[str, str]) -> Version:
    """Register the run's model. If it is registered already, return that version."""
    with connect() as client:
        try:
            client.create_registered_model(name, tags={LEDGER_TAG: ledger_id})
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        version = find_version(name, model_id)
        if version:
            return version
        source = f"{client.get_run(run_id).info.artifact_uri}/model"
        made = client.create_model_version(name, source, run_id, tags={**tags, MODEL_TAG: model_id})
        return _describe(made, client.get_registered_model(name))


def find_version(name: str, model_id: str) -> Version | None:
    with connect() as client:
        model = find_model(client, name)
        found = [version for version in _versions(client, name) if version.tags.get(MODEL_TAG) == model_id]
        return _describe(found[0], model) if model and found else None


def find_champion(name: str) -> Version | None:
    with connect() as client:
        model = find_model(client, name)
        return _describe(*_resolve(client, name)) if model and CHAMPION in model.aliases else None


def resolve_version(reference: str) -> Version:
    with connect() as client:
        return _describe(*_resolve(client, reference))


def list_versions() -> list[Version]:
    with connect() as client:
        models = [model for model in _models(client) if LEDGER_TAG in model.tags]
        return [_describe(version, model) for model in models for version in _versions(client, model.name)]


def show_version(reference: str) -> VersionDetails:
    with connect() as client:
        version, model = _resolve(client, reference)
        run = client.get_run(str(version.run_id)).data
        scores = {key: value for key, value in run.metrics.items() if key.startswith("test/")}
        genotype = _read_genotype(client, version)
        facts = _describe(version, model).model_dump()
        return VersionDetails(**facts, settings=run.params, scores=scores, genotype=genotype)


def _read_genotype(client: MlflowClient, version: ModelVersion) -> dict | None:
    run_id = str(version.run_id)
    if GENOTYPE_FILE not in (file.path for file in client.list_artifacts(run_id)):
        return None
    with TemporaryDirectory() as scratch:
        stored = json.loads(Path(client.download_artifacts(run_id, GENOTYPE_FILE, scratch)).read_bytes())
    return GENOTYPE_FORMAT.upgrade(stored, f"The genotype of {version.name}/{version.version}")


@contextmanager
def downloaded_model(reference: str) -> Iterator[Path]:
    """Download a version's model folder for the length of the block. The version's code is not downloaded."""
    with connect() as client, TemporaryDirectory() as scratch:
        version, _ = _resolve(client, reference)
        yield Path(client.download_artifacts(str(version.run_id), f"model/{MODEL_FOLDER}", scratch))


def load_registered(reference: str, *, device: str) -> Model:
    from scanloom.inference.model import Model  # torch is not needed to list versions

    with downloaded_model(reference) as folder:
        return Model.load(folder, device=device)


def _resolve(client: MlflowClient, reference: str) -> tuple[ModelVersion, RegisteredModel]:
    """Find `NAME`, `NAME@ALIAS` or `NAME/VERSION`, with or without `models:/`. A bare name means the champion."""
    name, *rest = re.split("[@/]", reference.removeprefix("models:/"), maxsplit=1)
    model = find_model(client, name)
    if model is None:
        names = [model.name for model in _models(client)]
        hint = f"Did you mean {nearest(name, names)!r}?" if names else "None is registered; check MLFLOW_TRACKING_URI."
        raise InputError(f"There is no model named {name!r}. {hint}")
    versions = {str(version.version): version for version in _versions(client, name)}
    choices = versions | {alias: versions[str(number)] for alias, number in model.aliases.items()}
    wanted = rest[0] if rest else CHAMPION
    if wanted == CHAMPION and wanted not in choices and versions:
        raise InputError(
            f"Model {name!r} has no champion yet, because no version has passed the gate.",
            fix=f"Train a better one, or run: scanloom models promote {name}/{max(map(int, versions))}",
        )
    if wanted not in choices:
        raise InputError(f"Model {name!r} has no version or alias {wanted!r}. Choose from: {', '.join(choices)}.")
    return choices[wanted], model


def find_model(client: MlflowClient, name: str) -> RegisteredModel | None:
    try:
        return client.get_registered_model(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def _models(client: MlflowClient) -> list[RegisteredModel]:
    page = client.search_registered_models()
    models = list(page)
    while page.token:
        page = client.search_registered_models(page_token=page.token)
        models += page
    return models


def _versions(client: MlflowClient, name: str) -> list[ModelVersion]:
    if "'" in name:
        raise InputError(f"{name!r} is not a scanloom model: its name has a quote.")
    return sorted(client.search_model_versions(f"name = '{name}'"), key=lambda version: int(version.version))


def _describe(version: ModelVersion, model: RegisteredModel) -> Version:
    other_metrics = {kind.metric for kind in TASK_KINDS.values()} - {"dice", "accuracy"}
    return Version(
        name=version.name,
        version=version.version,
        aliases=sorted(alias for alias, number in model.aliases.items() if str(number) == str(version.version)),
        created=datetime.fromtimestamp(version.creation_timestamp // 1000, UTC),
        run_id=version.run_id or "",
        dice=version.tags.get("dice") or None,
        accuracy=version.tags.get("accuracy"),
        other_scores={metric: score for metric, score in version.tags.items() if metric in other_metrics},
        **{
            tag: version.tags.get(tag, "")
            for tag in ("data_fingerprint", "code_version", "network", "kfp_run", "started_from")
        },
        gate=Decision.model_validate_json(version.tags[GATE_TAG]) if GATE_TAG in version.tags else None,
    )
