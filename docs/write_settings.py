"""Writes settings.md from the configuration's fields."""

from pathlib import Path

from scanloom.steps.config import Config

HEAD = """# Settings

Give settings in a YAML file (`--config FILE`, nested or with dotted keys), or one at a time (`--set KEY=VALUE`;
lists as `a,b`). The command line outranks the file, and a single setting outranks the preset beside it.
`auto` or `null` restores the default. Letter case matters only in names and patterns.
An unknown key is refused, with the nearest known one.

| key | default | meaning |
| --- | --- | --- |
"""


def settings_page() -> str:
    schema, rows = Config.model_json_schema(), []
    for key, default in Config().flat().items():
        section, _, name = key.rpartition(".")
        owner = schema["$defs"][schema["properties"][section]["$ref"].split("/")[-1]] if section else schema
        shown = "unset" if default is None else f"`{str(default).lower()}`"
        rows.append(f"| `{key}` | {shown} | {owner['properties'][name]['description']} |\n")
    return HEAD + "".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("settings.md").write_text(settings_page(), encoding="utf-8")
