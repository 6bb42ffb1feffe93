"""Objects that labelme and COCO files outline."""

import base64
import io
import json
from itertools import groupby

import numpy as np
import PIL.Image
import pytest
from matplotlib.path import Path as Outline
from samples import read_array, rows_of, write_2d_image, write_sheet

from scanloom.data.annotations import polygons
from scanloom.data.convert import export
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.imaging.contours import fill_polygon

SHAPE = (20, 30)
ROWS, COLUMNS = np.indices(SHAPE)


def box(left, top, right, bottom):
    return (left <= COLUMNS) & (right > COLUMNS) & (top <= ROWS) & (bottom > ROWS)


def corners(left, top, right, bottom):
    return [left, top, right, top, right, bottom, left, bottom]


def write_image(path):
    return write_2d_image(path, np.random.default_rng(list(path.name.encode())).integers(255, size=SHAPE, dtype="u1"))


def converted(data):
    """The rows by case, each label's mask by case and name, and all that was said."""
    out = data.with_name("out")
    _, findings = export(str(data), out, DataSettings())
    names = json.loads((out / "dataset.json").read_text())["labels"]
    rows = {row["case"]: row for row in rows_of(out)}
    masks = {
        case: {name: read_array(out / row["label"]) == int(number) for number, name in names.items()}
        for case, row in rows.items()
    }
    return rows, masks, " ".join(map(str, findings))


@pytest.mark.parametrize("seed", range(20))
def test_a_polygon_holds_the_pixels_whose_centres_lie_in_it(seed):
    points = np.random.default_rng(seed).uniform(-8, 36, size=(3 + seed % 5, 2)).round(2)
    centres = np.column_stack([COLUMNS.ravel(), ROWS.ravel()]) + 0.5
    np.testing.assert_array_equal(fill_polygon(points, SHAPE), Outline(points).contains_points(centres).reshape(SHAPE))


def test_a_polygon_outside_the_image_marks_nothing():
    assert not fill_polygon(np.reshape(corners(40, 30, 50, 45), (-1, 2)), SHAPE).any()


def write_labelme(folder, *shapes_by_case, **fields):
    rows = []
    for number, shapes in enumerate(shapes_by_case):
        write_image(folder / f"{number}.png")
        listed = [dict(zip(("label", "shape_type", "points", "mask"), shape, strict=False)) for shape in shapes]
        content = {"shapes": listed, "imagePath": "../absent.png", "imageHeight": 20, "imageWidth": 30} | fields
        (folder / f"{number}.json").write_text(json.dumps(content))
        rows.append({"image": f"{number}.png", "label": f"{number}.json"})
    write_sheet(folder / "cases.csv", rows)
    return folder


def test_each_shape_of_labelme_is_filled(tmp_path):
    patch = io.BytesIO()
    PIL.Image.fromarray(np.uint8([[1, 0, 1], [0, 1, 1]])).save(patch, "PNG")
    shapes = [
        ("cell", "rectangle", [[6, 5], [2, 1]]),
        ("cell", "polygon", [[4, 3], [9, 3], [9, 9], [4, 9]]),
        ("_background_", "rectangle", [[5, 6], [7, 8]]),
        ("cyst", "circle", [[20, 10], [23, 14]]),
        ("dot", "mask", [[3, 15], [5, 16]], base64.b64encode(patch.getvalue()).decode()),
        ("ruler", "line", [[0, 0], [9, 9]]),
        ("__ignore__", "rectangle", [[28, 0], [30, 20]]),
    ]
    rows, masks, said = converted(write_labelme(tmp_path / "data", shapes, shapes[3:4], []))
    assert list(masks["0"]) == ["cell", "cyst", "dot", "ignore"]
    np.testing.assert_array_equal(masks["0"]["cell"], (box(2, 1, 6, 5) | box(4, 3, 9, 9)) & ~box(5, 6, 7, 8))
    np.testing.assert_array_equal(masks["1"]["cyst"], np.hypot(COLUMNS - 19.5, ROWS - 9.5) <= 5)
    assert np.argwhere(masks["0"]["dot"]).tolist() == [[15, 3], [15, 5], [16, 4], [16, 5]]
    np.testing.assert_array_equal(masks["0"]["ignore"], box(28, 0, 30, 20))
    assert not np.any(list(masks["2"].values()))
    assert "unlabelled" not in rows["2"]  # what a file does not show is absent, not unknown
    assert "0: its points and lines enclose no area" in said


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"imageWidth": 60}, "drawn on an image of 20 x 60"),
        ({"shapes": None}, "not a labelme file"),
        ({"shapes": [{"label": "a", "points": [[0, float("nan")]]}]}, "finite"),
        ({"shapes": [{"label": "a", "shape_type": "cuboid", "points": []}]}, "a is a cuboid"),
    ],
)
def test_a_faulty_labelme_file_is_refused(tmp_path, fields, cause):
    with pytest.raises(InputError, match=rf"0\.json: .*{cause}"):
        converted(write_labelme(tmp_path / "data", [], **fields))


def test_a_json_file_has_a_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(polygons, "MAX_JSON_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        converted(write_labelme(tmp_path / "data", []))


def write_coco(path, objects):
    """`objects` has, by file name, a list of (category, segmentation)."""
    content = {
        "images": [{"id": n, "file_name": name, "height": 20, "width": 30} for n, name in enumerate(objects)],
        "categories": [{"id": 0, "name": "all"}, {"id": 3, "name": "polyp"}, {"id": 7, "name": "tool"}],
        "annotations": [
            {"image_id": n, "category_id": category, "segmentation": outline}
            for n, each in enumerate(objects.values())
            for category, outline in each
        ],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def test_cocos_polygons_and_run_lengths_are_filled(tmp_path):
    data = tmp_path / "data"
    for name in "abcde":
        write_image(data / f"images/{name}.png")
    blob = np.hypot(ROWS - 8, COLUMNS - 20) < 6
    runs = [len(list(run)) for _, run in groupby(blob.ravel("F"))]
    objects = {
        "a.png": [(3, [corners(1, 1, 5, 5), corners(8, 1, 9, 3)]), (3, [corners(3, 3, 7, 7)])],
        "b.png": [(7, {"size": SHAPE, "counts": runs})],
        # The runs 42, 5, 15, 3 and 535. The last two are stored as -2 and 520, the changes from two runs before.
        "c.png": [(7, {"size": SHAPE, "counts": "Z15?NX`0"})],
        "d.png": [],
    }
    write_coco(data / "annotations.json", objects)
    rows, masks, said = converted(data)
    assert json.loads((tmp_path / "out/dataset.json").read_text())["labels"] == {"3": "polyp", "7": "tool"}
    np.testing.assert_array_equal(masks["a"]["polyp"], box(1, 1, 5, 5) | box(8, 1, 9, 3) | box(3, 3, 7, 7))
    np.testing.assert_array_equal(masks["b"]["tool"], blob)
    np.testing.assert_array_equal(masks["c"]["tool"], box(2, 2, 3, 7) | box(3, 2, 4, 5))
    assert not np.any(list(masks["d"].values()))
    assert "unlabelled" not in rows["d"]
    assert "e" not in rows
    assert "images/e.png" in said


@pytest.mark.parametrize(
    ("image", "file"),
    [("{}/1.png", "{}/_annotations.coco.json"), ("{}2017/1.png", "annotations/instances_{}2017.json")],
)
def test_a_coco_file_for_each_split_gives_the_split(tmp_path, image, file):
    for width, split in enumerate(["train", "val", "test"], 1):
        write_image(tmp_path / "data" / image.format(split))
        write_coco(tmp_path / "data" / file.format(split), {"1.png": [(3, [corners(0, 0, width, 1)])]})
    rows, masks, _ = converted(tmp_path / "data")
    found = {row["split"]: (case[:3], masks[case]["polyp"].sum()) for case, row in rows.items()}
    assert found == {"train": ("tra", 1), "validation": ("val", 2), "test": ("tes", 3)}


@pytest.mark.parametrize("name", ["../outside.png", "{}/outside.png"])
def test_a_coco_file_names_only_images_within_the_data(tmp_path, name):
    write_image(tmp_path / "outside.png")
    write_image(tmp_path / "data/a.png")
    write_coco(tmp_path / "data/coco.json", {"a.png": [(3, [corners(0, 0, 4, 4)])], name.format(tmp_path): []})
    with pytest.raises(InputError, match=r"outside\.png, but .* holds no such image"):
        converted(tmp_path / "data")


@pytest.mark.parametrize(
    ("outline", "cause"),
    [([], "only a box"), ({"size": SHAPE, "counts": [10**12]}, "image's size"), ([[1, 2, 3]], "cannot be read")],
)
def test_a_faulty_coco_object_is_refused(tmp_path, outline, cause):
    write_image(tmp_path / "data/a.png")
    write_coco(tmp_path / "data/coco.json", {"a.png": [(3, [corners(0, 0, 4, 4)]), (3, outline)]})
    with pytest.raises(InputError, match=rf"a\.png: .*{cause}"):
        converted(tmp_path / "data")
