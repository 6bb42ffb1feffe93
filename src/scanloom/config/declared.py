"""Metadata about each setting, read from its type and its `setting(...)` call."""

from dataclasses import dataclass
from functools import cache

from scanloom.config.schema import Config


@dataclass(frozen=True)
class Declaration:
    description: str
    public: bool  # the value may be sent to MLflow
    is_file: bool
    is_list: bool
    is_free_text: bool  # the value, or each item of a list, keeps its letter case and its inner spaces


@cache
def declared_settings(config_type: type[Config] = Config) -> dict[str, Declaration]:
    """Every setting by its dotted key, in the order of the configuration."""
    schema = config_type.model_json_schema()
    declarations = {}
    for name, field in schema["properties"].items():
        if "$ref" in field:
            section = schema["$defs"][field["$ref"].rpartition("/")[2]]
            for inner_name, inner_field in section["properties"].items():
                declarations[f"{name}.{inner_name}"] = _declaration(inner_field)
        else:
            declarations[name] = _declaration(field)
    return declarations


def public_settings(config: Config) -> dict[str, str]:
    """The settings that may be sent to MLflow, as text."""
    declared = declared_settings(type(config))
    values = {key: value for key, value in config.flat().items() if declared[key].public}
    return {key: "auto" if value is None else str(value) for key, value in values.items()}


def file_settings(config: Config) -> dict[str, str]:
    """The settings that name a file and are set."""
    declared = declared_settings(type(config))
    return {key: str(value) for key, value in config.flat().items() if value and declared[key].is_file}


def _declaration(field: dict) -> Declaration:
    """Read one field of the JSON schema."""
    value_type = field.get("anyOf", [field])[0]  # of `X | None`, the X
    item_type = value_type.get("items", value_type)
    is_choice = "enum" in item_type or "const" in item_type or field.get("ignore_case", False)
    return Declaration(
        description=field.get("description", ""),
        public=field.get("public", False),
        is_file=field.get("is_file", False),
        is_list=value_type.get("type") == "array",
        is_free_text=item_type.get("type") == "string" and not is_choice,
    )
