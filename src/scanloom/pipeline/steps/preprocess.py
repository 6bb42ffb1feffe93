"""Step: apply the plan to the training and validation cases, and store them for sampling."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scanloom.data.audit.findings import NAMES_IN_A_LINE
from scanloom.data.case import Case
from scanloom.data.settings import name_key
from scanloom.errors import InputError, about, collecting
from scanloom.imaging.spacing_limits import require_plausible_spacing
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.plan import Planned
from scanloom.pipeline.steps.super_resolve import SuperResolved, read_enhanced
from scanloom.pipeline.working_set import Limits, case_files, working_set
from scanloom.planning import chain
from scanloom.planning.plan import Plan
from scanloom.planning.settings import within_slices
from scanloom.portable.transforms.transform import apply_transforms
from scanloom.progress import track
from scanloom.storage.case_files import CaseFiles
from scanloom.storage.copies import disk_limit_bytes
from scanloom.storage.store import Manifest
from scanloom.tasks.task import task_named
from scanloom.training.budget import Budget
from scanloom.training.sampling import PatchSampler, find_anchors

BYTES_PER_VOXEL = 4


class Prepared(Manifest):
    plan: Plan
    budget: Budget
    searches: bool
    slice_axis: int | None
    stored_bytes: int  # the total size of the prepared cases
    classes: dict[int, str]  # each prepared case's class, by case index; "" for a case without a class

    def read_image(self, run: Run, case: Case) -> np.ndarray:
        return np.load(run.store.borrow(self.key, case_files(case.index)[0]))

    def sampler(self, run: Run, cases: Sequence[Case]) -> PatchSampler:
        plan = self.plan
        drawn = task_named(plan.network.task.name).cases_to_draw(cases)
        on_disk = working_set(run.store, self.key, self.classes, self._limits(run))
        settings = run.config.training
        spacing = plan.spacing or (1, 1)
        return PatchSampler(
            on_disk.cases([case.index for case in drawn]),
            plan.patch,
            plan.batch,
            # For a slice-wise network, an infinite spacing keeps spatial augmentation within the slices.
            tuple(math.inf if axis == plan.network.slice_axis else step for axis, step in enumerate(spacing)),
            plan.mirror_axes,
            plan.warped_share,
            varies_intensities=settings.vary_intensities,
            grid_crop=within_slices(settings.crop, self.slice_axis) if settings.crop else None,
            layer_axis=plan.layer_axis,
        )

    def _limits(self, run: Run) -> Limits | None:
        if not run.store.is_remote or self.stored_bytes <= disk_limit_bytes():
            return None
        # Each step may download as many bytes as one batch holds. A larger batch takes longer, so bandwidth stays low.
        voxels = self.plan.batch * self.plan.network.channels * math.prod(self.plan.patch)
        return Limits(disk_limit_bytes(), BYTES_PER_VOXEL * voxels, run.config.seed)


def preprocess(run: StepRun, split: Split, resolved: SuperResolved, planned: Planned) -> Prepared:
    key = run.key()

    def make(folder: Path) -> Prepared:
        _require_plausible_spacings(split, planned.plan)
        files = CaseFiles(run.store, key)
        labels = range(1, len(split.labels) + 1)
        raters = split.raters if planned.plan.network.raters else []
        for case in track(split.fitting, "Preprocessing"):
            names = case_files(case.index)
            if files.are_uploaded(*names):
                continue
            scan = read_enhanced(run, split, resolved, case)
            image = apply_transforms(chain.after_planning(planned.plan), scan).array
            target = split.read_target(run, case, image.shape[1:])
            known = np.array([label not in target.unknown for label in labels])
            anchors = find_anchors(map(target.mask, labels), target.shape)
            values = target.values
            for rater in raters:
                rated = split.read_target(run, case, image.shape[1:], rater)
                values = np.concatenate([values, rated.values])
                known = np.append(known, [label not in rated.unknown for label in labels])
            for name, array in zip(names, (image, values, known, anchors), strict=True):
                np.save(folder / name, array)
            files.upload(*names)
        return Prepared(
            key=key,
            plan=planned.plan,
            budget=planned.budget,
            searches=planned.searches,
            slice_axis=split.slice_axis,
            stored_bytes=sum(size for name, size in run.store.sizes(key).items() if name.endswith(".npy")),
            classes={case.index: name_key(case.class_name) for case in split.fitting},
        )

    return run.store.reuse_or_make(Prepared, key, make)


def _require_plausible_spacings(split: Split, plan: Plan) -> None:
    """The audit has checked against the median spacing, but `plan.spacing` or a warm start may give another."""
    problems: list[str] = []
    for case in *split.fitting, *split.test:
        with collecting(problems), about(case.name):
            require_plausible_spacing(case.shape, case.spacing, case.shear, target=plan.spacing)
    if problems:
        raise InputError(*problems[:NAMES_IN_A_LINE], "If those spacings are right, correct plan.spacing.")
