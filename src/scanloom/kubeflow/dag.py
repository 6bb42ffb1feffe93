"""The shape that all three pipelines share, in the terms of KFP's DSL.

A first task checks the form. One group then does the work, while a watchdog looks for stuck pods. A last task shows
the results or the cause of the failure. Tasks hand each other their results through the run folder.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from kfp import dsl
from kfp.dsl.base_component import BaseComponent
from kfp.dsl.pipeline_channel import PipelineChannel
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineTaskSpec

from scanloom.kubeflow.pods import PODS, equip, size

Components = Mapping[str, BaseComponent]

RUN_ID = dsl.PIPELINE_JOB_ID_PLACEHOLDER


@dataclass
class Dag:
    """Adds tasks that run one after another."""

    components: Components
    first: dsl.PipelineTask = field(init=False)
    sizer: dsl.PipelineTask = field(init=False)  # the latest task whose outputs size the next pods
    latest: dsl.PipelineTask | None = None
    conditions: dict[str, PipelineChannel] = field(default_factory=dict)  # a task or group runs if its flag is "yes"

    def compile(self, name: str, function: Callable) -> BaseComponent:
        pipeline = dsl.pipeline(function, name=name, pipeline_config=dsl.PipelineConfig(artifact_previews=False))
        # Conditions are patched into the compiled spec. dsl.If would add a nesting level to the UI, and no later task
        # could wait for a step inside the dsl.If.
        for dag in pipeline.pipeline_spec.root, *pipeline.pipeline_spec.components.values():
            for key in self.conditions.keys() & dag.dag.tasks.keys():
                task = dag.dag.tasks[key]
                _run_only_if(task, self.conditions[key])
                # kfp.local runs a conditional loop once and passes no item, so the item needs a default.
                if task.parameter_iterator.items.raw:
                    inputs = pipeline.pipeline_spec.components[task.component_ref.name].input_definitions.parameters
                    inputs[task.parameter_iterator.item_input].default_value.string_value = "once"
        return pipeline

    def start(self, name: str, **form: object) -> dsl.PipelineTask:
        self.first = self.sizer = equip(self.components[name](**form, kfp_run=RUN_ID), name)
        return self.first

    @contextmanager
    def work(self, title: str, results: str, **inputs: object) -> Iterator[None]:
        """The group of steps, which runs if the first task has found work. The task `results` always follows it."""
        has_work = self.first.outputs["Output"]  # kfp.local can branch on a task's output only under this name
        folder = self.first.outputs["run_folder"]
        name = inputs.get("model_name", "")
        watch = equip(self.components["watch"](run_folder=folder, model_name=name, kfp_run=RUN_ID), "watch")
        last = equip(self.components[results](**inputs, kfp_run=RUN_ID), results)
        with dsl.ExitHandler(last, name=title) as group:
            group.name = _key(title)
            yield
        self.conditions |= {watch.name: has_work, group.name: has_work}

    def add(self, name: str, **inputs: object) -> dsl.PipelineTask:
        task = equip(self.components[name](run_folder=self.first.outputs["run_folder"], **inputs), name)
        _, kind = PODS[name]
        if kind.memory is None:
            size(task, name, first=self.first, sizer=self.sizer)
        if self.latest:
            task.after(self.latest)
        self.latest = task
        if "memory_request" in task.outputs:
            self.sizer = task
        return task

    def add_each(
        self, title: str, name: str, items: PipelineChannel, *, only_if: PipelineChannel | None = None
    ) -> None:
        """Add a pod for each item. The pods run in parallel."""
        with self._loop(title, items, only_if) as item:
            self.add(name, item=item)

    def add_optional(self, title: str, name: str, *, only_if: PipelineChannel) -> None:
        """Add a task that runs only if `only_if` is "yes".

        The task is wrapped in a loop of one item. Argo continues after a skipped loop, but not after a skipped task.
        """
        with self._loop(title, ["once"], only_if):
            self.add(name)

    @contextmanager
    def _loop(self, title: str, items: PipelineChannel | list, only_if: PipelineChannel | None) -> Iterator[object]:
        group = dsl.ParallelFor(items, name=title)
        with group as item:
            group.name = _key(title)
            yield item
        if only_if is not None:
            assert self.latest
            self.latest.register_pipeline_channels([only_if])
            self.conditions[group.name] = only_if


def _run_only_if(task: PipelineTaskSpec, flag: PipelineChannel) -> None:
    name = f"pipelinechannel--{flag.full_name}"
    task.trigger_policy.condition = f"inputs.parameter_values['{name}'] == 'yes'"
    if name not in task.inputs.parameters:  # a condition can read only the task's own inputs
        source = task.inputs.parameters[name].task_output_parameter
        source.producer_task, source.output_parameter_key = flag.task_name, flag.name


def _key(title: str) -> str:
    """A readable key for a group, in place of KFP's `for-loop-4`. The UI shows it in breadcrumbs and on loop items."""
    return title.lower().replace(" ", "-")
