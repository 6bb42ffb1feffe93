"""The regions of nnU-Net's dataset.json."""

import json

import numpy as np
import pytest
from samples import read_array, rows_of, write_2d_image
from test_background import audited

from scanloom.data.convert import export
from scanloom.data.labels import Label, find_labels
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.imaging.image import Image
from scanloom.imaging.segmentation import Segmentation
from scanloom.tasks.masks.prediction import Prediction

# As in KiTS: the kidney holds the masses, which are cysts, 3, and tumours, 2.
REGIONS = {"kidney": [1, 2, 3], "masses": [2, 3], "tumour": 2}


def kidney(number):
    values = np.zeros((32, 32), np.uint8)
    values[4:28, 2 + number : 24 + number] = 1
    values[6:14, 6 + number : 18 + number] = 2
    values[17:25, 6 + number : 18 + number] = 3
    return values


def write_data(folder, cases=2, labels=REGIONS, order=(1, 3, 2)):
    for number in range(cases):
        noise = np.random.default_rng(number).integers(20, size=(32, 32), dtype=np.uint8)
        write_2d_image(folder / f"imagesTr/case{number}_0000.png", noise + np.uint8([0, 80, 230, 150])[kidney(number)])
        write_2d_image(folder / f"labelsTr/case{number}.png", kidney(number))
    description = {"channel_names": {"0": "grey"}, "labels": {"background": 0, **labels}, "regions_class_order": order}
    (folder / "dataset.json").write_text(json.dumps(description))
    return folder


def test_each_region_joins_its_values(tmp_path):
    export(str(write_data(tmp_path / "data")), tmp_path / "out", DataSettings())
    row = rows_of(tmp_path / "out")[0]
    assert [column for column in row if column.startswith("label")] == [f"label_{name}" for name in REGIONS]
    for name, values in REGIONS.items():
        np.testing.assert_array_equal(
            read_array(tmp_path / "out" / row[f"label_{name}"]) > 0, np.isin(kidney(0), values)
        )


def test_the_ignore_label_is_no_region(tmp_path):
    legends, _ = audited(write_data(tmp_path, labels={"kidney": [1, 2], "tumour": [2], "ignore": 3}, order=(1, 2)))
    assert (list(legends[0].structures), legends[0].ignored_voxels) == (["kidney", "tumour"], np.sum(kidney(0) == 3))


def test_predicted_regions_are_painted_in_their_order_whatever_their_sizes(tmp_path):
    labels = find_labels(audited(write_data(tmp_path))[0], names={})
    regions = 100 * np.uint8([[[1, 1, 0, 0, 0]], [[0, 1, 1, 0, 0]], [[0, 0, 1, 1, 1]]])
    prediction = Prediction(Segmentation(regions, are_regions=True), Image(np.zeros((1, 1, 5))), labels, warnings=())
    assert prediction.image().array.tolist() == [[[1, 3, 2, 2, 2]]]
    assert list(prediction.mask_files("a")) == ["a.png"]


def test_a_predicted_label_map_is_scored_by_region(cli, tmp_path):
    data = write_data(tmp_path / "data")
    for number in range(2):  # the cysts are taken for tumours
        write_2d_image(tmp_path / f"predicted/case{number}.png", kidney(number).clip(max=2))
    scores = json.loads(cli("evaluate", data, tmp_path / "predicted", "--json").out)
    dices = {label["name"]: label["dice"] for label in scores["labels"]}
    assert dices == pytest.approx({"kidney": 1, "masses": 1, "tumour": 2 / 3}, abs=1e-3)


@pytest.mark.parametrize(
    ("labels", "cause"), [(REGIONS, "2 values for 3 regions"), ({"a": [1, 2], "b": 2}, "holds 3, which no region")]
)
def test_regions_that_do_not_fit_are_refused(tmp_path, labels, cause):
    with pytest.raises(InputError, match=cause):
        export(str(write_data(tmp_path / "data", labels=labels, order=(1, 2))), tmp_path / "out", DataSettings())


def test_a_model_that_learnt_each_value_does_not_become_one_of_regions(tmp_path):
    known = [Label(number=number, name=name, codes=[number]) for number, name in enumerate(["1", "tumour", "3"], 1)]
    with pytest.raises(InputError, match="Choose another --name"):
        find_labels(audited(write_data(tmp_path))[0], names={}, known=known)


@pytest.mark.slow
def test_a_model_of_regions_predicts_the_label_maps_values(cli, tmp_path):
    data = write_data(tmp_path / "data", cases=6)
    assert "the regions kidney, masses, tumour" in "".join(
        cli("run", data, "--out", tmp_path / "run", "--name", "kidney", "--steps", "80")
    )
    cli("predict", tmp_path / "run", data / "imagesTr/case0_0000.png", "--out", tmp_path / "masks")
    (file,) = (tmp_path / "masks").glob("*.png")
    assert np.mean(read_array(file) == kidney(0)) > 0.9
