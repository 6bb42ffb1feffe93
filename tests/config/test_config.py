import subprocess
import sys

import pytest

from scanloom.config.loading import format_config, load_config, parse_assignments
from scanloom.config.schema import Config
from scanloom.errors import InputError


def from_file(tmp_path, text, *assignments):
    (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
    return load_config(tmp_path / "config.yaml", parse_assignments(assignments))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("minuts", "minutes"),
        ("trainig.optimiser", "training.optimizer"),
        ("optimizer", "training.optimizer"),
        ("search.node", "search.nodes"),
    ],
)
def test_a_mistyped_key_is_refused_with_the_nearest(tmp_path, typed, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        load_config(overrides={typed: "1"})
    with pytest.raises(InputError, match=f"config.yaml: .* Did you mean '{meant}'"):
        from_file(tmp_path, f"{typed}: 1")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("minutes=-1", "greater than 0"),
        ("minutes=nan", "finite"),
        ("training.optimizer=lion", "'acqnh', 'adamw', 'adam', 'sgd', 'adabound' or 'apollo'"),
        ("plan.batch=1", "plan.batch cannot be '1'"),
        ("morphology.size=4", "odd"),
        ("super_resolution.scale=3", "2 or 4"),
        ("search.share=0.95", "no budget"),
        ("data.patient_pattern=(", "not a regular expression"),
        ("name=../up", "letters, digits"),
        ("preset=ful", "one of default, full"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_a_bad_value_is_refused(assignment, message):
    with pytest.raises(InputError, match=message):
        load_config(overrides=parse_assignments([assignment]))


def test_values_are_read_by_their_settings_type(tmp_path):
    text = "\ufeffname: 007\nsuper_resolution:\n  method: off\nsearch:\ntraining: {learning_rate: 1e-3}\n"
    config = from_file(tmp_path, text, "plan.patch=[32, 48]", "data.patient_pattern=[a-z]+(\\d+)", "search.trial=no")
    assert (config.name, config.training.learning_rate, config.plan.patch) == ("007", 0.001, (32, 48))
    assert (config.data.patient_pattern, config.search.trial) == ("[a-z]+(\\d+)", False)


def test_letter_case_and_stray_spaces_matter_only_in_names(tmp_path):
    text = "Name: Liver\nTraining :\n  Optimizer: ' AdamW '\n  Learning rate: 1E-3\n"
    text += "Data:\n  structures: Lung L, GTV=gtv_1+x\n"
    config = from_file(tmp_path, text, "Search.Enabled=FALSE")
    assert (config.name, config.training.optimizer, config.training.learning_rate) == ("Liver", "adamw", 0.001)
    assert (config.data.structures, config.search.enabled) == (("Lung L", "GTV=gtv_1+x"), False)
    assert from_file(tmp_path, format_config(config)) == config


def test_a_key_given_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match="twice"):
        from_file(tmp_path, "seed: 1\nseed: 2\n")


def test_the_command_line_outranks_the_file(tmp_path):
    config = from_file(tmp_path, format_config(Config(minutes=5)), "steps=9", "preset=full", "super_resolution.scale=4")
    assert (config.minutes, config.steps) == (None, 9)
    assert (config.super_resolution.method, config.super_resolution.scale) == ("srgan", 4)
    assert from_file(tmp_path, format_config(config)) == config


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "scanloom", "run", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "--minutes" in done.stdout
    assert not {"numpy", "torch", "mlflow", "pydantic"} & set(done.stderr.split())
