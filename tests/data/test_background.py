"""The masks' background is what fills their borders, over the whole data set."""

import json
import re

import matplotlib.image
import numpy as np
import PIL.Image
import pytest
import SimpleITK
from samples import read_array, rows_of, write_2d_image, write_nifti, write_sheet

from scanloom.data.audit.audit import audit_cases
from scanloom.data.case import describe_case
from scanloom.data.convert import export
from scanloom.data.labels import Label, find_labels
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError

SHAPE = (32, 40)
ROWS, COLUMNS = np.indices(SHAPE)
RED, GREEN, BLUE, BLACK, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)


def eye(number):
    """A disc, 1, around a cup, 2."""
    distance = np.hypot(ROWS - 15, COLUMNS - 16 - number)
    return np.uint8(distance < 10) + (distance < 5)


EYES = [eye(number) for number in range(5)]


def write_data(folder, masks, suffix=".png"):
    for number, mask in enumerate(masks):
        noise = np.random.default_rng(number).integers(255, size=np.shape(mask)[:2], dtype=np.uint8)
        write_2d_image(folder / f"images/case{number:02}.png", noise)
        write_2d_image(folder / f"labels/case{number:02}{suffix}", np.uint8(mask))
    return folder


def painted(colours, masks=EYES):
    return [np.uint8(colours)[mask] for mask in masks]


def converted(data, column="label", **settings):
    out = data.with_name("out")
    export(str(data), out, DataSettings(**settings), overwrite=True)
    return np.array([read_array(out / row[column]) for row in rows_of(out)])


def audited(folder, known=(), **settings):
    settings = DataSettings(**settings)
    data = open_data(str(folder), settings)
    cases = [describe_case(load_case(data, source, settings), index) for index, source in enumerate(data.sources)]
    result = audit_cases(data, cases, [], settings, known)
    return [case.legend for case in result.cases], " ".join(str(each) for each in result.findings)


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".gif", ".tif"])
@pytest.mark.parametrize(
    ("colours", "numbers"),
    [
        ([255, 128, 0], [0, 128, 255]),
        ([255, 0, 0], [0, 1, 1]),
        ([WHITE, BLUE, RED], [0, 1, 2]),
        ([WHITE, BLUE, BLACK], [0, 1, 2]),
    ],
)
def test_a_white_background_is_no_label(tmp_path, suffix, colours, numbers):
    masks = [*EYES, 0 * EYES[0]]
    found = converted(write_data(tmp_path / "data", painted(colours, masks), suffix))
    # A GIF is indexed, and its indices may be the labels. The two labels must be kept apart in any case.
    if suffix == ".gif":
        numbers = [0, found[0][15, 8], found[0][15, 16]]
        assert len(set(numbers)) == len(set(colours))
    np.testing.assert_array_equal(found, painted(numbers, masks))


@pytest.mark.parametrize("name", ["viridis", "jet", "magma", "tab10", "gray_r"])
def test_a_colour_maps_first_colour_is_the_background(tmp_path, name):
    masks = [*EYES, 0 * EYES[0]]
    data = write_data(tmp_path / "data", masks)
    for number, mask in enumerate(masks):
        matplotlib.image.imsave(data / f"labels/case{number:02}.png", mask, cmap=name, vmin=0, vmax=2)
    found = converted(data)
    np.testing.assert_array_equal(found, painted([0, found[0][15, 8], found[0][15, 16]], masks))
    assert len(np.unique(found)) == 3


@pytest.mark.parametrize("opacity", [255, 100])
@pytest.mark.parametrize(("ink", "numbers"), [([GREEN, RED], [0, 1, 2]), ([BLACK, BLACK], [0, 1, 1])])
def test_what_is_transparent_is_background_whatever_lies_under_it(tmp_path, ink, numbers, opacity):
    under = np.random.default_rng(0).integers(1, 256, size=(*SHAPE, 3))
    masks = [*EYES, 0 * EYES[0]]
    layers = [
        np.dstack([np.where(mask[..., None], np.uint8([BLACK, *ink])[mask], under), (mask > 0) * opacity])
        for mask in masks
    ]
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", layers)), painted(numbers, masks))


def test_a_colour_that_a_png_names_as_transparent_is_background(tmp_path):
    stripes = [np.uint8(COLUMNS > 5)]  # the label takes most of the border
    data = write_data(tmp_path / "data", stripes)
    PIL.Image.fromarray(painted([BLUE, RED], stripes)[0]).save(data / "labels/case00.png", transparency=BLUE)
    np.testing.assert_array_equal(converted(data), stripes)


TOUCHING = {
    "layers": ROWS // 4,
    "numbers with no background": 1 + (eye(0) > 0),
    "numbers around a hole": eye(0) == 0,
    "layers in greys": np.uint8([0, 60, 120, 255])[ROWS // 8],
    "a tight crop": 255 * (np.hypot((ROWS - 15.5) / 16, (COLUMNS - 19.5) / 20) < 1),
    "all but the corners": 255 * (np.hypot((ROWS - 15.5) / 16, (COLUMNS - 19.5) / 20) < 1.33),
    "cells between black lines": 255 * ((ROWS % 10 != 4) & (COLUMNS % 10 != 4)),
    "wholly marked": np.full(SHAPE, 255),
}


@pytest.mark.parametrize("kind", TOUCHING)
def test_labels_may_touch_or_fill_the_borders(tmp_path, kind):
    legends, said = audited(write_data(tmp_path, [TOUCHING[kind]] * 3))
    values, counts = np.unique(np.uint8(TOUCHING[kind]), return_counts=True)
    assert legends[0].codes == {value: count for value, count in zip(values, counts, strict=True) if value}
    assert "background" not in said


def test_tiles_that_lie_wholly_in_a_tumour_do_not_make_it_the_background(tmp_path):
    masks = [np.ones(SHAPE, np.uint8)] * 20 + [np.uint8(COLUMNS > 20), np.uint8(ROWS < 9)]
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", painted([0, 255], masks))), masks)


def test_a_lesion_on_white_may_touch_the_border(tmp_path):
    masks = [np.uint8(mask > 0) for mask in EYES] + [np.uint8(COLUMNS < 30)]
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", painted([255, 0], masks))), masks)


def test_an_unclear_background_is_refused_and_one_setting_settles_it(tmp_path):
    thirds = [np.uint8(COLUMNS // 14)] * 2
    data = write_data(tmp_path / "data", painted([BLUE, GREEN, RED], thirds))
    with pytest.raises(InputError, match=r"No value fills .*data\.background"):
        converted(data)
    np.testing.assert_array_equal(converted(data, background="#00ff00"), painted([1, 0, 2], thirds))
    np.testing.assert_array_equal(converted(data, background="0"), painted([1, 2, 3], thirds))
    with pytest.raises(InputError, match="No mask has the value 7"):
        converted(data, background="7")


def test_the_background_can_be_set_on_the_command_line(cli, tmp_path):
    data = write_data(tmp_path / "data", painted([BLUE, GREEN, RED], [np.uint8(COLUMNS // 14)]))
    assert "background is #00ff00" in cli("check", data, "--json", "--set", "data.background=#00ff00").out
    assert "background is" not in cli("check", data, "--json", "--set", "data.background=0").out


def test_the_checks_thumbnails_mark_the_labels_and_not_the_background(cli, tmp_path):
    pictures = []
    for name, colours in ("white", [255, 128, 0]), ("black", [0, 128, 255]):
        cli("check", write_data(tmp_path / name, painted(colours)), "--out", tmp_path / f"{name}.html")
        pictures.append(set(re.findall(r"image/png;base64,([^\"]+)", (tmp_path / f"{name}.html").read_text())))
    assert len(pictures[0]) == len(EYES)
    assert pictures[0] == pictures[1]


def test_an_inverted_mask_among_others_is_named(tmp_path):
    _, said = audited(write_data(tmp_path, painted([0, 255, 255]) + painted([255, 0, 0])[:1]))
    assert "5 masks on black, and 1 on 255. The fewer are case05." in said


def test_colours_may_be_on_white_in_some_masks_and_on_black_in_others(tmp_path):
    data = write_data(tmp_path / "data", painted([WHITE, BLUE, RED]) + painted([BLACK, BLUE, RED]))
    np.testing.assert_array_equal(converted(data), EYES + EYES)


def test_dataset_json_names_the_values_as_they_are_stored(tmp_path):
    data = write_data(tmp_path / "data", painted([255, 128, 0]))
    (data / "dataset.json").write_text(json.dumps({"labels": {"background": 255, "disc": 128, "cup": 0}}))
    converted(data)
    assert json.loads((tmp_path / "out/dataset.json").read_text())["labels"] == {"128": "disc", "255": "cup"}
    (data / "dataset.json").write_text(json.dumps({"labels": {"disc": 128, "retina": 255}}))
    np.testing.assert_array_equal(converted(data), painted([255, 128, 0]))


def test_a_model_that_learnt_the_white_background_as_a_label_does_not_change_in_silence(tmp_path):
    data = write_data(tmp_path, painted([255, 128, 0]))
    old = [Label(number=code, name=str(code), codes=[code]) for code in (128, 255)]
    assert "would change their meaning" in audited(data, old)[1]
    assert audited(data, old, background="0")[0][0].codes[255] == np.sum(EYES[0] == 0)

    new = [Label.model_validate_json(each.model_dump_json()) for each in find_labels(audited(data)[0], names={})]
    legends, said = audited(data, new)
    assert legends[0].codes[255] == np.sum(EYES[0] == 2)
    assert "meaning" not in said
    assert "would change their meaning" in audited(data, new, background="0")[1]


@pytest.mark.parametrize("predicted", [[255, 128, 0], [0, 128, 255]])
def test_predictions_are_scored_on_the_truths_background_or_on_black(cli, tmp_path, predicted):
    data = write_data(tmp_path / "data", painted([255, 128, 0]))
    masks = write_data(tmp_path / "predicted", painted(predicted)) / "labels"
    scores = json.loads(cli("evaluate", data, masks, "--json").out)
    assert [label["dice"] for label in scores["labels"]] == [1, 1]


def test_white_predictions_are_the_only_colour_of_a_colour_map(cli, tmp_path):
    data = write_data(tmp_path / "data", painted([BLUE, RED, RED]))
    masks = write_data(tmp_path / "predicted", painted([0, 255, 255])) / "labels"
    assert [label["dice"] for label in json.loads(cli("evaluate", data, masks, "--json").out)["labels"]] == [1]


def test_a_model_that_learnt_the_white_under_a_transparent_layer_does_not_change_in_silence(tmp_path):
    data = write_data(tmp_path, painted([(*WHITE, 0), (*BLACK, 255), (*BLACK, 255)]))
    assert "another --name" in audited(data, [Label(number=1, name="1", codes=[255])])[1]
    legends, said = audited(data, find_labels(audited(data)[0], names={}))
    assert legends[0].codes == {255: np.count_nonzero(EYES[0])}
    assert "another --name" not in said


def test_a_white_file_among_regions_in_colour_on_white_is_not_read_as_wholly_marked(tmp_path):
    data = write_data(tmp_path / "data", painted([WHITE, RED, RED], [EYES[0], 0 * EYES[0]]))
    rows = [{"image": f"images/case0{number}.png", "label_disc": f"labels/case0{number}.png"} for number in (0, 1)]
    write_sheet(data / "cases.csv", rows)
    with pytest.raises(InputError, match="case01 is wholly white"):
        converted(data, "label_disc")
    np.testing.assert_array_equal(converted(data, "label_disc", exclude=("case01",)), [255 * (EYES[0] > 0)])


def test_a_prediction_that_marks_all_but_the_lesion_is_not_inverted(cli, tmp_path):
    data = write_data(tmp_path / "data", painted([0, 255, 255]))
    masks = write_data(tmp_path / "predicted", painted([255, 0, 0])) / "labels"
    assert json.loads(cli("evaluate", data, masks, "--json").out)["labels"][0]["dice"] == 0


@pytest.mark.parametrize("colours", [[255, 0], [(68, 1, 84), (253, 231, 36)], [0, 255]])
def test_the_files_of_regions_may_have_such_backgrounds_too(tmp_path, colours):
    data = write_data(tmp_path / "data", EYES)
    cups = [np.uint8(mask == 2) for mask in EYES[:-1]] + [0 * EYES[0]]
    rows = []
    for number, (mask, cup) in enumerate(zip(EYES, cups, strict=True)):
        files = {
            f"label_{name}": write_2d_image(data / f"{name}/{number}.png", np.uint8(colours)[np.uint8(region)])
            for name, region in (("disc", mask > 0), ("cup", cup))
        }
        rows.append({"image": f"images/case{number:02}.png", **files})
    write_sheet(data / "cases.csv", rows)
    np.testing.assert_array_equal(converted(data, "label_cup"), painted([0, 255], cups))


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz", ".mha"])
@pytest.mark.parametrize("columns", [32, 40])
def test_a_volume_of_one_slice_labels_a_2d_image(tmp_path, suffix, columns):
    mask = eye(3)[:, :columns]
    data = write_data(tmp_path / "data", [mask])
    (data / "labels/case00.png").unlink()
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(mask[None]), data / f"labels/case00{suffix}")
    np.testing.assert_array_equal(converted(data), [mask])


def test_a_slice_that_was_cropped_to_its_labels_is_put_back(tmp_path):
    data = write_data(tmp_path / "data", EYES[:1])
    (data / "labels/case00.png").unlink()
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(EYES[0][None])[3:30, 5:26], data / "labels/case00.nrrd")
    np.testing.assert_array_equal(converted(data), EYES[:1])


def test_a_slice_with_no_geometry_is_placed_by_its_shape_or_refused(tmp_path):
    for name, mask in ("oblong", eye(3)), ("square", eye(3)[:, :32]):
        write_2d_image(tmp_path / name / "images/a.png", mask)
        write_nifti(tmp_path / name / "labels/a.nii.gz", mask[..., None], np.eye(4))
    np.testing.assert_array_equal(converted(tmp_path / "oblong"), [eye(3)])
    with pytest.raises(InputError, match="rows cannot be told from its columns"):
        converted(tmp_path / "square")


@pytest.mark.slow
def test_a_model_trained_on_black_lesions_marks_the_lesion_and_trains_again(cli, tmp_path):
    lesions = [np.uint8(eye(number) > 0) for number in range(6)]
    data = write_data(tmp_path / "data", painted([255, 0], lesions))
    for number, lesion in enumerate(lesions):
        noise = np.random.default_rng(number).integers(60, size=SHAPE, dtype=np.uint8)
        write_2d_image(data / f"images/case{number:02}.png", noise + 150 * lesion)
    cli("run", data, "--out", tmp_path / "run", "--name", "on-white", "--steps", "40")
    cli("predict", tmp_path / "run", data / "images/case00.png", "--out", tmp_path / "masks")
    assert np.mean((read_array(tmp_path / "masks/case00.png") > 0) == lesions[0]) > 0.9
    cli("run", data, "--out", tmp_path / "again", "--name", "on-white", "--steps", "1")
