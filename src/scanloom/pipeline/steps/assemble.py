"""Step: join the folds into one model, and settle its post-processing on the validation patients."""

from dataclasses import replace
from functools import cache
from operator import ge, gt
from pathlib import Path

import numpy as np
from torch import nn

from scanloom.data.scan_stats import TrainingRange
from scanloom.inference.ensemble import Inference
from scanloom.inference.model import GENERATOR_FILE, SPEC_FILE, Model, load_generator
from scanloom.inference.spec import ModelSpec
from scanloom.inference.weights import load_weights
from scanloom.metrics.segmentation import dice
from scanloom.networks.device import Device
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.label_priors import class_shares, find_enclosures, majority_thresholds, single_component_labels
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import SuperResolved
from scanloom.pipeline.steps.train import Trained, weights_file
from scanloom.progress import track
from scanloom.storage.store import Manifest, digest, step_key
from scanloom.transforms.plan import Plan
from scanloom.transforms.postprocess import largest_component

WORTH_WINDOWS, CLEAR_LOSS = 0.0005, 0.005  # of Dice
PATCHES_IN_A_SMALL_SCAN = 2
CASES_TO_SETTLE_A_TIE = 40


class Assembled(Manifest):
    model_id: str
    spec: ModelSpec
    validation_score: float | None  # Dice, or for classes the accuracy
    folds: list[Trained]

    def model_folder(self, run: Run) -> Path:
        return run.store.fetch(self.key, "model")


def assemble(
    run: Run, split: Split, resolved: SuperResolved, prepared: Prepared, searched: Searched, folds: list[Trained]
) -> Assembled:
    folds = sorted(folds, key=lambda trained: trained.fold)
    key = step_key("assemble", folds)

    def make(folder: Path) -> Assembled:
        device = Device.to_predict(run.config.scoring_device)
        spec = ModelSpec(
            inputs=split.inputs,
            series=run.config.data.series,
            phase=run.config.data.phase,
            fill_nan=run.config.data.fill_nan,
            familiar=TrainingRange.of([case.traits for case in split.fitting]),
            slice_axis=split.slice_axis,
            super_resolution=resolved.generator,
            morphology=run.config.morphology,
            plan=prepared.plan,
            architecture=searched.winner,
            folds=len(folds),
            inference=Inference(),
            largest_component=[],
            labels=split.labels,
            is_nested=split.task == "nested",
            enclosures=find_enclosures(run, split),
            thresholds=majority_thresholds(run, split),
            class_shares=class_shares(split),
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
        validation_score = None
        if parent := split.parent:  # its last fit has seen the validation patients, so its choices stand
            spec.inference = parent.spec.inference
            spec.largest_component = single_component_labels(run, split, parent.spec.largest_component)
        else:
            judged = replace(model, networks=networks(before_last_fit=True)) if folds[0].had_last_fit else model
            if split.task == "classes":
                validation_score = _accuracy(run, split, judged)
            else:
                choices = _choose_on_validation(run, split, prepared, judged)
                spec.inference, spec.largest_component, validation_score = choices
        model.save(folder / "model")
        # The key holds how long the fits took, so it is this training's alone, however often it is assembled.
        return Assembled(key=key, model_id=digest(key), spec=spec, validation_score=validation_score, folds=folds)

    assembled = run.store.reuse_or_make(Assembled, key, make)
    folder = assembled.model_folder(run)
    if run.store.root.read(f"model/{SPEC_FILE}") != (folder / SPEC_FILE).read_bytes():
        run.remove_results()  # or a stop would leave another model's scores beside this one
    run.store.root.copy_in("model", folder)
    return assembled


def _accuracy(run: Run, split: Split, model: Model) -> float:
    are_right = []
    for case in track([case for case in split.fitting if case.held_out_in is not None], "Validating"):
        classification = model.of_fold(case.held_out_in or 0).classify_scan(split.read_scan(run, case))
        are_right.append(classification.probabilities.argmax() == split.class_of(case))
    return float(np.mean(are_right))


def _choose_on_validation(
    run: Run, split: Split, prepared: Prepared, model: Model
) -> tuple[Inference, list[int], float | None]:
    """How to run the networks, which labels keep only their largest component, and the Dice of those choices."""

    @cache
    def outcome(inference: Inference) -> tuple[list[int], float | None]:
        spec = model.spec.model_copy(update={"inference": inference})
        return _choose_components(run, split, prepared, replace(model, spec=spec))

    def gain(one: Inference, other: Inference) -> float:
        return (outcome(one)[1] or 0) - (outcome(other)[1] or 0)

    # Whole tiles are several times faster, but a network may have learnt to lean on the borders of its patches.
    # Windows and mirroring gain less than a few patients can show, so where they are cheap it takes a clear loss.
    needed = -CLEAR_LOSS if _are_scans_small(split, prepared.plan) else WORTH_WINDOWS
    chosen = Inference(in_windows=gain(Inference(), Inference(in_windows=False)) > needed)
    mirrored = Inference(in_windows=chosen.in_windows, flip_axes=model.spec.plan.mirror_axes)
    chosen = mirrored if gain(mirrored, chosen) > -CLEAR_LOSS else chosen
    return chosen, *outcome(chosen)


def _are_scans_small(split: Split, plan: Plan) -> bool:
    shapes = [plan.shape_for(case.shape, case.spacing) for case in split.fitting]
    return bool(np.median(np.prod(shapes, axis=1)) <= PATCHES_IN_A_SMALL_SCAN * np.prod(plan.patch))


def _choose_components(run: Run, split: Split, prepared: Prepared, model: Model) -> tuple[list[int], float | None]:
    scores: dict[int, list[tuple[float, float]]] = {}
    for case in track([case for case in split.fitting if case.held_out_in is not None], "Validating"):
        prediction = model.of_fold(case.held_out_in or 0).segment(
            split.read_scan(run, case), prepared.read_image(run, case)
        )
        truth = split.read_truth(run, case)
        for index in range(1, len(split.labels) + 1):
            real, marked = truth.against(prediction, index)
            if (plain := dice(real, marked)) is not None:
                scores.setdefault(index, []).append(
                    (plain, dice(real, marked & largest_component(prediction.mask(index))) or 0)
                )
    means = {index: np.mean(pairs, axis=0) for index, pairs in sorted(scores.items())}
    # A few validation cases may happen to have no stray piece. Many labels that are each one piece then settle it.
    is_better = ge if len(split.fitting) >= CASES_TO_SETTLE_A_TIE else gt
    improved = [index for index, (plain, cleaned) in means.items() if is_better(cleaned, plain)]
    # Among layers, an erased piece would leave a hole.
    chosen = [] if model.spec.plan.layers else single_component_labels(run, split, improved)
    final = [pair[int(index in chosen)] for index, pair in means.items()]
    return chosen, float(np.mean(final)) if final else None
