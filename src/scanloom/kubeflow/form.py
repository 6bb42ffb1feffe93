"""The pipelines' run forms."""

import re
import shlex
from dataclasses import dataclass

from scanloom.config.loading import format_value, load_config, parse_assignments
from scanloom.config.schema import Config
from scanloom.errors import InputError
from scanloom.studies.design import Study
from scanloom.studies.load_study import Request, load_study

SETTING_OF_FIELD = {
    "preset": "preset",
    "minutes": "minutes",
    "folds": "folds",
    "optimizer": "training.optimizer",
    "search": "search.enabled",
    "super_resolution": "super_resolution.method",
}


def given(field: str, default: str = "auto") -> str:
    """The field's text, or an empty text if it holds its default."""
    return "" if field.strip().lower() == default else field.strip()


@dataclass(frozen=True)
class Form:
    """The training pipeline's run form.

    A field that is auto, empty or false takes its value from the preset or the default. The same holds for a `minutes`
    or `folds` of 0.
    """

    model_name: str
    preset: str = "auto"
    minutes: str = "auto"
    folds: str = "auto"
    optimizer: str = "auto"
    search: str = "auto"
    super_resolution: str = "auto"
    start_from_champion: bool = False
    other_settings: str = "none"

    def config(self) -> Config:
        return load_config(overrides=self.settings())

    def settings(self) -> dict[str, object]:
        others = parse_assignments(_words(self.other_settings, "other_settings"))
        texts = {key: given(getattr(self, name)) for name, key in SETTING_OF_FIELD.items()}
        for key in "minutes", "folds":
            if re.fullmatch(r"0+(\.0*)?", texts[key]):
                del texts[key]
        choices = texts | {"name": self.model_name.strip(), "warm_start": self.start_from_champion}
        fields = {key: value for key, value in choices.items() if value}
        twice = fields.keys() & others.keys()
        if twice:
            raise InputError(f"{', '.join(sorted(twice))} is given both in its own field and in other_settings.")
        return others | fields


@dataclass(frozen=True)
class StudyForm:
    shared: Form
    source: str = "none"
    vary: str = "none"
    tune: str = "none"
    seeds: str = "auto"
    labels: str = "auto"

    def study(self) -> Study:
        vary = _words(self.vary, "vary")
        tune = _words(self.tune, "tune")
        source = given(self.source, "none")
        seeds = given(self.seeds)
        labels = given(self.labels)
        return load_study(Request(source, vary, tune, seeds, labels, settings=self.shared.settings()))


def _words(text: str, field: str) -> list[str]:
    words = shlex.shlex(given(text, "none"), posix=True)
    words.whitespace_split = True
    words.escape = ""  # backslashes belong to regular expressions
    words.commenters = ""
    try:
        return list(words)
    except ValueError as error:
        raise InputError(f"{field} has a quote that is not closed. Close it.") from error


def as_other_settings(config: Config) -> str:
    """The text for the field `other_settings` that gives this configuration, apart from the model's name."""
    base = load_config(overrides={"preset": config.preset}).flat() | {"preset": "default", "name": config.name}
    words = []
    for key, value in config.flat().items():
        if value != base[key]:
            if isinstance(value, list) and any("," in str(item) for item in value):
                raise InputError(f"In a form, a comma would divide an item of {key}. Rename it, or use a pattern.")
            words.append(shlex.quote(f"{key}={format_value(value)}"))
    return " ".join(words) or "none"
