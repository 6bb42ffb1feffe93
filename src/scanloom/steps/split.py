"""Step: give each patient a pseudonym and a side, through the ledger. Never cached."""

from statistics import mode

import numpy as np

from scanloom.cases.audit import Case
from scanloom.cases.labels import Label, find_labels, to_classes
from scanloom.cases.ledger import Ledger, ledger_path, open_ledger
from scanloom.cases.splitting import assign_folds, assign_test_patients, group_by_patient
from scanloom.errors import InputError
from scanloom.preprocess.enhance import Scan, find_slice_axis
from scanloom.progress import say
from scanloom.steps.convert import Converted, case_file
from scanloom.steps.run_folder import Run
from scanloom.storage.store import Manifest, Store, step_key


class SplitCase(Case):
    pseudonym: str
    patient_pseudonym: str
    held_out_in: int | None  # the fold that validates on it


class Split(Manifest):
    converted: str
    fingerprint: str
    ledger_id: str
    inputs: dict[str, int]
    labels: list[Label]
    slice_axis: int | None = None  # across the plane in which scans are enhanced and shown
    fitting: list[SplitCase]
    test: list[SplitCase]  # for `evaluate` and the report alone

    def training(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in != fold]

    def validation(self, fold: int = 0) -> list[SplitCase]:
        return [case for case in self.fitting if case.held_out_in == fold]

    def read_scan(self, store: Store, case: Case) -> Scan:
        with np.load(case_file(store.folder(self.converted), case)) as arrays:
            parts = zip(arrays.files[1:], self.inputs.values(), strict=True)
            channels = [np.broadcast_to(arrays[name], (count, *case.shape)) for name, count in parts]
        return Scan(np.concatenate(channels).astype(np.float32), case.spacing)

    def read_classes(self, store: Store, case: Case) -> np.ndarray:
        with np.load(case_file(store.folder(self.converted), case)) as arrays:
            return to_classes(arrays[arrays.files[0]], self.labels)

    def describe(self) -> str:
        sides = {"training": self.training(), "validation": self.validation(), "test": self.test}
        counts = [
            f"{len({c.patient_pseudonym for c in cases})} {side} ({len(cases)} cases)" for side, cases in sides.items()
        ]
        return ", ".join(counts)


def split(run: Run, converted: Converted) -> Split:
    settings, axes = run.config.data, len(converted.cases[0].shape)
    run.config.plan.check_against_data(axes=axes, channels=sum(converted.inputs.values()))
    patients = group_by_patient(converted.cases)
    with open_ledger(run.name) as ledger:
        require_own_ledger(run.name, ledger)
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
        result = Split(
            key=step_key("split", converted.key, cases, ledger.labels),
            converted=converted.key,
            fingerprint=converted.fingerprint,
            ledger_id=ledger.id,
            inputs=converted.inputs,
            labels=ledger.labels,
            fitting=[case for case in cases if case.patient not in test],
            test=[case for case in cases if case.patient in test],
        )
        if not any(any(case.codes) for case in result.training()):
            raise InputError(
                f"{run.data}: every training mask is empty, so there is nothing to learn. Check the labels."
            )
    result.slice_axis = mode(find_slice_axis(case.shape, case.spacing) for case in result.training())
    names = ", ".join(label.name for label in result.labels)
    say(f"Task: {axes}D segmentation of {sum(result.inputs.values())} channel(s) into the labels {names}")
    say(f"Patients: {result.describe()}")
    return run.store.save(result)


def require_own_ledger(name: str, ledger: Ledger) -> None:
    """Versions of one name can be compared only if one ledger kept their test patients apart."""
    from scanloom.registry.versions import recorded_ledger  # MLflow is slow to import, and most steps do without

    if (recorded := recorded_ledger(name)) not in (None, ledger.id):
        raise InputError(
            f"The registered model {name!r} was split with another ledger (id {recorded}). "
            f"Copy that ledger to {ledger_path(name)}, or choose another --name."
        )


def _place(case: Case, ledger: Ledger, folds: dict[str, int]) -> SplitCase:
    patient = case.patient or case.name
    return SplitCase(
        **case.model_dump() | {"patient": patient},
        pseudonym=ledger.pseudonym("case", case.name),
        patient_pseudonym=ledger.pseudonym("patient", patient),
        held_out_in=folds.get(patient),
    )
