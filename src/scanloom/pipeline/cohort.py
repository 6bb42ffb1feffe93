"""The result of the step `split`: a run's training, validation and test cases, and how to read them."""

from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from scanloom.config.schema import Config
from scanloom.data.annotations.mask import Mask
from scanloom.data.audit.findings import Finding
from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.data.splitting.assignment import assign_folds, group_by_patient, link_patients
from scanloom.imaging.segmentation import Segmentation
from scanloom.inference.model import GENERATOR_FILE
from scanloom.inference.spec import ModelSpec, network_file
from scanloom.networks.architecture import NetworkChoice
from scanloom.pipeline.network_choice import choose_network
from scanloom.pipeline.run_folder import Run
from scanloom.planning.scan import Scan
from scanloom.storage.store import Manifest, step_key
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.task import Task, task_named
from scanloom.wording import count


class Parent(BaseModel):
    """The registered model version that a warm start begins from."""

    key: str  # the key under which its model folder is stored
    version: int
    spec: ModelSpec

    def weights_file(self, run: Run, fold: int, member: int) -> Path:
        """The parent's weights for one fold and member. If the run has more folds, the parent's folds are cycled."""
        return run.store.fetch(self.key, "model") / network_file(fold % self.spec.folds, member)

    def generator_file(self, run: Run) -> Path:
        return run.store.fetch(self.key, "model") / GENERATOR_FILE


class Split(Manifest):
    fingerprint: str
    signature: str
    ledger_id: str
    inputs: dict[str, int]
    labels: list[Label]
    task_name: str
    raters: list[str] = Field(default_factory=list)  # empty unless several raters have drawn masks
    findings: list[Finding]
    slice_axis: int | None = None  # volumes are sliced along this axis for enhancement and display
    parent: Parent | None = None
    fitting: list[SplitCase]  # the training and validation cases
    test: list[SplitCase]  # only `evaluate`, `gate` and `report` may read these

    @property
    def task(self) -> Task:
        return task_named(self.task_name)

    @property
    def measure(self) -> str:
        """The name of the score that models are compared by."""
        return self.task.scores_type.measure

    def training(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in != fold]

    def validation(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in == fold]

    def within_fold(self, fold: int, validation_share: float) -> Split:
        """The split for one fold of a study.

        The original test patients are dropped, and this fold becomes the test set. New validation patients are drawn
        from the other folds.
        """
        links = link_patients(group_by_patient([*self.fitting, *self.test]), possibly_same_patient(self.findings))
        others = self.training(fold)
        # The split column is ignored here. Otherwise one unlucky validation set would mislead tuning in every fold.
        unmarked = group_by_patient([case.model_copy(update={"side": None}) for case in others])
        held_out = assign_folds(unmarked, links, folds=1, validation_share=validation_share, draw=f"fold {fold}")
        fitting = [case.model_copy(update={"held_out_in": held_out.get(case.patient)}) for case in others]
        key = step_key("split", self.key, fold, fitting)
        return self.model_copy(update={"key": key, "fitting": fitting, "test": self.validation(fold)})

    def read_scan(self, run: Run, case: Case) -> Scan:
        with run.cases.arrays(case) as arrays:
            parts = enumerate(self.inputs.values())
            channels = [np.broadcast_to(arrays[f"input{index}"], (size, *case.shape)) for index, size in parts]
        return Scan(np.concatenate(channels).astype(np.float32), case.spacing, case.shear)

    def fitting_cases(self, run: Run) -> Cases:
        return self._readable(run, self.fitting)

    def test_cases(self, run: Run) -> Cases:
        return self._readable(run, self.test)

    def _readable(self, run: Run, cases: list[SplitCase]) -> Cases:
        def read_mask(case: SplitCase) -> Mask:
            with run.cases.arrays(case) as arrays:
                return Mask.of_arrays(arrays, case.legend)

        return Cases(cases, self.labels, self.slice_axis, read_scan=partial(self.read_scan, run), read_mask=read_mask)

    def read_target(self, run: Run, case: SplitCase, shape: tuple[int, ...], rater: str | None = None) -> Segmentation:
        """The training target on the scan's grid, after any shear is removed and the scan is resized to `shape`."""
        return self.task.read_target(self.fitting_cases(run), case, shape, rater)

    def network_choice(self, config: Config) -> NetworkChoice:
        return choose_network(config, self.task.kind, self.slice_axis, len(self.raters))

    def describe_task(self) -> str:
        legends = [case.legend for case in (*self.fitting, *self.test)]
        channels = count(sum(self.inputs.values()), "channel")
        return f"{len(self.test[0].shape)}D {self.task.describe(self.labels, legends, channels)}"

    def suits(self, spec: ModelSpec) -> bool:
        """Whether a model has the same inputs, labels, task and number of dimensions as this data."""
        return (
            list(spec.inputs.items()) == list(self.inputs.items())
            and [label.number for label in spec.labels] == [label.number for label in self.labels]
            and spec.task == self.task
            and len(spec.plan.patch) == len(self.test[0].shape)
        )

    def describe(self) -> str:
        parts = []
        for name, cases in ("training", self.training()), ("validation", self.validation()), ("test", self.test):
            patients = {case.patient_pseudonym for case in cases}
            parts.append(f"{len(patients)} {name} ({count(len(cases), 'case')})")
        return ", ".join(parts)


def possibly_same_patient(findings: list[Finding]) -> list[list[str]]:
    """Groups of cases that may belong to one patient, and so must stay in the same split."""
    return [group for finding in findings for group in finding.alike]
