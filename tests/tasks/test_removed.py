"""What post-processing removes, and where users see it, from a trained model to the files."""

import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from samples import oblique_affine, read_array, rows_of, write_2d_image

import scanloom
from scanloom.data.labels import Label
from scanloom.imaging.geometry import to_standard_axes
from scanloom.imaging.image import Image
from scanloom.inference.export.folder import export_model
from scanloom.portable.postprocess import Erased
from scanloom.registry.pyfunc import ServedModel
from scanloom.tasks.masks.removed import MAX_LISTED, Removed, list_removed

STORED = Path(__file__).parents[1] / "stored/0.1/pictures"
LABELS = [Label(number=1, name="tumour", codes=[1])]


@pytest.fixture
def two_organs(tmp_path):
    """Two of the stored model's training pictures, side by side."""
    pictures = [read_array(STORED / f"data/images/phantom0{number}.png") for number in (0, 1)]
    return write_2d_image(tmp_path / "two.png", np.hstack(pictures))


def test_a_model_of_format_5_keeps_its_filter_and_lists_what_it_erased(cli, tmp_path, two_organs):
    model = scanloom.load_model(STORED / "run")
    assert (model.spec.format, model.spec.largest_component, model.spec.erases_unenclosed) == (6, [1, 2], True)
    mask = model.predict(two_organs)
    assert any("post-processing erased" in warning for warning in mask.notes)

    cli("predict", STORED / "run", two_organs, "--out", tmp_path / "out")
    organ = rows_of(tmp_path / "out", "volumes.csv")[0]
    assert list(organ)[:6] == ["case", "label", "voxels", "millilitres", "square_millimetres", "warnings"]
    assert organ["removed"].startswith(mask.removed[0].describe()) and "post-processing erased" in organ["warnings"]

    served = ServedModel()
    served.load_context(SimpleNamespace(artifacts={"model": STORED / "run/model"}))
    answer = served.predict(None, pd.DataFrame({"image": [two_organs.read_bytes()], "filename": ["two.png"]}))
    assert [each["voxels"] for each in json.loads(answer["removed"][0])] == [each.voxels for each in mask.removed]

    model.spec.largest_component = []
    unfiltered = model.predict(two_organs)
    erased = unfiltered.array[0] != mask.array[0]
    assert erased.sum() == sum(each.voxels for each in mask.removed) > 100 and unfiltered.removed == ()
    assert unfiltered.array[0][mask.removed[0].centre] and not mask.array[0][mask.removed[0].centre]


def test_a_table_of_release_0_1_gains_the_column(cli, tmp_path, two_organs):
    out = shutil.copytree(STORED / "masks", tmp_path / "out")
    cli("predict", STORED / "run", two_organs, "--out", out)
    rows = [(row["case"], bool(row["removed"])) for row in rows_of(out, "volumes.csv") if row["label"] == "organ"]
    assert rows == [("phantom00", False), ("two", True)]


@pytest.mark.slow
def test_an_export_removes_and_lists_the_same(tmp_path, two_organs):
    model = scanloom.load_model(STORED / "run")
    export_model(model, tmp_path / "onnx")
    exported = runpy.run_path(tmp_path / "onnx/apply.py")["ExportedModel"]()
    theirs, erased = exported.predict_with_removed(read_array(two_organs)[None])
    own = model.predict(two_organs)
    assert np.count_nonzero(theirs != own.array[0]) <= 1
    assert erased[0].voxels.max() == pytest.approx(own.removed[0].voxels, abs=1)


def test_a_centre_is_an_index_into_the_scans_own_array():
    scan = Image(np.zeros((1, 4, 5, 6)), oblique_affine()[:, [2, 0, 1, 3]] * [-1, 1, -1, 1])
    scan.array[0, 1, 2, 4] = 1
    centres = np.argwhere(to_standard_axes(scan.array, scan.affine)[0])
    erased = Erased(1, np.array([1]), np.array([0.6]), centres)
    assert list_removed([erased], LABELS, scan) == (Removed("tumour", 1, 0.6, (1, 2, 4)),)


def test_many_components_are_summed_up_after_the_largest():
    erased = Erased(1, np.arange(1, MAX_LISTED + 4), np.full(MAX_LISTED + 3, 0.6), np.zeros((MAX_LISTED + 3, 2), int))
    first, *_, last = list_removed([erased], LABELS, Image(np.zeros((1, 2, 2))))
    assert first.describe() == "13 voxels with confidence 0.60 at (0, 0)"
    assert last.describe() == "6 voxels with confidence 0.60 in 3 other components"


@pytest.mark.slow
def test_a_second_lesion_is_kept_though_every_training_patient_had_one(tmp_path):
    random = np.random.default_rng(0)

    def disc(centre, radius):
        return np.hypot(*(np.indices((48, 48)) - np.reshape(centre, (2, 1, 1)))) <= radius

    def picture(mask):
        return random.normal(50 + 150 * mask, 25).clip(0, 255).astype(np.uint8)

    for number in range(50):
        mask = disc(random.uniform(8, 40, 2), random.uniform(5, 7))
        write_2d_image(tmp_path / f"data/images/case{number:03}.png", picture(mask))
        write_2d_image(tmp_path / f"data/labels/case{number:03}.png", mask.astype(np.uint8))
    scanloom.run(tmp_path / "data", tmp_path / "run", name="one-lesion", steps=60)
    first, second = disc((12, 14), 6.5), disc((35, 33), 4)
    model = scanloom.load_model(tmp_path / "run")
    mask = model.predict(write_2d_image(tmp_path / "two.png", picture(first | second)))
    assert mask.array[0][second].mean() > 0.8 and mask.notes == ()
    assert "inverted" in model.predict(write_2d_image(tmp_path / "negative.png", 255 - picture(first))).notes[0]
