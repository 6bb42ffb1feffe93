"""Step: give each patient a pseudonym and a side, through the ledger. Never cached."""

from pathlib import Path
from statistics import mode

import numpy as np
from pydantic import BaseModel

from scanloom.cases.audit import Case
from scanloom.cases.labels import Label, find_labels, to_classes
from scanloom.cases.ledger import Ledger, ledger_uri, read_ledger, update_ledger
from scanloom.cases.splitting import assign_folds, assign_test_patients, group_by_patient
from scanloom.errors import InputError
from scanloom.model.model import Model, ModelSpec
from scanloom.preprocess.enhance import Scan, find_slice_axis
from scanloom.preprocess.settings import PlanSettings
from scanloom.progress import say
from scanloom.registry.versions import downloaded_model, find_champion, recorded_ledger
from scanloom.steps.convert import Converted
from scanloom.steps.run_folder import Run
from scanloom.storage.store import WORK, Manifest, step_key


class SplitCase(Case):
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
    slice_axis: int | None = None  # across the plane in which scans are enhanced and shown
    parent: Parent | None = None
    fitting: list[SplitCase]
    test: list[SplitCase]  # for `evaluate`, the gate and the report alone

    def training(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in != fold]

    def validation(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in == fold]

    def read_scan(self, run: Run, case: Case) -> Scan:
        with run.cases.arrays(case) as arrays:
            parts = zip(arrays.files[1:], self.inputs.values(), strict=True)
            channels = [np.broadcast_to(arrays[name], (count, *case.shape)) for name, count in parts]
        return Scan(np.concatenate(channels).astype(np.float32), case.spacing)

    def read_classes(self, run: Run, case: Case) -> np.ndarray:
        with run.cases.arrays(case) as arrays:
            return to_classes(arrays[arrays.files[0]], self.labels)

    def parent_folder(self, run: Run) -> Path:
        return run.store.fetch(self.key, "parent")

    def suits(self, spec: ModelSpec) -> bool:
        """Whether a model takes these cases, and gives these labels."""
        return (
            list(spec.inputs.items()) == list(self.inputs.items())
            and [label.number for label in spec.labels] == [label.number for label in self.labels]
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
    names = ", ".join(label.name for label in result.labels)
    say(f"Task: {axes}D segmentation of {channels} channel(s) into the labels {names}")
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
    test = assign_test_patients(patients, ledger, settings.test_share)
    others = {patient: cases for patient, cases in patients.items() if patient not in test}
    folds = assign_folds(others, folds=run.config.folds, validation_share=settings.validation_share)
    masks = [case.codes for case in converted.cases]
    ledger.labels = find_labels(masks, names=converted.label_names, known=ledger.labels)
    cases = [_place(case, ledger, folds) for case in converted.cases]
    for case in cases:
        ledger.note_owner(patient=case.patient, case=case.name, pixel_digest=case.pixel_digest)
    ledger.is_finished[run.folder] = False

    result = Split(
        key=step_key("split", converted.key, cases, ledger.labels),
        fingerprint=converted.fingerprint,
        signature=converted.signature,
        ledger_id=ledger.id,
        inputs=converted.inputs,
        labels=ledger.labels,
        fitting=[case for case in cases if case.patient not in test],
        test=[case for case in cases if case.patient in test],
    )
    if not any(any(case.codes) for case in result.training()):
        raise InputError(f"{run.data}: every training mask is empty, so there is nothing to learn. Check the labels.")
    result.slice_axis = mode(find_slice_axis(case.shape, case.spacing) for case in result.training())
    return result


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
        scale = None if config.super_resolution.method == "off" else config.super_resolution.scale
        same_steps = (scale, config.morphology) == (
            spec.super_resolution and spec.super_resolution.scale,
            spec.morphology,
        )
        if not (result.suits(spec) and same_steps and config.plan in (PlanSettings(), spec.plan.as_settings())):
            return say("Starting afresh: the channels, labels or preprocessing differ from the champion's.")
        result.key = step_key("split", result.key, champion.version)
        result.parent, result.slice_axis = Parent(version=champion.version, spec=spec), spec.slice_axis
        run.store.place.copy_in(f"{WORK}/{result.key}/parent", folder)
    return say(f"Starting from version {champion.version}.")


def require_own_ledger(name: str, ledger: Ledger) -> None:
    """Versions of one name can be compared only if one ledger kept their test patients apart."""
    if (recorded := recorded_ledger(name)) not in (None, ledger.id):
        raise InputError(
            f"The registered model {name!r} was split with another ledger (id {recorded}). "
            f"Copy that ledger to {ledger_uri(name)}, or choose another --name."
        )


def _place(case: Case, ledger: Ledger, folds: dict[str, int]) -> SplitCase:
    patient = case.patient or case.name
    return SplitCase(
        **case.model_dump() | {"patient": patient},
        pseudonym=ledger.pseudonym("case", case.name),
        patient_pseudonym=ledger.pseudonym("patient", patient),
        held_out_in=folds.get(patient),
    )
