"""Indexed masks mean what they show, unless their indices are the labels."""

import json

import numpy as np
import PIL.Image
import pydicom
import pytest
from samples import oblique_affine, read_array, write_2d_image, write_dicom

from scanloom.data.audit.audit import audit_cases
from scanloom.data.case import describe_case
from scanloom.data.labels import Label
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.imaging.io.masks import read_region
from scanloom.imaging.palette import code_of

BLACK, WHITE, GREY = (0, 0, 0), (255, 255, 255), (128, 128, 128)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
CASES = 6


def classes_of(number, labels=2):
    """Label 1 above label 2. Some cases lack one of the two."""
    classes = np.zeros((16, 16), np.uint8)
    classes[2:6, 2 + number : 7 + number] = labels == 1 or number % 3 != 1
    if labels == 2 and number % 3 != 2:
        classes[9:12, 3 + number : 7 + number] = 2
    return classes


def save_indexed(path, classes, colours, order=None, **options):
    """`colours` are those of the classes, and `order` lists the classes as the palette does."""
    order = list(range(len(colours)) if order is None else order)
    indices = np.uint8([order.index(each) if each in order else 0 for each in range(len(colours))])
    image = PIL.Image.fromarray(indices[classes])
    image.putpalette([value for each in order for value in colours[each]])
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


def write_masks(folder, save, *, labels=2, suffix=".png", names=None):
    for number in range(CASES):
        noise = np.random.default_rng(number).integers(255, size=(16, 16), dtype=np.uint8)
        write_2d_image(folder / f"images/case{number}.png", noise)
        save(folder / f"labels/case{number}{suffix}", classes_of(number, labels), number)
    if names:
        (folder / "dataset.json").write_text(json.dumps({"labels": names}))
    return folder


def own_palettes(colours):
    def save(path, classes, number):
        save_indexed(path, classes, colours, np.random.default_rng(number).permutation(np.unique(classes)).tolist())

    return save


def one_palette(colours, order=None):
    return lambda path, classes, _: save_indexed(path, classes, colours, order)


def as_rgb(colours):
    return lambda path, classes, _: write_2d_image(path, np.uint8(colours)[classes])


def mostly(usual, first):
    return lambda path, classes, number: (usual if number else first)(path, classes, number)


def assert_read_as(cli, data, numbers):
    """`numbers` are the label numbers that the classes must get."""
    out = data.with_name("converted")
    cli("convert", data, "--out", out)
    for number in range(CASES):
        expected = np.uint8(numbers)[classes_of(number, len(numbers) - 1)]
        np.testing.assert_array_equal(read_array(out / f"labels/case{number}.png"), expected)


def test_two_tools_palettes_for_the_same_indices_give_the_same_labels(cli, tmp_path):
    tools = [BLACK, (128, 0, 0), (0, 128, 0), (128, 128, 0)], [BLACK, RED, GREEN, BLUE]
    data = write_masks(tmp_path / "data", lambda path, classes, n: save_indexed(path, classes, tools[n % 2]))
    assert_read_as(cli, data, [0, 1, 2])


def audited(folder, known=(), **settings):
    settings = DataSettings(**settings)
    data = open_data(str(folder), settings)
    labels = [Label(number=number, name=str(number), codes=[code]) for number, code in enumerate(known, 1)]
    cases = [describe_case(load_case(data, source, settings), index) for index, source in enumerate(data.sources)]
    return audit_cases(data, cases, [], settings, labels)


def errors_of(result):
    return " ".join(finding.problem for finding in result.findings if finding.severity == "error")


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp", ".tif"])
@pytest.mark.parametrize("colours", [[BLACK, WHITE], [BLACK, RED], [WHITE, BLACK], [BLUE, RED]])
@pytest.mark.parametrize("order", ["label first", "own"])
def test_a_lesion_is_the_label_wherever_the_palette_lists_it(cli, tmp_path, suffix, colours, order):
    save = own_palettes(colours) if order == "own" else one_palette(colours, [1, 0])
    if (suffix, colours, order) == (".bmp", [WHITE, BLACK], "label first"):
        save = one_palette(colours)  # with black first, it would be a 1-bit image, which has no palette
    elif (suffix, colours) == (".bmp", [WHITE, BLACK]):
        save = own_palettes([WHITE, RED])
    assert_read_as(cli, write_masks(tmp_path / "data", save, labels=1, suffix=suffix), [0, 1])


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp", ".tif"])
@pytest.mark.parametrize(("colours", "numbers"), [([BLACK, RED, GREEN], [0, 2, 1]), ([WHITE, BLUE, RED], [0, 1, 2])])
def test_each_colour_is_one_label_whatever_the_palettes(cli, tmp_path, suffix, colours, numbers):
    assert_read_as(cli, write_masks(tmp_path / "data", own_palettes(colours), suffix=suffix), numbers)


def test_greys_keep_their_values_in_palettes_of_any_order(cli, tmp_path):
    assert_read_as(cli, write_masks(tmp_path / "data", own_palettes([BLACK, WHITE, GREY])), [0, 255, 128])


@pytest.mark.parametrize("colours", [[RED, BLACK], [BLACK, BLACK], [WHITE, GREEN]])
def test_a_transparent_background_is_the_background(cli, tmp_path, colours):
    def save(path, classes, number):
        save_indexed(path, classes, colours, [number % 2, 1 - number % 2], transparency=number % 2)

    assert_read_as(cli, write_masks(tmp_path / "data", save, labels=1), [0, 1])


@pytest.mark.parametrize("colours", [[BLACK, RED, GREEN], [BLUE, RED, GREEN], [WHITE, RED, BLACK], [BLACK] * 3])
def test_the_indices_of_a_shared_palette_stay_the_labels(cli, tmp_path, colours):
    assert_read_as(cli, write_masks(tmp_path / "data", one_palette(colours)), [0, 1, 2])


@pytest.mark.parametrize("resave", [as_rgb, lambda colours: one_palette(colours, [2, 0, 1])])
def test_a_mask_that_was_saved_again_takes_the_shared_palettes_numbers(cli, tmp_path, resave):
    colours = [BLACK, RED, GREEN]
    data = write_masks(tmp_path / "data", mostly(one_palette(colours), resave(colours)), names={"cup": 1, "disc": 2})
    assert_read_as(cli, data, [0, 1, 2])


def test_one_indexed_mask_among_colour_masks_is_read_by_colour(cli, tmp_path):
    colours = [BLACK, RED, GREEN]
    assert_read_as(cli, write_masks(tmp_path / "data", mostly(as_rgb(colours), one_palette(colours))), [0, 2, 1])


def test_a_model_keeps_the_codes_that_it_knows_its_labels_by(tmp_path):
    shared = write_masks(tmp_path / "shared", one_palette([BLACK, RED, GREEN]))
    assert audited(shared, known=[1, 2]).cases[0].legend.codes == {1: 20, 2: 12}
    colours = [code_of(GREEN), code_of(RED)]
    assert audited(shared, known=colours).cases[0].legend.codes == {code_of(RED): 20, code_of(GREEN): 12}
    own = write_masks(tmp_path / "own", own_palettes([BLACK, RED, GREEN]))
    assert "knows its labels by number" in errors_of(audited(own, known=[1, 2]))


def test_colours_are_refused_where_something_else_counts_on_indices(tmp_path):
    own = own_palettes([BLACK, RED, GREEN])
    assert "to ignore" in errors_of(audited(write_masks(tmp_path / "a", own), ignore_label="1"))
    assert "2 colours for 1 named" in errors_of(audited(write_masks(tmp_path / "b", own, names={"lesion": 1})))
    numbers = mostly(own, lambda path, classes, _: write_2d_image(path, classes))
    assert "hold label numbers" in errors_of(audited(write_masks(tmp_path / "c", numbers)))


def test_the_void_index_of_a_shared_palette_is_ignored(tmp_path):
    result = audited(write_masks(tmp_path, one_palette([BLACK, RED, GREEN])), ignore_label="2")
    assert (result.cases[0].legend.codes, result.cases[0].legend.ignored_voxels) == ({1: 20}, 12)


SAVERS = {
    "shared": one_palette([BLACK, RED, GREEN]),
    "reversed": one_palette([BLACK, RED, GREEN], [0, 2, 1]),
    "own": own_palettes([BLACK, RED, GREEN]),
    "rgb": as_rgb([BLACK, RED, GREEN]),
}


@pytest.mark.parametrize("truth", SAVERS)
@pytest.mark.parametrize("prediction", SAVERS)
def test_masks_that_look_the_same_score_1(cli, tmp_path, truth, prediction):
    data = write_masks(tmp_path / "data", SAVERS[truth])
    predicted = write_masks(tmp_path / "predicted", SAVERS[prediction]) / "labels"
    scores = json.loads(cli("evaluate", data, predicted, "--json").out)
    assert [label["dice"] for label in scores["labels"]] == [1, 1]


@pytest.mark.parametrize(
    "save", [one_palette([BLACK, BLUE, WHITE]), lambda path, classes, _: write_2d_image(path, classes)]
)
def test_predictions_without_the_truths_colours_are_scored_by_number(cli, tmp_path, save):
    data = write_masks(tmp_path / "data", SAVERS["shared"])
    scores = json.loads(cli("evaluate", data, write_masks(tmp_path / "predicted", save) / "labels", "--json").out)
    assert [label["dice"] for label in scores["labels"]] == [1, 1]


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 0, 2]])
def test_an_indexed_region_holds_the_agreement_that_it_shows(tmp_path, order):
    file = save_indexed(tmp_path / "disc.png", classes_of(0), [BLACK, WHITE, GREY], order)
    np.testing.assert_array_equal(read_region(file).array[0], np.uint8([0, 255, 128])[classes_of(0)])


def test_the_slices_of_one_scan_may_each_have_a_palette(cli, tmp_path):
    classes = np.stack([classes_of(number) for number in range(4)] + [np.zeros((16, 16), np.uint8)])
    write_dicom(tmp_path / "data/images/a", np.arange(1280, dtype=np.int16).reshape(16, 16, 5), oblique_affine())
    for number, plane in enumerate(classes):
        own_palettes([BLACK, RED, GREEN])(tmp_path / f"data/labels/a/{number}.png", plane, number)
    for file in (tmp_path / "data/images/a").iterdir():  # masks are matched to slices by the order of their names
        file.rename(file.with_name(f"{pydicom.dcmread(file).ImagePositionPatient[2] + 1000:09.2f}.dcm"))
    cli("convert", tmp_path / "data", "--out", tmp_path / "out")
    counts = np.bincount(read_array(tmp_path / "out/labels/a.nii.gz").ravel())
    assert counts[1:].tolist() == [np.sum(classes == 2), np.sum(classes == 1)]


@pytest.mark.slow
def test_a_model_trained_on_white_first_masks_marks_the_lesion(cli, tmp_path):
    data = write_masks(tmp_path / "data", one_palette([BLACK, WHITE], [1, 0]), labels=1)
    for number in range(CASES):
        noise = np.random.default_rng(number).integers(60, size=(16, 16), dtype=np.uint8)
        write_2d_image(data / f"images/case{number}.png", noise + 150 * classes_of(number, 1))
    cli("run", data, "--out", tmp_path / "run", "--steps", "40")
    cli("predict", tmp_path / "run", data / "images/case0.png", "--out", tmp_path / "masks")
    marked = read_array(tmp_path / "masks/case0.png") > 0
    assert np.mean(marked == classes_of(0, 1)) > 0.9
