"""The graph of steps, the settings that a step sees, and its cache key."""

from itertools import groupby
from typing import get_type_hints

import pytest

from scanloom.config.loading import load_config
from scanloom.config.schema import Config
from scanloom.pipeline.graph import PODS, STEPS, step_named
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step import ALL_SETTINGS
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.step_settings import UndeclaredSettingError, covers
from scanloom.storage.store import Manifest, step_key


def step_run(step, settings=None, inputs=()):
    run = Run(folder="run", data="data", cache="cache", name="m", config=load_config(overrides=settings or {}))
    return StepRun.of(step_named(step), run, inputs)


def test_each_step_takes_the_results_of_earlier_steps_in_the_declared_order():
    for position, step in enumerate(STEPS):
        expected = []
        for earlier in map(step_named, step.inputs):
            assert earlier in STEPS[:position]
            joins_folds = earlier.pod.per_fold and not step.pod.per_fold
            expected.append(list[earlier.result_type] if joins_folds else earlier.result_type)
        parameters = [kind for name, kind in get_type_hints(step.function).items() if name not in ("fold", "return")]
        assert parameters == [StepRun, *expected], step.name


def test_a_pods_steps_follow_each_other():
    assert tuple(pod for pod, _ in groupby(step.pod for step in STEPS)) == PODS


def test_each_declared_setting_exists():
    for step in STEPS:
        for name in {*step.settings, *step.unkeyed_settings} - {ALL_SETTINGS}:
            assert any(covers([name], key) for key in Config().flat()), (step.name, name)


def test_a_step_reads_only_the_settings_that_it_declares():
    config = step_run("assemble", {"data.phase": 2}).config
    assert (config.data.phase, config.scoring_device, config.morphology) == (2, "auto", Config().morphology)
    for read in (
        lambda: config.seed,
        lambda: config.data.task,
        lambda: config.data.asks_for_classes,
        lambda: config.training_share(with_search=True),
        lambda: config.model_dump(),
        lambda: getattr(config, "seed", 0),
    ):
        with pytest.raises(UndeclaredSettingError, match="The step assemble reads"):
            read()


def test_a_key_follows_declared_settings_and_inputs_alone():
    key = step_run("train").key()
    assert key == step_run("train", {"name": "other", "gate.patients": 3, "seed": 0}).key()
    assert key != step_run("train", {"training.order": 3}).key()
    assert key != step_run("train", inputs=[Manifest(key="other")]).key()
    assert step_run("convert").key() == step_run("convert", {"data.settle_minutes": 1}).key()


def test_a_setting_that_a_step_drops_leaves_its_key_and_its_view():
    first, second = (step_run("super_resolve", {"seed": seed}).without("seed") for seed in (1, 2))
    assert first.key() == second.key()
    with pytest.raises(UndeclaredSettingError):
        _ = first.config.seed


def test_a_file_counts_by_its_content(tmp_path):
    def key(name, content):
        (tmp_path / name).write_bytes(content)
        return step_run("plan", {"network.weights": str(tmp_path / name)}).key()

    assert key("a", b"first") == key("b", b"first") != key("a", b"second")


def test_a_new_field_at_its_default_changes_no_key():
    class Later(Manifest):
        added: int = 0

    assert step_key("step", [Manifest(key="k")]) == step_key("step", [Later(key="k")])
    assert step_key("step", [Later(key="k")]) != step_key("step", [Later(key="k", added=1)])
