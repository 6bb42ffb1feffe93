"""Calling one step by hand, with inputs that the test chooses."""

from scanloom.pipeline.graph import step_named
from scanloom.pipeline.step_run import StepRun


def step_function(name):
    """The step as a function of a plain run, its inputs' manifests and, for `train`, a `fold`."""
    step = step_named(name)

    def call(run, *inputs, **options):
        step_run = StepRun.of(step, run, list(inputs), fold=options.get("fold"), folds_in_parallel=False)
        return step.function(step_run, *inputs, **options)

    return call
