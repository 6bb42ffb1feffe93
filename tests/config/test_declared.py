from dataclasses import dataclass

import pytest

from scanloom.config.declared import declared_settings, file_settings, public_settings
from scanloom.config.loading import load_config
from scanloom.config.schema import Config
from scanloom.setting import setting


@dataclass(frozen=True)
class NewSection:
    folder: str = setting("/home/Jane Doe", "A new setting.")
    sizes: tuple[int, ...] | None = setting(None, "A new public setting.", public=True)
    undeclared: str = "Jane Doe"


class ExtendedConfig(Config):
    owner: str = setting("Jane Doe", "A new setting outside any section.")
    undeclared: str = "Jane Doe"
    new: NewSection = NewSection()


def test_a_new_setting_stays_out_of_mlflow_unless_it_is_declared_public():
    assert public_settings(ExtendedConfig()) == public_settings(Config()) | {"new.sizes": "auto"}


def test_paths_and_names_of_cases_stay_out_of_mlflow():
    declared = declared_settings()
    files = [key for key in declared if declared[key].is_file]
    assert "network.weights" in files
    assert public_settings(Config()).keys().isdisjoint(["data.patient_pattern", "data.exclude", *files])


def test_lists_and_free_text_follow_from_the_types():
    declared = declared_settings(ExtendedConfig)
    assert (declared["new.sizes"].is_list, declared["new.sizes"].is_free_text) == (True, False)
    assert (declared["new.folder"].is_list, declared["new.folder"].is_free_text) == (False, True)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("preset", "liver"),
        ("data.task", "classes"),
        ("network.kind", "resunet"),
        ("network.encoder", "resnet18"),
        ("training.optimizer", "adam"),
    ],
)
def test_a_choice_is_read_in_any_letter_case(key, value):
    assert load_config(overrides={key: value.upper()}).flat()[key] == value


def test_only_the_files_that_are_set_are_listed():
    assert file_settings(load_config(overrides={"network.weights": "W.safetensors"})) == {
        "network.weights": "W.safetensors"
    }
