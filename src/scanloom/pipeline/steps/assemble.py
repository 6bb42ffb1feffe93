"""Step: join the folds into one model, and have the task calibrate it on the validation patients."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from torch import nn

from scanloom.data.training_range import TrainingRange
from scanloom.inference.model import GENERATOR_FILE, SPEC_FILE, Model, load_generator
from scanloom.inference.spec import ModelSpec
from scanloom.inference.weights import load_weights
from scanloom.networks.device import Device
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.origin import Origin, identities_of, refusal, result_name
from scanloom.pipeline.replacement import MODEL_FOLDER
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import SuperResolved
from scanloom.pipeline.steps.train import Trained, weights_file
from scanloom.storage.files import file_digest
from scanloom.storage.store import Manifest, digest


class Assembled(Manifest):
    model_id: str
    spec: ModelSpec
    validation_score: float | None  # by the task's measure
    folds: list[Trained]

    def model_folder(self, run: Run) -> Path:
        return run.store.fetch(self.key, "model")


def assemble(
    run: StepRun, split: Split, resolved: SuperResolved, prepared: Prepared, searched: Searched, folds: list[Trained]
) -> Assembled:
    key = run.key()

    def make(folder: Path) -> Assembled:
        device = Device.to_predict(run.config.scoring_device)
        task = split.task
        cases = split.fitting_cases(run)
        priors = task.label_priors(cases)
        patients = len({case.patient_pseudonym for case in split.fitting})
        spec = ModelSpec(
            inputs=split.inputs,
            series=run.config.data.series,
            phase=run.config.data.phase,
            fill_nan=run.config.data.fill_nan,
            expects_frames=any(case.traits.is_frame for case in split.fitting),
            familiar=TrainingRange.of([case.traits for case in split.fitting], patients=patients),
            slice_axis=split.slice_axis,
            super_resolution=resolved.generator,
            morphology=run.config.morphology,
            plan=prepared.plan,
            architecture=searched.winner,
            folds=len(folds),
            labels=split.labels,
            is_nested=task.kind.is_nested,
            **vars(priors),
        )

        def networks(*, before_last_fit: bool) -> list[nn.Module]:
            names = [weights_file(member, before_last_fit=before_last_fit) for member in range(spec.plan.members)]
            files = [run.store.fetch(trained.key, name) for trained in folds for name in names]
            return [load_weights(spec.architecture.build(), file, device) for file in files]

        model = Model(
            spec,
            networks(before_last_fit=False),
            load_generator(resolved.generator, run.store.fetch(resolved.key, GENERATOR_FILE), device),
            device,
        )
        if split.parent:
            calibration = task.inherit_calibration(spec, split.parent.spec.calibration, cases)
            validation_score = None
        else:
            validated = model
            if folds[0].had_last_fit:  # the final weights have seen the validation patients
                validated = replace(model, networks=networks(before_last_fit=True))
            calibration, validation_score = task.calibrate(validated, cases, partial(prepared.read_image, run))
        model = model.with_calibration(calibration)
        model.save(folder / "model")
        # The key includes `Trained.identity`. Retraining therefore gives a new model id, and reassembling does not.
        return Assembled(key=key, model_id=digest(key), spec=model.spec, validation_score=validation_score, folds=folds)

    assembled = run.store.reuse_or_make(Assembled, key, make)
    trainings: dict[str, Manifest] = {"super_resolve": resolved, "search": searched}
    trainings |= {result_name("train", trained.fold): trained for trained in folds}
    origin = Origin(
        fingerprint=split.fingerprint,
        signature=split.signature,
        identities=identities_of({"split": split, "preprocess": prepared, **trainings}),
        trainings=[result.key for result in trainings.values()],
    )
    _publish(run, assembled.model_folder(run), origin)
    return assembled


def _publish(run: Run, model: Path, origin: Origin) -> None:
    """Copy the model into the run folder."""
    root = run.store.root
    is_there = root.read(f"{MODEL_FOLDER}/{SPEC_FILE}") == (model / SPEC_FILE).read_bytes()
    if not run.keeps_results:
        if not is_there:
            run.remove_results()  # otherwise an interrupted run would leave another model's scores beside this one
        origin.save(run)
        root.copy_in(MODEL_FOLDER, model)
    elif is_there:
        for file in model.iterdir():  # restore any damaged weights
            copy = root.local(f"{MODEL_FOLDER}/{file.name}")
            if not copy.exists() or file_digest(copy) != file_digest(file):
                root.write(f"{MODEL_FOLDER}/{file.name}", file.read_bytes())
    else:
        raise refusal(run, f"its {SPEC_FILE} differs from the one that this run makes")
