"""Step: audit every case, and store it as arrays along the standard axes."""

from pathlib import Path

import numpy as np

from scanloom.cases.audit import Case, LoadedCase, audit, widest_inputs
from scanloom.cases.patients import require_known_patients
from scanloom.imaging.geometry import to_standard_axes
from scanloom.progress import say
from scanloom.steps.fingerprint import Listed
from scanloom.steps.run_folder import Run
from scanloom.storage.store import Manifest, step_key


class Converted(Manifest):
    fingerprint: str
    cases: list[Case]
    inputs: dict[str, int]
    label_names: dict[int, str]


def convert(run: Run, listed: Listed) -> Converted:
    data, settings = listed.data, run.config.data
    key = step_key("convert", listed.fingerprint, settings.patient_pattern, settings.fill_nan)

    def make(folder: Path) -> Converted:
        def keep(loaded: LoadedCase) -> None:
            arrays = [np.asarray(loaded.mask), *(image.array for image in loaded.images)]
            standard = [to_standard_axes(array, loaded.images[0].affine) for array in arrays]
            np.savez(case_file(folder, loaded.case), *map(np.ascontiguousarray, standard))

        cases = audit(data, settings, keep, need_labels=True)
        if not settings.patient_pattern:
            are_slices = any(case.is_one_slice for case in cases)
            require_known_patients(data, [case.patient for case in cases], are_slices=are_slices)
        inputs = widest_inputs(cases)
        return Converted(
            key=key, fingerprint=listed.fingerprint, cases=cases, inputs=inputs, label_names=data.label_names
        )

    converted = run.store.reuse_or_make(Converted, key, make)
    if noted := sum(bool(case.notes) for case in converted.cases):
        say(f"{noted} case(s) needed a decision as they were read; the report lists them.")
    return converted


def case_file(folder: Path, case: Case) -> Path:
    """It holds the mask's codes, then an array for each input."""
    return folder / f"{case.index}.npz"
