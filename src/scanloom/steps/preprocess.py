"""Step: apply the plan to the training and validation cases, and store them for sampling."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

from scanloom.cases.case import Case
from scanloom.cases.settings import name_key
from scanloom.preprocess.plan import Plan
from scanloom.preprocess.settings import within_slices
from scanloom.progress import track
from scanloom.steps.cohort import Split
from scanloom.steps.plan import Planned
from scanloom.steps.run_folder import Run
from scanloom.steps.super_resolve import SuperResolved, read_enhanced
from scanloom.storage.store import Manifest, Store, step_key
from scanloom.training.budget import Budget
from scanloom.training.sampling import PatchSampler, TrainingCase, find_anchors

PARTS = ("image", "target", "known", "anchors")
OPEN_CASES = 32  # each holds two file descriptors, of which macOS allows 256


class Prepared(Manifest):
    plan: Plan
    budget: Budget
    searches: bool
    slice_axis: int | None
    stored_bytes: int  # of all prepared cases together

    def read_image(self, run: Run, case: Case) -> np.ndarray:
        return np.load(run.store.fetch(self.key, _file(case.index, "image")))

    def sampler(self, run: Run, cases: Sequence[Case]) -> PatchSampler:
        plan = self.plan
        stored = _StoredCases(run.store, self.key, _balanced(cases) if plan.network.kind == "classifier" else cases)
        for case, part in product(cases, PARTS):  # now, outside the budget
            run.store.fetch(self.key, _file(case.index, part))
        settings, spacing = run.config.training, plan.spacing or (1, 1)
        return PatchSampler(
            stored,
            plan.patch,
            plan.batch,
            # A network of slices is never shown one that was made by a warp across them.
            tuple(math.inf if axis == plan.network.slice_axis else step for axis, step in enumerate(spacing)),
            plan.mirror_axes,
            plan.warped_share,
            varies_intensities=settings.vary_intensities,
            grid_crop=settings.crop and within_slices(settings.crop, self.slice_axis),
            layer_axis=plan.layer_axis,
        )


def preprocess(run: Run, split: Split, resolved: SuperResolved, planned: Planned) -> Prepared:
    key = step_key("preprocess", planned)

    def make(folder: Path) -> Prepared:
        for case in track(split.fitting, "Preprocessing"):
            image = planned.plan.apply(read_enhanced(run, split, resolved, case))
            target, labels = split.read_target(run, case, image.shape[1:]), range(1, len(split.labels) + 1)
            known = np.array([label not in target.unknown for label in labels])
            anchors = find_anchors(map(target.mask, labels), target.shape)
            values = target.values
            for rater in split.raters if planned.plan.network.raters else ():
                rated = split.read_target(run, case, image.shape[1:], rater)
                values = np.concatenate([values, rated.values])
                known = np.append(known, [label not in rated.unknown for label in labels])
            for part, array in zip(PARTS, (image, values, known, anchors), strict=True):
                np.save(folder / _file(case.index, part), array)
        return Prepared(
            key=key,
            plan=planned.plan,
            budget=planned.budget,
            searches=planned.searches,
            slice_axis=split.slice_axis,
            stored_bytes=sum(file.stat().st_size for file in folder.glob("*.npy")),
        )

    return run.store.reuse_or_make(Prepared, key, make)


def _file(index: int, part: str) -> str:
    return f"{index}-{part}.npy"


def _balanced(cases: Sequence[Case]) -> list[Case]:
    """The rarer classes' cases are repeated, so that each class is drawn as often."""
    groups = defaultdict(list)
    for case in cases:
        groups[name_key(case.class_name)].append(case)
    most = max(map(len, groups.values()))
    return [case for group in groups.values() for case in islice(cycle(group), most)]


class _StoredCases:
    """Maps a case's files when it is drawn, so that neither memory nor open files grow with the data."""

    def __init__(self, store: Store, key: str, cases: Sequence[Case]) -> None:
        self._store, self._key, self._cases = store, key, cases
        self._open = lru_cache(OPEN_CASES)(self._map)

    def __len__(self) -> int:
        return len(self._cases)

    def __getitem__(self, position: int) -> TrainingCase:
        return self._open(self._cases[position].index)

    def _map(self, index: int) -> TrainingCase:
        files = [self._store.fetch(self._key, _file(index, part)) for part in PARTS]
        image, target = (np.asarray(np.load(file, mmap_mode="r")) for file in files[:2])
        return TrainingCase(image, target, *map(np.load, files[2:]))
