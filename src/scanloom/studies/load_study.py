"""From a study's file and the command line to a validated study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from scanloom.config.declared import declared_settings
from scanloom.config.loading import format_value, load_config, parse_assignments, parse_yaml, tidy_key, tidy_settings
from scanloom.config.schema import Config, flatten
from scanloom.errors import InputError, about
from scanloom.storage.root import fetch_file
from scanloom.studies.design import Arm, Study

READY = {file.name.removesuffix(".yaml"): file for file in (files("scanloom.studies") / "ready").iterdir()}
DEFAULT_FOLDS, MOST_FITS = 5, 10_000
# What makes a comparison fair.
SAME_FOR_ALL = ("name", "minutes", "steps", "epochs", "seed", "folds", "device", "warm_start", "data")

Values = Annotated[list[Any], Field(min_length=1)]
Numbers = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]],
    BeforeValidator(lambda given: given.strip("[]").replace(",", " ").split() if isinstance(given, str) else given),
]


class _Level(BaseModel):
    """Its other keys are settings."""

    model_config = ConfigDict(extra="allow")

    tune: dict[str, Values] = {}


Levels = Annotated[dict[str, Annotated[_Level, BeforeValidator(lambda given: given or {})]], Field(min_length=1)]


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid")

    settings: dict[str, Any] = {}
    vary: dict[str, Values | Levels] = {}
    tune: dict[str, Values] = {}
    seeds: Numbers = []
    labels: Numbers = []


@dataclass(frozen=True)
class Request:
    """All but `source` outrank what that says."""

    source: str = ""  # a ready study's name, or a YAML file
    vary: Sequence[str] = ()  # KEY=A,B
    tune: Sequence[str] = ()
    seeds: str = ""
    labels: str = ""
    config_file: Path | None = None
    settings: Mapping[str, object] = field(default_factory=dict)


def load_study(request: Request) -> Study:
    written = _read(request)
    settings = tidy_settings(flatten(dict(request.settings)))
    factors = {name: _levels(name, levels) for name, levels in written.vary.items()}
    tunes = written.tune or any(level.tune for levels in factors.values() for level in levels.values())
    # A last fit would leave only half-trained weights for validation to choose by.
    beneath = ({"training.last_fit": 0} if tunes else {}) | tidy_settings(flatten(written.settings))

    def config_with(changes: Mapping[str, object]) -> Config:
        return load_config(request.config_file, {**settings, **changes}, beneath=beneath)

    if "folds" not in settings and config_with({}).folds == 1:
        settings["folds"] = DEFAULT_FOLDS
    shared = config_with({})
    if shared.folds < 2 or shared.warm_start:
        raise InputError(
            "A study scores each patient by a fit that never saw them. Use 2 or more folds, and no warm start."
        )

    seeds = list(dict.fromkeys(written.seeds)) or [shared.seed]
    seeds = [shared.seed] if "seed" in settings and not request.seeds else seeds
    if _count(factors) < 2:
        raise InputError(
            f"There is nothing to compare. Give --vary KEY=A,B or a --study: a file, or {', '.join(READY)}."
        )
    joined, fits, given_tune = {}, 0, _lists(request.tune)
    for titles in product(*factors.values()):
        with about(", ".join(titles)):
            chosen = [levels[title] for levels, title in zip(factors.values(), titles, strict=True)]
            joined[titles] = _join(chosen, written.tune, given_tune)
        fits += _count(joined[titles][1]) * len(seeds) * shared.folds
        if max(fits, _count(factors)) > MOST_FITS:
            raise InputError(f"The study has over {MOST_FITS:,} fits, which is the limit. Vary or tune fewer settings.")
    arms, same_for_all = [], [key for key in shared.flat() if key.partition(".")[0] in SAME_FOR_ALL]
    for titles, (changes, tuned) in joined.items():
        with about(", ".join(titles)):
            if fixed := (changes.keys() | tuned.keys()) & {*settings, *same_for_all}:
                raise InputError(f"{', '.join(sorted(fixed))} is set for the whole study, and cannot be varied too.")
            candidates = {title: config_with(changes | values) for title, values in _candidates(tuned).items()}
        arms.append(Arm(levels=dict(zip(factors, titles, strict=True)), candidates=candidates))
    return Study(shared=shared, arms=arms, seeds=seeds, labels=written.labels)


def _read(request: Request) -> _Written:
    tree, source = {}, request.source
    if source:
        tree = parse_yaml(READY[source].read_bytes() if source in READY else fetch_file(source).read_bytes(), source)
    try:
        written = _Written.model_validate({key.strip().lower(): value for key, value in tree.items() if value})
        numbers = {name: text for name in ("seeds", "labels") if (text := getattr(request, name))}
        given = _Written.model_validate({"vary": _lists(request.vary), "tune": _lists(request.tune), **numbers})
    except ValidationError as error:
        problem = error.errors()[-1]
        place = " ".join(str(part) for part in problem["loc"] if "[" not in str(part))
        raise InputError(
            f"{source or 'The study'}: {place} cannot be {problem['input']!r} ({problem['msg']}). "
            "A study has settings, vary, tune, seeds and labels; see docs/studies.md."
        ) from error
    changes = {"vary": written.vary | given.vary, "tune": written.tune | given.tune}
    return written.model_copy(update=changes | {name: getattr(given, name) for name in numbers})


def _lists(assignments: Sequence[str]) -> dict[str, object]:
    parsed = parse_assignments(assignments)
    if len(parsed) < len(assignments):
        raise InputError(f"A setting comes twice in {' '.join(assignments)}. Give its values together, as KEY=A,B.")
    return {key: parse_yaml(f"values: [{values}]".encode(), key)["values"] for key, values in parsed.items()}


def _levels(factor: str, levels: list[Any] | dict[str, _Level]) -> dict[str, _Level]:
    """A list of values is short for a level each of the setting that the factor is named after."""
    if isinstance(levels, dict):
        return levels
    if factor == "tune":
        raise InputError("tune is no setting, and cannot be varied. Give a setting's name.")
    return {title: _Level.model_validate({factor: value}) for title, value in _titled(factor, levels).items()}


def _titled(key: str, values: list[Any]) -> dict[str, object]:
    """Each value by its title. Titles go to MLflow, so the values of a private setting are numbered instead."""
    declared = declared_settings().get(tidy_key(key))
    if declared and not declared.public:
        noun = "file" if declared.is_file else "value"
        return {f"{key}={noun} {number}": value for number, value in enumerate(values, 1)}
    return {f"{key}={format_value(value)}": value for value in values}


def _count(choices: Mapping[str, Any]) -> int:
    return math.prod(map(len, choices.values()))


def _join(
    levels: Sequence[_Level], file_tune: Mapping, given_tune: Mapping
) -> tuple[dict[str, object], dict[str, Any]]:
    """The settings that an arm's levels change, and the values to tune it over."""
    changes: dict[str, object] = {}
    tuned = tidy_settings(file_tune)
    for level in levels:
        own = tidy_settings(flatten(level.model_extra or {}))
        if twice := own.keys() & changes.keys():
            raise InputError(f"two factors set {', '.join(sorted(twice))}. Leave it to one.")
        changes |= own
        tuned |= tidy_settings(level.tune)
    tuned |= tidy_settings(given_tune)
    if twice := changes.keys() & tuned.keys():
        raise InputError(f"{', '.join(sorted(twice))} is both varied and tuned. Choose one.")
    return changes, tuned


def _candidates(tuned: dict[str, list[Any]]) -> dict[str, dict[str, object]]:
    choices = product(*(_titled(key, values).items() for key, values in tuned.items()))
    return {
        ", ".join(title for title, _ in choice): {key: value for key, (_, value) in zip(tuned, choice, strict=True)}
        for choice in choices
    }
