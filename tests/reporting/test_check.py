import json

import numpy as np
import PIL.Image
import pytest
from samples import QUICK, read_array, write_2d_dataset, write_2d_image, write_dicom, write_nifti, write_sheet
from scipy import ndimage

from scanloom.data.audit.findings import Finding
from scanloom.data.phantoms import make_phantom, write_phantoms
from scanloom.errors import InputError
from scanloom.pipeline.run_folder import Run

NO_LABELS = "note", "no labels", ""


@pytest.fixture
def check(cli):
    """The findings as (severity, kind, cases)."""

    def call(data, *options, status=0):
        findings = json.loads(cli("check", data, "--json", *options, status=status).out)["findings"]
        assert all(finding["fix"] for finding in findings if finding["severity"] == "error")
        return [(finding["severity"], finding["kind"], "".join(finding["cases"])) for finding in findings]

    return call


def sheet_of(folder, names, **columns):
    rows = [{"image": f"images/{name}.png", "label": f"labels/{name}.png"} for name in names]
    for column, cells in columns.items():
        for row, cell in zip(rows, cells.split(), strict=True):
            row[column] = cell
    return write_sheet(folder / "cases.csv", rows)


def texture(seed, shape=(96, 96)):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), 2)
    return np.interp(smooth, (smooth.min(), smooth.max()), (0, 255)).astype(np.uint8)


@pytest.mark.parametrize("shape", [(48, 48), (20, 20, 16)])
def test_sound_data_has_no_findings(tmp_path, check, shape):
    write_phantoms(tmp_path, count=40, shape=shape)
    assert check(tmp_path) == []


def test_labels_in_a_folder_of_another_name_are_found(tmp_path, check):
    (write_2d_dataset(tmp_path, "abc") / "labels").rename(tmp_path / "outlines")
    assert check(tmp_path) == []
    assert check(tmp_path / "images") == [NO_LABELS]


def test_every_problem_of_every_case_comes_in_one_pass(tmp_path, check, cli):
    data = write_2d_dataset(tmp_path / "data", "abcdefgh")
    (data / "images/a.png").write_bytes(b"no image")
    (data / "labels/a.png").unlink()
    write_2d_image(data / "labels/b.png", np.zeros((5, 5), np.uint8))
    write_2d_image(data / "labels/c.png", np.zeros((32, 32), np.uint8))
    write_2d_image(data / "labels/d.png", np.full((32, 32), 9, np.uint8))
    write_2d_image(data / "images/h.png", read_array(data / "images/g.png"))
    sides = "train holdout train train train test train test"
    sheet_of(data, "abcdefgh", patient="1 2 3 4 <i>5 <i>5 6 7", split=sides)
    assert check(data, status=2) == [
        *[("error", "unusable case", name) for name in "aabb"],
        ("error", "patient on both sides", "ef"),
        ("error", "identical images", "gh"),
        ("warning", "empty mask", "c"),
        ("warning", "rare label", "d"),
    ]
    said = cli("check", data, "--out", tmp_path / "page.html", status=2).out
    assert said.count("\n  fix: ") == 8 and "6 errors, 2 warnings" in said
    page = (tmp_path / "page.html").read_text()
    assert page.count("data:image/png") == 6 + 6 and "&lt;i&gt;5" in page and "<i>" not in page
    assert "6 problems" in cli("run", data, "--out", tmp_path / "run", status=2).err
    assert ".thumbnails {" in page
    assert cli("check", data, "--out", tmp_path / "page.html", status=2).out == said  # it replaces its own page
    assert "is not a page" in cli("check", data, "--out", data / "cases.csv", status=2).err


def test_ids_that_differ_in_letter_case_are_refused_and_those_with_zeros_flagged(tmp_path, check):
    write_2d_dataset(tmp_path, "abcd")
    assert check(sheet_of(tmp_path, "abcd", patient="p1 P1 7 007"), status=2) == [
        ("error", "unclear patient", "ab"),
        ("warning", "maybe one person", "cd"),
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image.resize((61, 70)),
        lambda image: image.point(lambda value: 20 + 0.8 * value),
        lambda image: image.transpose(PIL.Image.FLIP_LEFT_RIGHT),
        lambda image: image.convert("RGB"),
    ],
)
def test_a_changed_copy_is_found(tmp_path, check, change):
    for number in range(25):
        write_2d_image(tmp_path / f"{number}.png", texture(number))
    change(PIL.Image.open(tmp_path / "3.png")).save(tmp_path / "x.jpg", quality=60)
    assert check(tmp_path) == [("warning", "nearly identical images", "3x"), NO_LABELS]


def test_volumes_with_skipped_slices_and_outliers(tmp_path, check):
    for number, name in enumerate("abcdefgh"):
        scan, label = make_phantom((24, 24, 50 if name == "d" else 20), np.random.default_rng(number))
        affine = np.diag([0.3, 1, 1, 1] if name == "b" else [1, 1, 1, 1])
        label[:, :, 9:11] *= name != "a"
        write_nifti(tmp_path / f"images/{name}.nii", scan - 1024.0 * (name == "c"), affine)
        write_nifti(tmp_path / f"labels/{name}.nii", label, affine)
    found = [(kind, cases) for _, kind, cases in check(tmp_path)]
    assert found == [
        ("skipped slices", "a"),
        ("spacing outlier", "b"),
        ("size outlier", "bd"),
        ("intensity outlier", "c"),
    ]


@pytest.mark.parametrize("clue", ["size", "colour mode", "site", None])
def test_a_class_that_something_else_predicts(tmp_path, check, clue):
    rows, random = [], np.random.default_rng(0)
    for number in range(60):
        is_ill = number % 3 == 0
        wide, colour, far = (
            is_ill if clue == each else random.random() < 0.5 for each in ("size", "colour mode", "site")
        )
        image = texture(number, (40, 41 + number % 7 if wide else 40))
        path = write_2d_image(tmp_path / f"{number}.png", np.dstack([image] * 3) if colour else image)
        rows.append({"image": path.name, "class": "ill" if is_ill else "well", "site": "far" if far else "near"})
    sheet = write_sheet(tmp_path / "cases.csv", rows)
    assert check(sheet) == ([("warning", f"shortcut: {clue}", "")] if clue else [])


def test_bad_cases_are_left_out_only_when_told_to_and_are_listed(tmp_path, cli):
    data = write_2d_dataset(tmp_path / "left-out", [f"secret{number}" for number in range(8)])
    (data / "images/secret1.png").write_bytes(b"no image")
    (data / "labels/secret2.png").unlink()
    command = "run", data, "--out", tmp_path / "run", *QUICK, "--set", "data.exclude=secret3"
    assert "2 problems" in cli(*command, status=2).err
    assert "secret1.png: it cannot be read" in cli(*command, "--set", "data.skip_bad_cases=true").err
    page = (tmp_path / "run/report.html").read_text()
    assert "The settings left out 3 cases" in page and all(f"secret{number}" in page for number in (1, 2, 3))
    (shared,) = Run.open(str(tmp_path / "run")).store.folder("").glob("report-*/report.html")
    assert "left out: 3 cases" in shared.read_text() and "secret" not in shared.read_text()
    assert "secret" not in cli("models", "show", "left-out", "--json").out


def test_one_person_or_one_file_across_a_split_is_an_error(tmp_path, check):
    for number, name in enumerate("abcd"):
        write_dicom(tmp_path / name, texture(number, (8, 8, 3)), np.eye(4), patient="PPQR"[number])
    rows = [
        {"case": name, "patient": name, "image_t1": name, "image_t2": second, "split": side}
        for name, second, side in zip("abcd", "abcc", ("train", "test") * 2, strict=True)
    ]
    found = check(write_sheet(tmp_path / "cases.csv", rows), status=2)
    assert found == [("error", "maybe one person", "ab"), ("error", "shared file", "cd"), NO_LABELS]


@pytest.mark.parametrize("setting", ["ignore_label=unseen", "empty_if_missing=livr", "structures=1", "exclude=z"])
def test_a_setting_that_matches_nothing_is_refused(tmp_path, cli, setting):
    data = write_2d_dataset(tmp_path / "data", "ab")
    for command in ["check"], ["convert", "--out", tmp_path / "out"]:
        said = cli(*command, data, "--set", f"data.{setting}", status=2)
        assert f"data.{setting.partition('=')[0]}" in said.out + said.err


def test_convert_does_not_hide_patients_that_only_folders_show(tmp_path, cli):
    names = [f"{person}/{number}" for number, person in enumerate(["ash", "elm", "fir"] * 2)]
    for name in names:
        write_nifti(tmp_path / f"{name}.nii", np.ones((3, 3, 3), np.uint8))
    sheet = write_sheet(tmp_path / "cases.csv", [{"image": f"{name}.nii", "label": f"{name}.nii"} for name in names])
    assert "3 groups" in cli("convert", sheet, "--out", tmp_path / "out", status=2).err


def test_a_full_stop_in_a_path_or_a_fix_does_not_move_the_start_of_the_fix():
    error = InputError("it is damaged.", fix="Export it again. Or remove it.")
    finding = Finding.error("unusable case", error.problems[0].about("Dr. Lee/a.png"))
    assert (finding.problem, finding.fix) == ("Dr. Lee/a.png: it is damaged.", "Export it again. Or remove it.")
