"""Step: give each patient a pseudonym and a split. It runs every time, and leaves the ledger as it is."""

from collections.abc import Mapping
from statistics import mode

from scanloom.data.case import Case
from scanloom.data.labels import class_legend, task_for, unknown_labels
from scanloom.data.settings import DataSettings
from scanloom.data.splitting.assignment import assign_folds, assign_test_patients, group_by_patient, link_patients
from scanloom.data.splitting.labelling import record_labelling, require_same_labelling
from scanloom.data.splitting.ledger import Ledger, ledger_uri, read_ledger
from scanloom.data.splitting.recognition import earlier_splits, recognise, record_people
from scanloom.domains.find import check_preset_labels
from scanloom.errors import InputError, OutageError, about
from scanloom.imaging.geometry import find_slice_axis
from scanloom.pipeline.cohort import Split, possibly_same_patient
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.convert import Converted
from scanloom.pipeline.warm_start import adopt_champion
from scanloom.progress import say
from scanloom.registry.versions import recorded_ledger
from scanloom.tasks.cases import SplitCase
from scanloom.tasks.task import task_named


def split(run: StepRun, converted: Converted) -> Split:
    run.config.plan.check_against_data(axes=len(converted.cases[0].shape), channels=sum(converted.inputs.values()))
    try:
        require_own_ledger(run.name)
    except OutageError as outage:  # `register` checks again
        say(f"{outage.service} cannot be reached. The run goes on, and needs it only to register the model.")
    result = assign(run, converted, read_ledger(run.name))
    say(f"Task: {result.describe_task()}")
    say(f"Patients: {result.describe()}")
    if run.config.warm_start:
        adopt_champion(run, result)
    return run.store.save(result)


def assign(run: StepRun, converted: Converted, ledger: Ledger, chosen: Mapping[str, bool] | None = None) -> Split:
    """Split the cases, and enter the result in this copy of the ledger.

    `chosen` says which patients an earlier call put in the test set. It is followed where the ledger allows.
    """
    settings = run.config.data
    patients = group_by_patient(converted.cases)
    recognition = recognise(converted.sightings, ledger, accepts_new=settings.new_patients)
    if any(case.name in recognition.withdrawn_cases for case in converted.cases):
        raise InputError("A patient has withdrawn during the run.", fix="Run again to leave them out.")
    lookalikes = {
        patient: ledger.is_test[person.lookalike]
        for person in recognition.people
        for patient in person.ids
        if person.lookalike and patient in patients
    }
    links = link_patients(patients, possibly_same_patient(converted.findings))
    earlier = earlier_splits(recognition, ledger)
    test = assign_test_patients(patients, links, settings.test_share, earlier=earlier, wished=chosen or lookalikes)
    others = {patient: cases for patient, cases in patients.items() if patient not in test}
    folds = assign_folds(others, links, folds=run.config.folds, validation_share=settings.validation_share)
    legends = [case.legend for case in converted.cases if case.legend]
    task = task_named(task_for(legends, settings))
    has_classes = not task.kind.has_masks
    if ledger.labels and ledger.has_classes != has_classes:
        had = "classes" if ledger.has_classes else "masks"
        raise InputError(f"The model {run.name!r} has {had} for labels. Choose another --name.")
    ledger.has_classes = has_classes
    ledger.labels = task.find_labels(converted.cases, converted.label_names, known=ledger.labels)
    require_same_labelling(converted.cases, recognition.known_scans, ledger, relabelled=settings.relabelled)
    record_people(recognition, ledger)
    record_labelling(converted.cases, ledger)
    cases = [_split_case(case, ledger, folds, settings) for case in converted.cases]
    ledger.is_test |= {case.patient_pseudonym: case.patient in test for case in cases}

    result = Split(
        key=run.key(cases, ledger.labels),
        fingerprint=converted.fingerprint,
        signature=converted.signature,
        ledger_id=ledger.id,
        inputs=converted.inputs,
        labels=ledger.labels,
        task_name=task.kind.name,
        findings=converted.findings,
        fitting=[case for case in cases if case.patient not in test],
        test=[case for case in cases if case.patient in test],
    )
    with about(run.data):
        task.check_training_cases(result.training(), result.labels)
    check_preset_labels(run.config.preset, task.kind, result.labels, [case.legend for case in result.fitting])
    raters = sorted({rater for case in result.fitting for _, rater in case.legend.rated})
    result.raters = raters if len(raters) > 1 else []
    result.slice_axis = mode(find_slice_axis(case.shape, case.spacing) for case in result.training())
    result.network_choice(run.config)  # refuses a network that does not suit the task
    return result


def require_own_ledger(name: str) -> None:
    """Raise if the registered model was split with a different ledger.

    A model's versions can be compared only if the same ledger chose the test patients for all of them.
    """
    recorded = recorded_ledger(name)
    if recorded not in (None, read_ledger(name).id):
        raise InputError(
            f"The registered model {name!r} was split with another ledger (id {recorded}). "
            f"Copy that ledger to {ledger_uri(name)}, or choose another --name."
        )


def _split_case(case: Case, ledger: Ledger, folds: dict[str, int], settings: DataSettings) -> SplitCase:
    patient = case.patient or case.name
    return SplitCase(
        **case.model_dump() | {"patient": patient, "legend": case.legend or class_legend([case.class_name])},
        unknown=unknown_labels(case.legend, ledger.labels, settings) if case.legend else (),
        pseudonym=ledger.pseudonym("case", case.name),
        patient_pseudonym=ledger.ids[ledger.pseudonym("patient", patient)],
        held_out_in=folds.get(patient),
    )
