"""Step: give each patient a pseudonym and a side, through the ledger. Never cached."""

from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np
from pydantic import BaseModel, Field

from scanloom.cases.case import Case
from scanloom.cases.checks.copies import NEARLY_SAME, SAME
from scanloom.cases.checks.sides import MAYBE_ONE_PERSON
from scanloom.cases.findings import Finding
from scanloom.cases.labels import (
    Label,
    class_legend,
    describe_labels,
    find_labels,
    task_for,
    to_segmentation,
    unknown_labels,
)
from scanloom.cases.ledger import Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.cases.mask import Legend, Mask
from scanloom.cases.settings import DataSettings, TaskKind
from scanloom.cases.splitting import assign_folds, assign_test_patients, group_by_patient, link_patients
from scanloom.errors import InputError
from scanloom.imaging.resampling import resize_segmentation
from scanloom.imaging.segmentation import Segmentation
from scanloom.model.model import Model
from scanloom.model.spec import ModelSpec
from scanloom.networks.architecture import Outline
from scanloom.preprocess.enhance import Scan, find_slice_axis
from scanloom.progress import say
from scanloom.registry.versions import downloaded_model, find_champion, recorded_ledger
from scanloom.steps.config import Config
from scanloom.steps.convert import Converted
from scanloom.steps.network import outline_for
from scanloom.steps.run_folder import Run
from scanloom.storage.store import WORK, Manifest, step_key


class SplitCase(Case):
    legend: Legend
    unknown: tuple[int, ...]  # the labels, counted from 1, that nobody looked for
    pseudonym: str
    patient_pseudonym: str
    held_out_in: int | None  # the fold that validates on it


class Parent(BaseModel):
    """The version that a run starts from. Its model folder is kept with the split."""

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
        return self.task in ("regions", "nested")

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
        links = link_patients(group_by_patient([*self.fitting, *self.test]), _alike(self.findings))
        others = self.training(fold)
        held_out = assign_folds(group_by_patient(others), links, folds=1, validation_share=validation_share)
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

    def outline(self, config: Config) -> Outline:
        return outline_for(config, self.task, self.slice_axis, len(self.raters))

    def describe_task(self) -> str:
        legends = [case.legend for case in (*self.fitting, *self.test)]
        labels = describe_labels(self.labels, legends, self.task)
        ignored = "; voxels with the ignore label are left out" * any(legend.ignored_voxels for legend in legends)
        work = "classification" if self.task == "classes" else "segmentation"
        return f"{len(self.test[0].shape)}D {work} of {sum(self.inputs.values())} channel(s) into {labels}{ignored}"

    def parent_folder(self, run: Run) -> Path:
        return run.store.fetch(self.key, "parent")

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


def split(run: Run, converted: Converted) -> Split:
    axes, channels = len(converted.cases[0].shape), sum(converted.inputs.values())
    run.config.plan.check_against_data(axes=axes, channels=channels)
    result = update_ledger(run.name, lambda ledger: _assign(run, converted, ledger))
    say(f"Task: {result.describe_task()}")
    say(f"Patients: {result.describe()}")
    if run.config.warm_start:
        _adopt_champion(run, result)
    return run.store.save(result)


def _assign(run: Run, converted: Converted, ledger: Ledger) -> Split:
    require_own_ledger(run.name, ledger)
    settings, patients = run.config.data, group_by_patient(converted.cases)
    is_known = any(ledger.pseudonym("patient", patient) in ledger.is_test for patient in patients)
    if run.config.name is None and ledger.is_test and not is_known:
        raise InputError(
            f"The default name {run.name!r} belongs to a model of other patients. "
            f"Choose a new --name, or add these patients to that model with --name {run.name}."
        )
    links = link_patients(patients, _alike(converted.findings))
    test = assign_test_patients(patients, ledger, settings.test_share, links)
    others = {patient: cases for patient, cases in patients.items() if patient not in test}
    folds = assign_folds(others, links, folds=run.config.folds, validation_share=settings.validation_share)
    legends = [case.legend for case in converted.cases if case.legend]
    task = task_for(legends, settings)
    if ledger.labels and ledger.has_classes != (task == "classes"):
        had = "classes" if ledger.has_classes else "masks"
        raise InputError(f"The model {run.name!r} has {had} for labels. Choose another --name.")
    ledger.has_classes = task == "classes"
    if ledger.has_classes:
        classes = class_legend({case.class_name for case in converted.cases})
        ledger.labels = find_labels([classes], names={}, known=ledger.labels)
    else:
        ledger.labels = find_labels(legends, names=converted.label_names, known=ledger.labels)
    cases = [_place(case, ledger, folds, settings) for case in converted.cases]
    for case in cases:
        ledger.note_owner(patient=case.patient, case=case.name, pixel_digest=case.pixel_digest)
    ledger.is_finished[run.folder] = False

    result = Split(
        key=step_key("split", converted.key, cases, ledger.labels, settings.task),
        fingerprint=converted.fingerprint,
        signature=converted.signature,
        ledger_id=ledger.id,
        inputs=converted.inputs,
        labels=ledger.labels,
        task=task,
        findings=converted.findings,
        fitting=[case for case in cases if case.patient not in test],
        test=[case for case in cases if case.patient in test],
    )
    if all(case.legend.is_empty for case in result.training()):
        raise InputError(f"{run.data}: every training mask is empty, so there is nothing to learn. Check the labels.")
    if task == "classes":
        _require_classes_to_learn(run, result)
    raters = sorted({rater for case in result.fitting for _, rater in case.legend.rated})
    result.raters = raters if len(raters) > 1 else []
    result.slice_axis = mode(find_slice_axis(case.shape, case.spacing) for case in result.training())
    result.outline(run.config)  # a network that does not suit the task is refused before the ledger changes
    return result


def _require_classes_to_learn(run: Run, result: Split) -> None:
    if len(result.test[0].shape) > 2:
        raise InputError(f"{run.data}: its scans are volumes, but only pictures can be classified. Give masks.")
    if len({result.class_of(case) for case in result.training()}) < 2:
        raise InputError(f"{run.data}: all training cases are of one class. Add patients of the others.")


def _alike(findings: list[Finding]) -> list[list[str]]:
    return [finding.cases for finding in findings if finding.kind in (SAME, NEARLY_SAME, MAYBE_ONE_PERSON)]


def _adopt_champion(run: Run, result: Split) -> None:
    """Make the champion the run's parent, or say why the run starts afresh."""
    champion, config = find_champion(run.name), run.config
    if champion is None:
        return say("Starting afresh: there is no champion.")
    ledger = read_ledger(run.name)
    if str(champion.version) not in ledger.fitted_on or champion.version in ledger.versions_with_withdrawn():
        return say("Starting afresh: the champion was, or may have been, fitted on a patient who has withdrawn.")
    with downloaded_model(f"{run.name}/{champion.version}") as folder:
        spec = Model.load(folder, device="cpu").spec
        if not (result.suits(spec) and _preprocesses_alike(config, spec)):
            return say("Starting afresh: the channels, labels or preprocessing differ from the champion's.")
        if spec.architecture.outline != result.outline(config):
            return say("Starting afresh: the network or its raters differ from the champion's.")
        result.key = step_key("split", result.key, champion.version)
        result.parent, result.slice_axis = Parent(version=champion.version, spec=spec), spec.slice_axis
        run.store.place.copy_in(f"{WORK}/{result.key}/parent", folder)
    return say(f"Starting from version {champion.version}.")


def _preprocesses_alike(config: Config, spec: ModelSpec) -> bool:
    wanted, had = config.super_resolution, spec.super_resolution
    enlarges_alike = wanted.method == "off"
    if had:
        enlarges_alike = (had.method, had.scale, had.shrink_back) == (wanted.method, wanted.scale, wanted.shrink_back)
    plan = config.plan.for_slice_axis(spec.slice_axis, spec.architecture.neighbours)
    return enlarges_alike and config.morphology == spec.morphology and plan.allows(spec.plan.as_settings())


def require_own_ledger(name: str, ledger: Ledger) -> None:
    """Versions of one name can be compared only if one ledger kept their test patients apart."""
    if (recorded := recorded_ledger(name)) not in (None, ledger.id):
        raise InputError(
            f"The registered model {name!r} was split with another ledger (id {recorded}). "
            f"Copy that ledger to {ledger_uri(name)}, or choose another --name."
        )


def _place(case: Case, ledger: Ledger, folds: dict[str, int], settings: DataSettings) -> SplitCase:
    patient = case.patient or case.name
    return SplitCase(
        **case.model_dump() | {"patient": patient, "legend": case.legend or class_legend([case.class_name])},
        unknown=unknown_labels(case.legend, ledger.labels, settings) if case.legend else (),
        pseudonym=ledger.pseudonym("case", case.name),
        patient_pseudonym=ledger.pseudonym("patient", patient),
        held_out_in=folds.get(patient),
    )
