import numpy as np
import pytest
from samples import rows_of, write_nifti

import scanloom
from scanloom.data.phantoms import make_phantom
from scanloom.errors import InputError
from scanloom.imaging.spacing_limits import require_plausible_spacing
from scanloom.inference.model import Model


def is_refused(shape, spacing, target):
    try:
        require_plausible_spacing(shape, spacing, None, target=target)
    except InputError:
        return True
    return False


@pytest.mark.parametrize(
    ("shape", "spacing", "target", "expected"),
    [
        ((512, 512, 3200), (0.98, 0.98, 0.625), (0.5, 0.5, 0.5), False),  # a whole-body CT
        ((512, 512, 60), (0.98, 0.98, 10), (0.4, 0.4, 0.4), False),  # thick slices
        ((200, 200, 500), (4, 4, 4), (0.7, 0.7, 0.7), False),  # PET
        ((1024, 1024, 40), (0.15, 0.15, 0.2), (4.7, 4.7, 10), False),  # a thin slab at high resolution
        ((512, 512, 1), (1, 1, 1000), (1, 1, 1), False),  # a single slice is not resampled
        ((8000, 8000), (1, 1), (1, 1), False),  # a placeholder for a spacing, as in training
        ((64, 64, 64), (19, 19, 19), (1, 1, 1), True),
        ((64, 64, 64), (10, 10, 10), (1, 1, 1), True),  # centimetres
        ((20, 20, 20), (1000, 1000, 1000), (1, 1, 1), True),  # metres
        ((256, 256, 256), (5, 5, 5), (1, 1, 1), True),
        ((512, 512, 100), (1, 1, 50), (1, 1, 2.5), True),
        ((2000, 2000), (1, 1), (0.1, 0.1), True),
        ((512, 512, 100), (0.0007, 0.0007, 0.0025), (1, 1, 1), True),
        ((512, 512, 100), (1, 1, 1e-6), (1, 1, 1), True),
    ],
)
def test_real_scans_pass_and_wrong_units_do_not(shape, spacing, target, expected):
    assert is_refused(shape, spacing, target) == expected


@pytest.mark.slow
def test_each_command_names_the_scan_and_goes_on(cli, tmp_path, monkeypatch):
    data = tmp_path / "spacings"
    steps = {f"good{letter}": 1 for letter in "abcdef"} | {"huge": 1000, "tiny": 0.001}
    for number, (name, step) in enumerate(steps.items()):
        arrays = make_phantom((20, 20, 20), np.random.default_rng(number))
        for folder, array in zip(("images", "labels"), arrays, strict=True):
            write_nifti(data / folder / f"{name}.nii.gz", array.astype(np.int16), np.diag([step, step, step, 1.0]))

    said = cli("check", data, status=2).out
    assert "error: huge: its spacing" in said and "error: tiny: its spacing" in said
    command = "run", data, "--out", tmp_path / "run", "--steps", 1
    assert "huge: its spacing" in cli(*command, status=2).err
    command += "--set", "data.skip_bad_cases=true"
    cli(*command)

    predict = "predict", tmp_path / "run", data / "images", "--out"
    said = cli(*predict, tmp_path / "masks", status=2).err
    assert "huge.nii.gz: its spacing" in said and "tiny.nii.gz: its spacing" in said
    assert len({row["case"] for row in rows_of(tmp_path / "masks", "volumes.csv")}) == 6
    with pytest.raises(InputError, match=r"huge\.nii\.gz: its spacing"):
        scanloom.load_model(tmp_path / "run").predict(data / "images/huge.nii.gz")

    monkeypatch.setattr(Model, "prepare", lambda *_: np.empty(1 << 55))
    said = cli(*predict, tmp_path / "none", status=2).err
    assert said.count("memory ran out on this scan") == 6 and "plan.batch" not in said
