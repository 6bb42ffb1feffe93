"""Builds a validated configuration from a preset, a file and single settings. Later sources win."""

import json
import zlib
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from pathlib import Path

import yaml
from pydantic import ValidationError

from scanloom.config.declared import declared_settings
from scanloom.config.presets import PRESETS
from scanloom.config.schema import Config, flatten
from scanloom.data.layouts.patterns import Patterns
from scanloom.errors import InputError, raise_problems

UNSET = ("", "null", "~", "auto")
BUDGET_KEYS = ("minutes", "steps")
PATTERN_KEYS = ("data.images", "data.masks", "data.ignore_files")
INFERRED = "inferred_patterns"  # in config.yaml, a checksum of the patterns as they were written


def load_config(
    file: Path | None = None, overrides: Mapping[str, object] | None = None, beneath: Mapping[str, object] | None = None
) -> Config:
    """Merge and validate the settings. `overrides` outrank the file, and the file outranks `beneath`."""
    overrides = tidy_settings(flatten(dict(overrides or {})))
    from_file = tidy_settings(_read(file)) if file else {}
    beneath = tidy_settings(flatten(dict(beneath or {})))
    base = _without_replaced_budget(beneath, higher=from_file) | from_file
    base = _without_replaced_budget(base, higher=overrides)
    known = declared_settings()
    raise_problems(
        [f"{file or 'settings'}: {_unknown(key, known)}" for key in base if key not in known]
        + [_unknown(key, known) for key in overrides if key not in known]
    )
    # A preset on the command line outranks the file, because the file may spell out every default.
    merged = {**_preset_of(base), **base, **_preset_of(overrides), **overrides}
    try:
        return Config.model_validate(_nested(merged))
    except ValidationError as error:
        raise InputError("\n".join(_explain(dict(problem)) for problem in error.errors())) from error


def _preset_of(settings: Mapping[str, object]) -> dict[str, object]:
    return PRESETS.get(str(settings.get("preset")), {})


def _without_replaced_budget(settings: dict[str, object], *, higher: Mapping[str, object]) -> dict[str, object]:
    """If `higher` gives minutes or steps, drop both from `settings`, since a run has only one budget."""
    if higher.keys().isdisjoint(BUDGET_KEYS):
        return settings
    return {key: value for key, value in settings.items() if key not in BUDGET_KEYS}


def _nested(settings: Mapping[str, object]) -> dict:
    """Group dotted keys by section, and leave out the values that are unset."""
    tree: dict = {}
    for key, value in settings.items():
        if value is None or value in UNSET:
            continue
        section, _, name = key.rpartition(".")
        branch = tree.setdefault(section, {}) if section else tree
        branch[name] = _as_list(key, value)
    return tree


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    settings: dict[str, object] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"The setting {assignment!r} has no value. Write it as KEY=VALUE.")
        settings[key.strip()] = value.strip()
    return settings


def format_value(value: object) -> str:
    """A value as the user writes it after `KEY=`."""
    if value is None:
        return "auto"
    if isinstance(value, list):
        return f"[{','.join(map(str, value))}]"
    return str(value)


def format_config(config: Config, inferred: Patterns | None = None) -> str:
    """The settings as YAML. `inferred` are patterns that were found in the data, and that the user may edit."""
    tree = config.model_dump(mode="json")
    if inferred and inferred.images and not config.data.images:
        shown = {key.removeprefix("data."): list(texts) for key, texts in inferred.as_settings().items()}
        tree["data"] = {INFERRED: _checksum(inferred.as_settings())} | tree["data"] | shown
    text = yaml.safe_dump(tree, sort_keys=False, default_flow_style=False, allow_unicode=True)
    comment = "Until you edit the patterns below, each run infers them again."
    return text.replace(f"\n  {INFERRED}:", f"\n  # {comment}\n  {INFERRED}:", 1)


def _checksum(settings: Mapping[str, object]) -> str:
    patterns = [settings.get(key) or [] for key in PATTERN_KEYS]
    return f"x{zlib.crc32(json.dumps(patterns).encode()):08x}"


def _without_inferred_patterns(settings: dict[str, object]) -> dict[str, object]:
    """Patterns that a run wrote, and nobody edited, are no settings. They must not bind new files or other folders."""
    if settings.pop(f"data.{INFERRED}", None) == _checksum(settings):
        return {key: value for key, value in settings.items() if key not in PATTERN_KEYS}
    return settings


class _TextLoader(yaml.BaseLoader):
    """Loads every value as a string, which pydantic then converts to the setting's type.

    YAML's own conversion would turn `007` into a number and `off` into a boolean.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError(f"a key is given twice{node.start_mark}")
        return mapping


def parse_yaml(content: bytes, subject: object) -> dict:
    try:
        tree = yaml.load(content.decode("utf-8-sig"), _TextLoader) or {}
    except (UnicodeError, yaml.YAMLError) as error:
        raise InputError(
            f"{subject} cannot be read. Give YAML in UTF-8, indented with plain spaces. {error}"
        ) from error
    if not isinstance(tree, dict):
        raise InputError(f"{subject} holds no settings. Write them as lines of `key: value`.")
    return tree


def _read(file: Path) -> dict[str, object]:
    try:
        tree = parse_yaml(file.read_bytes(), file)
    except OSError as error:
        raise InputError(f"{file} cannot be read. Give a YAML file. {error}") from error
    sections = {key.partition(".")[0] for key in declared_settings() if "." in key}
    # An empty section is not a setting, so it is dropped.
    tree = {key: value for key, value in tree.items() if value or str(key).strip().lower() not in sections}
    return _without_inferred_patterns(flatten(tree))


def tidy_key(key: str) -> str:
    """A setting's key in lower case, with underscores in place of hyphens and spaces."""
    return ".".join("_".join(part.replace("-", " ").split()) for part in key.lower().split("."))


def tidy_settings(settings: Mapping[str, object]) -> dict[str, object]:
    """Put keys and choices in lower case, and strip spaces. Free text keeps its letter case."""

    def tidy(value: object, is_text: bool) -> object:
        if isinstance(value, list):
            return [tidy(each, is_text) for each in value]
        if not isinstance(value, str):
            return value
        return value.strip() if is_text else value.strip().lower()

    declared = declared_settings()
    tidied: dict[str, object] = {}
    for typed, value in settings.items():
        key = tidy_key(typed)
        if key in tidied:
            raise InputError(f"The setting {key} is given twice. Remove one.")
        tidied[key] = tidy(value, key in declared and declared[key].is_free_text)
    return tidied


def _as_list(key: str, value: object) -> object:
    """Split the text of a list setting into its items. Any other value is returned as it is."""
    declared = declared_settings()[key]
    if not (declared.is_list and isinstance(value, str)):
        return value
    items = value.removeprefix("[").removesuffix("]")
    if declared.is_free_text:  # a name may hold spaces
        return [item.strip() for item in items.split(",") if item.strip()]
    return items.replace(",", " ").split()


def _unknown(key: str, known: Iterable[str]) -> str:
    def similarity(choice: str) -> float:
        return max(SequenceMatcher(None, key.lower(), form).ratio() for form in (choice, *choice.split(".")))

    return f"There is no setting {key!r}. Did you mean {max(known, key=similarity)!r}?"


def _explain(problem: dict) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "value_error":
        subject = f"Settings of {key}" if key else "Settings"
        return f"{subject}: {problem['ctx']['error']}."
    advice = "Use letters, digits, dots, hyphens and underscores" if key == "name" else problem["msg"]
    return f"Setting {key} cannot be {problem['input']!r}. {advice}."
