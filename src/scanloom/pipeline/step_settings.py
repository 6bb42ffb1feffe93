"""The settings that a step declares: a view that hides all others, and their part of the step's cache key."""

from collections.abc import Collection
from dataclasses import is_dataclass
from functools import cache
from inspect import isfunction
from pathlib import Path
from typing import cast

from scanloom.config.declared import file_settings
from scanloom.config.schema import Config
from scanloom.pipeline.run_folder import FOR_ONE_RUN
from scanloom.pipeline.step import ALL_SETTINGS
from scanloom.storage.files import file_digest
from scanloom.storage.root import fetch_file

# These settings affect no result. They are in no cache key, even if a step declares their section.
WITHOUT_EFFECT = ("name", "data.settle_minutes", *FOR_ONE_RUN)


class UndeclaredSettingError(Exception):
    """A step read a setting that it does not declare, which is a bug.

    This is not an `AttributeError`, because `getattr` with a default would hide that.
    """


def restrict(config: Config, declared: Collection[str], step: str) -> Config:
    """A stand-in for the configuration, which raises if a setting outside `declared` is read."""
    if ALL_SETTINGS in declared:
        return config
    return cast(Config, _View(config, "", declared, step))


class _View:
    def __init__(self, section: object, prefix: str, declared: Collection[str], step: str) -> None:
        self._section = section
        self._prefix = prefix
        self._declared = declared
        self._step = step

    def __getattr__(self, name: str) -> object:
        member = vars(type(self._section)).get(name)
        if isinstance(member, property) or isfunction(member):
            return member.__get__(self)  # so that the method's own reads are checked too
        key = self._prefix + name
        value = getattr(self._section, name)
        if key in self._declared:
            return value
        if is_dataclass(value):
            return _View(value, f"{key}.", self._declared, self._step)
        raise UndeclaredSettingError(
            f"The step {self._step} reads {key}, but does not declare it. "
            "Add it to the step's settings in pipeline/graph.py."
        )


def changed_settings(config: Config) -> dict[str, object]:
    """The settings that differ from their defaults, by dotted key."""
    defaults = Config().flat()
    return {key: value for key, value in config.flat().items() if value != defaults[key]}


def keyed_values(config: Config, declared: Collection[str] = (ALL_SETTINGS,)) -> dict[str, object]:
    """What the declared settings add to a cache key.

    Defaults are left out, so that a release with a new setting keeps its keys. A setting that names a file is
    represented by a hash of the file's content.
    """
    files = file_settings(config)
    values = {}
    for key, value in sorted(changed_settings(config).items()):
        if covers(declared, key) and key not in WITHOUT_EFFECT:
            values[key] = _content_digest(files[key]) if key in files else value
    return values


def covers(declared: Collection[str], key: str) -> bool:
    """Whether the setting is declared, by its own key or by its section."""
    return any(name in declared for name in (ALL_SETTINGS, key, key.partition(".")[0]))


def _content_digest(uri: str) -> str:
    path = fetch_file(uri)
    status = path.stat()
    return _cached_digest(path, status.st_size, status.st_ctime_ns)


@cache
def _cached_digest(path: Path, size: int, changed_at: int) -> str:
    """Hash a file once. A study would otherwise hash the same weights file for each of its training runs."""
    return file_digest(path)
