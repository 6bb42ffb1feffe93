"""From a study's file and the command line to a validated study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from scanloom.config.declared import declared_settings
from scanloom.config.loading import format_value, load_config, parse_assignments, parse_yaml, tidy_key, tidy_settings
from scanloom.config.schema import Config, flatten
from scanloom.errors import InputError, about
from scanloom.storage.root import fetch_file
from scanloom.studies.design import Arm, Study

READY = {file.name.removesuffix(".yaml"): file for file in (files("scanloom.studies") / "ready").iterdir()}
DEFAULT_FOLDS = 5
MAX_TRAINING_RUNS = 10_000
# These settings and sections cannot be varied, or the comparison would be unfair.
SAME_FOR_ALL = ("name", "minutes", "steps", "epochs", "seed", "folds", "device", "warm_start", "data")

Values = Annotated[list[Any], Field(min_length=1)]
Numbers = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]],
    BeforeValidator(lambda given: given.strip("[]").replace(",", " ").split() if isinstance(given, str) else given),
]


class _Level(BaseModel):
    """One level of a factor. Its keys other than `tune` are settings."""

    model_config = ConfigDict(extra="allow")

    tune: dict[str, Values] = {}


Levels = Annotated[dict[str, Annotated[_Level, BeforeValidator(lambda given: given or {})]], Field(min_length=1)]


class _ArmSettings(NamedTuple):
    changes: dict[str, object]  # the settings that the arm's levels change
    tuned: dict[str, Any]  # the values to try, by setting


class _Design(BaseModel):
    """A study as its YAML file gives it."""

    model_config = ConfigDict(extra="forbid")

    settings: dict[str, Any] = {}
    vary: dict[str, Values | Levels] = {}
    tune: dict[str, Values] = {}
    seeds: Numbers = []
    labels: Numbers = []


@dataclass(frozen=True)
class Request:
    """A study as the command line gives it. The other fields outrank what `source` says."""

    source: str = ""  # a built-in study's name, or a YAML file
    vary: Sequence[str] = ()  # KEY=A,B
    tune: Sequence[str] = ()
    seeds: str = ""
    labels: str = ""
    config_file: Path | None = None
    settings: Mapping[str, object] = field(default_factory=dict)


def load_study(request: Request) -> Study:
    design = _read(request)
    factors = {name: _levels(name, levels) for name, levels in design.vary.items()}
    overrides = tidy_settings(flatten(dict(request.settings)))
    study_settings = tidy_settings(flatten(design.settings))
    if design.tune or any(level.tune for levels in factors.values() for level in levels.values()):
        # Otherwise validation would end half-way through training, and tuning would compare half-trained networks.
        study_settings.setdefault("training.last_fit", 0)

    def config_with(changes: Mapping[str, object]) -> Config:
        return load_config(request.config_file, {**overrides, **changes}, beneath=study_settings)

    if "folds" not in overrides and config_with({}).folds == 1:
        overrides["folds"] = DEFAULT_FOLDS
    shared = config_with({})
    if shared.folds < 2 or shared.warm_start:
        raise InputError(
            "A study scores each patient with a model that never saw them. Use 2 or more folds, and no warm start."
        )
    if _combinations(factors) < 2:
        raise InputError(
            f"There is nothing to compare. Give --vary KEY=A,B or a --study: a file, or {', '.join(READY)}."
        )

    seeds = list(dict.fromkeys(design.seeds))
    if not seeds or ("seed" in overrides and not request.seeds):
        seeds = [shared.seed]
    all_arms = _all_arm_settings(factors, design.tune, _lists(request.tune), repeats=len(seeds) * shared.folds)
    fixed_keys = {*overrides, *(key for key in shared.flat() if key.partition(".")[0] in SAME_FOR_ALL)}
    arms = []
    for titles, (changes, tuned) in all_arms.items():
        with about(", ".join(titles)):
            fixed = (changes.keys() | tuned.keys()) & fixed_keys
            if fixed:
                raise InputError(f"{', '.join(sorted(fixed))} is set for the whole study, and cannot be varied too.")
            candidates = {title: config_with(changes | values) for title, values in _candidates(tuned).items()}
        arms.append(Arm(levels=dict(zip(factors, titles, strict=True)), candidates=candidates))
    return Study(shared=shared, arms=arms, seeds=seeds, labels=design.labels)


def _all_arm_settings(
    factors: dict[str, dict[str, _Level]], file_tune: Mapping, given_tune: Mapping, *, repeats: int
) -> dict[tuple[str, ...], _ArmSettings]:
    """The settings of each arm, keyed by its levels' titles. `repeats` is the training runs per candidate."""
    arms = {}
    training_runs = 0
    for titles in product(*factors.values()):
        with about(", ".join(titles)):
            chosen = [levels[title] for levels, title in zip(factors.values(), titles, strict=True)]
            arms[titles] = _arm_settings(chosen, file_tune, given_tune)
        training_runs += _combinations(arms[titles].tuned) * repeats
        if max(training_runs, _combinations(factors)) > MAX_TRAINING_RUNS:
            raise InputError(
                f"The study has over {MAX_TRAINING_RUNS:,} training runs, which is the limit. "
                "Vary or tune fewer settings."
            )
    return arms


def _read(request: Request) -> _Design:
    """Read the study's file, and apply the command line's options to it."""
    source = request.source
    tree = {}
    if source:
        file = READY[source] if source in READY else fetch_file(source)
        tree = parse_yaml(file.read_bytes(), source)
    try:
        design = _Design.model_validate({key.strip().lower(): value for key, value in tree.items() if value})
        numbers = {name: getattr(request, name) for name in ("seeds", "labels") if getattr(request, name)}
        given = _Design.model_validate({"vary": _lists(request.vary), "tune": _lists(request.tune), **numbers})
    except ValidationError as error:
        problem = error.errors()[-1]
        location = " ".join(str(part) for part in problem["loc"] if "[" not in str(part))
        raise InputError(
            f"{source or 'The study'}: {location} cannot be {problem['input']!r} ({problem['msg']}). "
            "A study has settings, vary, tune, seeds and labels; see docs/studies.md."
        ) from error
    changes = {"vary": design.vary | given.vary, "tune": design.tune | given.tune}
    return design.model_copy(update=changes | {name: getattr(given, name) for name in numbers})


def _lists(assignments: Sequence[str]) -> dict[str, object]:
    """Parse `KEY=A,B` assignments into lists of values."""
    parsed = parse_assignments(assignments)
    if len(parsed) < len(assignments):
        raise InputError(f"A setting comes twice in {' '.join(assignments)}. Give its values together, as KEY=A,B.")
    return {key: parse_yaml(f"values: [{values}]".encode(), key)["values"] for key, values in parsed.items()}


def _levels(factor: str, levels: list[Any] | dict[str, _Level]) -> dict[str, _Level]:
    """A factor's levels by title. If `levels` is a list, `factor` names a setting, and each value is one level."""
    if isinstance(levels, dict):
        return levels
    if factor == "tune":
        raise InputError("tune is not a setting, and cannot be varied. Give a setting's name.")
    return {title: _Level.model_validate({factor: value}) for title, value in _titled(factor, levels).items()}


def _titled(key: str, values: list[Any]) -> dict[str, object]:
    """Each value by its title. Titles go to MLflow, so the values of a private setting are numbered instead."""
    declared = declared_settings().get(tidy_key(key))
    if declared and not declared.public:
        noun = "file" if declared.is_file else "value"
        return {f"{key}={noun} {number}": value for number, value in enumerate(values, 1)}
    return {f"{key}={format_value(value)}": value for value in values}


def _combinations(choices: Mapping[str, Any]) -> int:
    return math.prod(map(len, choices.values()))


def _arm_settings(levels: Sequence[_Level], file_tune: Mapping, given_tune: Mapping) -> _ArmSettings:
    """Combine one level of each factor into an arm's settings.

    For `tune`, the command line overrides a level, and a level overrides the study's file.
    """
    changes: dict[str, object] = {}
    tuned = tidy_settings(file_tune)
    for level in levels:
        level_settings = tidy_settings(flatten(level.model_extra or {}))
        twice = level_settings.keys() & changes.keys()
        if twice:
            raise InputError(f"two factors set {', '.join(sorted(twice))}. Set it in one factor only.")
        changes |= level_settings
        tuned |= tidy_settings(level.tune)
    tuned |= tidy_settings(given_tune)
    twice = changes.keys() & tuned.keys()
    if twice:
        raise InputError(f"{', '.join(sorted(twice))} is both varied and tuned. Choose one.")
    return _ArmSettings(changes, tuned)


def _candidates(tuned: dict[str, list[Any]]) -> dict[str, dict[str, object]]:
    """Each combination of the tuned values, by its title."""
    choices = product(*(_titled(key, values).items() for key, values in tuned.items()))
    return {
        ", ".join(title for title, _ in choice): {key: value for key, (_, value) in zip(tuned, choice, strict=True)}
        for choice in choices
    }
