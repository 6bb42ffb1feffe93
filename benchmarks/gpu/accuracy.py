"""Dice against minutes, with scanloom's own planner, training and prediction.

Unlike `scanloom run`, it holds out no validation patients, and so uses no post-processing.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from benchmarks.gpu.arrays import ArrayCase
from scanloom.imaging.resampling import resize_labels
from scanloom.inference.ensemble import Ensemble
from scanloom.metrics.segmentation import dice
from scanloom.networks.device import Device
from scanloom.planning import chain
from scanloom.planning.case_stats import CaseStats
from scanloom.planning.plan import Plan
from scanloom.planning.planner import MAX_MEMBERS, make_plan
from scanloom.planning.settings import PlanSettings
from scanloom.portable.transforms.transform import ScanArray, apply_transforms
from scanloom.tasks.calibration import Inference
from scanloom.tasks.criterion import mask_criterion_of
from scanloom.training.budget import Budget
from scanloom.training.ensemble import EnsembleObjective
from scanloom.training.loop import History, fit
from scanloom.training.sampling import PatchSampler, TrainingCase, find_anchors
from scanloom.training.settings import TrainingSettings
from scanloom.training.step_cost import measure_step, member_bytes, random_patches
from scanloom.training.supervised import Supervised


def report(cases: Sequence[ArrayCase], budgets: Sequence[float], device: Device, *, on_validation: bool) -> None:
    training, scored = split(cases, on_validation=on_validation)
    kind = "validation" if on_validation else "test"
    print(f"\nTraining on {len(training)} cases, and scoring {len(scored)} {kind} cases.")
    print("\n| minutes | Dice | by label | steps | networks | patch | seconds to plan | seconds to predict a case |")
    print("| --- " * 8 + "|")
    for minutes in budgets:
        started = time.perf_counter()
        plan = plan_for(training, minutes, device)
        planning = time.perf_counter() - started
        networks, history = train(training, plan, Budget(minutes, "minutes"), device)
        started = time.perf_counter()
        dices = score(scored, networks, plan, device)
        predicting = (time.perf_counter() - started) / len(scored)
        by_label, patch = ", ".join(f"{each:.3f}" for each in dices), " x ".join(map(str, plan.patch))
        cells = f"{minutes:g}", f"{np.mean(dices):.4f}", by_label, history.steps, plan.members, patch
        print("|", " | ".join(map(str, cells)), f"| {planning:.0f} | {predicting:.2f} |", flush=True)


def split(cases: Sequence[ArrayCase], *, on_validation: bool) -> tuple[list[ArrayCase], list[ArrayCase]]:
    """The cases to train on, and those to score."""
    training = [case for case in cases if not case.is_test]
    if not on_validation:
        return training, [case for case in cases if case.is_test]
    held_out = set(sorted({case.patient for case in training})[::3])
    return [case for case in training if case.patient not in held_out], [c for c in training if c.patient in held_out]


def plan_for(cases: Sequence[ArrayCase], minutes: float, device: Device) -> Plan:
    def steps_affordable(candidate: Plan) -> float:
        network = candidate.network
        sampler = random_patches(network, candidate.patch, candidate.batch)
        cost = measure_step(
            lambda: Supervised(network.build(), network, sampler, [], TrainingSettings(), device), device
        )
        return 60 * minutes / cost.seconds if cost.fits((MAX_MEMBERS - 1) * member_bytes(network)) else 0

    surveys = [CaseStats.of(case.image, case.spacing, case.label) for case in cases]
    names = [str(label) for label in range(1, 1 + max(case.label.max() for case in cases))]
    return make_plan(surveys, names, PlanSettings(), on_gpu=device.kind == "cuda", steps_affordable=steps_affordable)[0]


def preprocess(case: ArrayCase, plan: Plan) -> np.ndarray:
    return apply_transforms(chain.after_planning(plan), ScanArray(case.image, case.spacing)).array


def train(cases: Sequence[ArrayCase], plan: Plan, budget: Budget, device: Device) -> tuple[list[nn.Module], History]:
    prepared, labels = [], range(1, plan.network.classes)
    for case in cases:
        image = preprocess(case, plan)
        target = resize_labels(case.label, image.shape[1:])
        anchors = find_anchors((target == label for label in labels), target.shape)
        prepared.append(TrainingCase(image, target[None], np.ones(len(labels), bool), anchors))
    sampler = PatchSampler(prepared, plan.patch, plan.batch, plan.spacing, plan.mirror_axes, plan.warped_share)
    watched, members = sampler.draw_validation(2, np.random.default_rng(0), device.kind), []
    for seed in range(plan.members):
        torch.manual_seed(seed)
        members.append(
            Supervised(plan.network.build(), plan.network, sampler, watched, TrainingSettings(), device, seed=seed)
        )
    history = fit(EnsembleObjective(members), budget, seed=0)
    return [member.network.eval() for member in members], history


def score(cases: Sequence[ArrayCase], networks: Sequence[nn.Module], plan: Plan, device: Device) -> list[float]:
    """Each label's mean Dice, on the scans' own grids."""
    inference, exact = Inference(flip_axes=plan.mirror_axes), replace(device, is_exact=True)
    dices = []
    for case in cases:
        mask = predict(case, networks, plan, inference, exact)
        dices.append([dice(case.label == label, mask == label) for label in range(1, plan.network.classes)])
    return np.nanmean(np.array(dices, float), axis=0).tolist()


def predict(
    case: ArrayCase, networks: Sequence[nn.Module], plan: Plan, inference: Inference, device: Device
) -> np.ndarray:
    ensemble = Ensemble(networks, plan.network, plan, inference, device)
    return ensemble.predict(preprocess(case, plan), case.label.shape, mask_criterion_of(plan.network).decode)[0]
