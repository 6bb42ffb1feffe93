"""Moving the champion alias. Every move is recorded on the registered model."""

import getpass
import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from scanloom.errors import InputError
from scanloom.evaluation.gate import Decision
from scanloom.registry.client import connect
from scanloom.registry.versions import CHALLENGER, CHAMPION, GATE_TAG, Version, find_champion, resolve_version

HISTORY_TAG = "scanloom.history."
LONGEST_REASON = 1000
MAX_REASONS = 20  # an MLflow tag's length is limited. Failed checks are listed first, so they are kept


class Move(BaseModel):
    """One change of a model's champion."""

    kind: Literal["promotion", "rollback"]
    version: int
    by: str
    reason: str
    at: datetime


def history(name: str) -> list[Move]:
    """The changes of a model's champion, oldest first."""
    with connect() as client:
        tags = client.get_registered_model(name).tags
    return [Move.model_validate_json(tags[key]) for key in sorted(tags) if key.startswith(HISTORY_TAG)]


def is_rolled_back(name: str) -> bool:
    """Whether the latest change of champion was a rollback."""
    moves = history(name)
    return bool(moves) and moves[-1].kind == "rollback"


def apply_decision(
    version: Version, decision: Decision, *, against: int | None, claim: Callable[[int], bool]
) -> Version:
    """Carry out the gate's decision, and record it on the version.

    `against` is the champion that the gate compared the version with. MLflow has no conditional write, so `claim(n)`
    must grant the model's n-th move to one version only.
    """
    moves = history(version.name)
    champion = find_champion(version.name)
    current = champion.version if champion else None
    if decision.promote and current != version.version:
        may_promote = current == against and not is_rolled_back(version.name) and claim(len(moves))
        if not may_promote:
            reason = "The champion was changed meanwhile, so promotion is left to a person."
            decision = Decision(promote=False, reasons=[reason, *decision.reasons])
    # Check the history, not the alias. An earlier attempt may have set the alias and stopped before the history.
    is_recorded = bool(moves) and moves[-1].version == version.version
    if decision.promote and not is_recorded:
        _move(version, "promotion", by="the gate", reason="")
    with connect() as client:
        if not decision.promote:
            client.set_registered_model_alias(version.name, CHALLENGER, str(version.version))
        record = decision.model_copy(update={"reasons": decision.reasons[:MAX_REASONS]}).model_dump_json()
        client.set_model_version_tag(version.name, str(version.version), GATE_TAG, record)
    return resolve_version(f"{version.name}/{version.version}")


def promote(reference: str, reason: str) -> Version:
    """Make a version the champion. `reference` is `NAME/VERSION`, `NAME@ALIAS`, or `NAME` for the challenger."""
    if "/" not in reference and "@" not in reference:
        reference = f"{reference}@{CHALLENGER}"
    version = resolve_version(reference)
    _move(version, "promotion", by=_user_name(), reason=reason)
    return version


def roll_back(name: str, reason: str) -> Version:
    """Go back to the previous champion. Automatic promotion stays off until a person promotes a version."""
    champion = resolve_version(name)
    succession: list[int] = []  # the champions in order, without those that were rolled back
    for move in history(champion.name):
        if move.kind == "rollback":
            succession = [number for number in succession if number != succession[-1]]
        succession.append(move.version)
    earlier = [number for number in succession if number != champion.version]
    if not earlier:
        raise InputError(
            f"{champion.name} had no champion before version {champion.version}. Promote a version instead."
        )
    version = resolve_version(f"{champion.name}/{earlier[-1]}")
    _move(version, "rollback", by=_user_name(), reason=reason)
    return version


def _move(version: Version, kind: Literal["promotion", "rollback"], *, by: str, reason: str) -> None:
    move = Move(kind=kind, version=version.version, by=by, reason=reason[:LONGEST_REASON], at=datetime.now(UTC))
    with connect() as client:
        # The alias is set first, so that any run that sees this move in the history also sees its champion.
        client.set_registered_model_alias(version.name, CHAMPION, str(version.version))
        client.set_registered_model_tag(version.name, f"{HISTORY_TAG}{time.time_ns()}", move.model_dump_json())
        if CHALLENGER in version.aliases:
            client.delete_registered_model_alias(version.name, CHALLENGER)


def _user_name() -> str:
    return os.environ.get("MLFLOW_TRACKING_USERNAME") or getpass.getuser()
