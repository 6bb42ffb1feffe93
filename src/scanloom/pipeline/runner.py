"""Calls steps with the results of their inputs."""

from typing import cast

from scanloom.pipeline.graph import STEPS, step_named, steps_until
from scanloom.pipeline.origin import require_same_origin, result_name
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step import Step
from scanloom.pipeline.step_run import Input, StepRun
from scanloom.storage.store import Manifest


class Runner:
    """Runs steps, and keeps their results in memory. On a cluster, a subclass passes results between pods."""

    folds_in_parallel = False

    def __init__(self, run: Run) -> None:
        self.run = run
        self._results: dict[tuple[str, int | None], Manifest] = {}

    def run_until(self, name: str) -> None:
        """Run this step and all earlier ones, except those whose results this runner already has."""
        for step in steps_until(name):
            for fold in self._folds_of(step):
                if not self.has(step.name, fold):
                    self.run_step(step, fold)

    def run_all(self) -> None:
        self.run_until(STEPS[-1].name)

    def run_step(self, step: Step, fold: int | None = None) -> None:
        result = self.call(step, fold)
        if self.run.keeps_results:
            require_same_origin(self.run, result_name(step.name, fold), result)
        self.keep(step.name, result, fold)

    def call(self, step: Step, fold: int | None = None) -> Manifest:
        """Run the step without keeping its result."""
        options = {"fold": fold} if step.pod.per_fold else {}
        return step.function(self.step_run(step, fold), *self._inputs_of(step, fold), **options)

    def step_run(self, step: Step, fold: int | None = None) -> StepRun:
        inputs = self._inputs_of(step, fold)
        return StepRun.of(step, self.run, inputs, fold=fold, folds_in_parallel=self.folds_in_parallel)

    def result[Result: Manifest](self, name: str, kind: type[Result], fold: int | None = None) -> Result:
        """The result of a step that has run. `kind` is used only by the type checker."""
        return cast(Result, self.find(name, fold))

    def has(self, name: str, fold: int | None = None) -> bool:
        return (name, fold) in self._results

    def find(self, name: str, fold: int | None = None) -> Manifest:
        return self._results[name, fold]

    def keep(self, name: str, result: Manifest, fold: int | None = None) -> None:
        self._results[name, fold] = result

    def _folds_of(self, step: Step) -> list[int | None]:
        return list(range(self.run.config.folds)) if step.pod.per_fold else [None]

    def _inputs_of(self, step: Step, fold: int | None) -> list[Input]:
        inputs: list[Input] = []
        for earlier in map(step_named, step.inputs):
            if not earlier.pod.per_fold:
                inputs.append(self.find(earlier.name))
            elif step.pod.per_fold:
                inputs.append(self.find(earlier.name, fold))
            else:
                inputs.append([self.find(earlier.name, each) for each in self._folds_of(earlier)])
        return inputs
