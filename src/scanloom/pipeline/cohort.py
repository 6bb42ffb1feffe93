"""The cases of a run, each on its side, as the split hands them to all later steps."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from scanloom.config.schema import Config
from scanloom.data.annotations.mask import Legend, Mask
from scanloom.data.audit.duplicates import NEARLY_SAME, SAME
from scanloom.data.audit.findings import Finding
from scanloom.data.audit.leakage import MAYBE_ONE_PERSON
from scanloom.data.case import Case
from scanloom.data.labels import (
    Label,
    describe_labels,
    to_segmentation,
    unknown_labels,
)
from scanloom.data.settings import REGION_TASKS, DataSettings, TaskKind
from scanloom.data.splitting.assignment import assign_folds, group_by_patient, link_patients
from scanloom.imaging.resampling import resize_segmentation
from scanloom.imaging.segmentation import Segmentation
from scanloom.inference.spec import ModelSpec
from scanloom.networks.architecture import NetworkChoice
from scanloom.pipeline.network_choice import choose_network
from scanloom.pipeline.run_folder import Run
from scanloom.storage.store import Manifest, step_key
from scanloom.task_kinds import TASK_KINDS
from scanloom.transforms.enhance import Scan


class SplitCase(Case):
    legend: Legend
    unknown: tuple[int, ...]  # the labels, counted from 1, that nobody looked for
    pseudonym: str
    patient_pseudonym: str
    held_out_in: int | None  # the fold that validates on it


class Parent(BaseModel):
    """The version that a run starts from."""

    key: str  # under which its model folder is kept
    version: int
    spec: ModelSpec


class Split(Manifest):
    fingerprint: str
    signature: str
    ledger_id: str
    inputs: dict[str, int]
    labels: list[Label]
    task: TaskKind
    raters: list[str] = Field(default_factory=list)  # of whom there are masks, if of several
    findings: list[Finding]
    slice_axis: int | None = None  # across the plane in which scans are enhanced and shown
    parent: Parent | None = None
    fitting: list[SplitCase]
    test: list[SplitCase]  # for `evaluate`, the gate and the report alone

    @property
    def as_regions(self) -> bool:
        return self.task in REGION_TASKS

    @property
    def measure(self) -> str:
        """What models are judged by."""
        return "accuracy" if self.task == "classes" else "Dice"

    def class_of(self, case: SplitCase) -> int:
        """Counted from 0."""
        return next(place for place, label in enumerate(self.labels) if label.voxels(case.legend))

    def training(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in != fold]

    def validation(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in == fold]

    def within_fold(self, fold: int, validation_share: float) -> "Split":
        """A split without the test patients: the fold's patients stand in for them, and others validate."""
        links = link_patients(group_by_patient([*self.fitting, *self.test]), alike(self.findings))
        others = self.training(fold)
        # Drawn afresh, whatever the split column says: one unlucky draw would otherwise mislead tuning in every fold.
        unmarked = group_by_patient([case.model_copy(update={"side": None}) for case in others])
        held_out = assign_folds(unmarked, links, folds=1, validation_share=validation_share, draw=f"fold {fold}")
        fitting = [case.model_copy(update={"held_out_in": held_out.get(case.patient)}) for case in others]
        key = step_key("split", self.key, fold, fitting)
        return self.model_copy(update={"key": key, "fitting": fitting, "test": self.validation(fold)})

    def read_scan(self, run: Run, case: Case) -> Scan:
        with run.cases.arrays(case) as arrays:
            parts = enumerate(self.inputs.values())
            channels = [np.broadcast_to(arrays[f"input{place}"], (count, *case.shape)) for place, count in parts]
        return Scan(np.concatenate(channels).astype(np.float32), case.spacing, case.shear)

    def read_truth(self, run: Run, case: SplitCase, rater: str | None = None) -> Segmentation:
        with run.cases.arrays(case) as arrays:
            mask, unknown = Mask.of_arrays(arrays, case.legend), case.unknown
        if rater:
            mask = mask.by_rater(rater)
            unknown = unknown_labels(mask.legend, self.labels, DataSettings())
        return to_segmentation(mask, self.labels, self.task, unknown)

    def read_target(self, run: Run, case: SplitCase, shape: tuple[int, ...], rater: str | None = None) -> Segmentation:
        """The truth on the grid of the scan, once that is straight and has been resized to `shape`."""
        if self.task == "classes":
            return Segmentation(np.full((1, *shape), 1 + self.class_of(case), np.uint8))
        truth = self.read_truth(run, case, rater)
        if case.shear:
            truth = replace(truth, values=case.shear.straighten(truth.values, order=0))
        return resize_segmentation(truth, shape)

    def network_choice(self, config: Config) -> NetworkChoice:
        return choose_network(config, TASK_KINDS[self.task], self.slice_axis, len(self.raters))

    def describe_task(self) -> str:
        legends = [case.legend for case in (*self.fitting, *self.test)]
        labels = describe_labels(self.labels, legends, self.task)
        ignored = "; voxels with the ignore label are left out" * any(legend.ignored_voxels for legend in legends)
        work = "classification" if self.task == "classes" else "segmentation"
        return f"{len(self.test[0].shape)}D {work} of {sum(self.inputs.values())} channel(s) into {labels}{ignored}"

    def parent_folder(self, run: Run) -> Path:
        assert self.parent
        return run.store.fetch(self.parent.key, "model")

    def suits(self, spec: ModelSpec) -> bool:
        """Whether a model takes these cases, and gives these labels."""
        return (
            list(spec.inputs.items()) == list(self.inputs.items())
            and [label.number for label in spec.labels] == [label.number for label in self.labels]
            and spec.task == self.task
            and len(spec.plan.patch) == len(self.test[0].shape)
        )

    def describe(self) -> str:
        sides = {"training": self.training(), "validation": self.validation(), "test": self.test}
        counts = [
            f"{len({c.patient_pseudonym for c in cases})} {side} ({len(cases)} cases)" for side, cases in sides.items()
        ]
        return ", ".join(counts)


def alike(findings: list[Finding]) -> list[list[str]]:
    """Groups of cases that may be one person's, and so stay on one side."""
    return [finding.cases for finding in findings if finding.kind in (SAME, NEARLY_SAME, MAYBE_ONE_PERSON)]
