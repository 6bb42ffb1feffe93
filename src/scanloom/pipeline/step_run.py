"""A run as one step sees it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from scanloom.data.layouts.patterns import Patterns
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step import Step
from scanloom.pipeline.step_settings import keyed_values, restrict
from scanloom.planning.settings import PlanSettings
from scanloom.storage.store import Manifest, step_key

Input = Manifest | list[Manifest]  # a list holds the results of all folds


class StepRun(Run):
    """A run whose `config` exposes only the settings that one step declares. `key` builds that step's cache key."""

    step: Step
    folds_in_parallel: bool  # each fold trains in a pod of its own
    _whole: Run
    _inputs: Sequence[Input]
    _fold: int | None

    @classmethod
    def of(
        cls,
        step: Step,
        run: Run,
        inputs: Sequence[Input] = (),
        *,
        fold: int | None = None,
        folds_in_parallel: bool = False,
    ) -> StepRun:
        whole = run._whole if isinstance(run, StepRun) else run
        config = restrict(whole.config, (*step.settings, *step.unkeyed_settings), step.name)
        fields: dict = dict(whole) | {"config": config, "written": None}
        step_run = cls.model_construct(**fields, step=step, folds_in_parallel=folds_in_parallel)
        step_run._whole = whole
        step_run._inputs = inputs
        step_run._fold = fold
        return step_run

    def key(self, *facts: object) -> str:
        """The cache key. `facts` are whatever else decides the result, such as a computed budget or the champion."""
        name = self.step.name.replace("_", "-")
        return step_key(name, self.step.version, self._input_identities, self._keyed_values, self._fold, facts)

    def without(self, *settings: str) -> StepRun:
        """A copy without these settings in `config` or in the cache key. Use it when the step does not need them."""
        step = replace(self.step, settings=tuple(name for name in self.step.settings if name not in settings))
        return self.of(step, self, self._inputs, fold=self._fold, folds_in_parallel=self.folds_in_parallel)

    def write_config(self, plan: PlanSettings | None = None) -> None:
        self._whole.write_config(plan)

    def record_patterns(self, patterns: Patterns) -> None:
        self._whole.record_patterns(patterns)

    @cached_property
    def _keyed_values(self) -> dict[str, object]:
        return keyed_values(self._whole.config, self.step.settings)

    @cached_property
    def _input_identities(self) -> list[str]:
        manifests = []
        for result in self._inputs:
            manifests += result if isinstance(result, list) else [result]
        return [manifest.identity for manifest in manifests]
