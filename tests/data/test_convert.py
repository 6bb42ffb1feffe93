import subprocess
import sys

import nibabel
import numpy as np
import pytest
from samples import (
    SHARED,
    oblique_affine,
    read_array,
    rows_of,
    write_2d_dataset,
    write_2d_image,
    write_dicom,
    write_nifti,
    write_sheet,
)

VOLUME = np.random.default_rng(0).integers(-900, 900, (7, 6, 5))


def test_dicom_becomes_nifti_on_its_own_grid(tmp_path, cli):
    write_dicom(tmp_path / "data/images/a", VOLUME, oblique_affine(), patient="007")
    write_nifti(tmp_path / "data/labels/a.nii", (VOLUME > 0).astype(np.uint8), oblique_affine())
    cli("convert", tmp_path / "data", "--out", tmp_path / "out")
    (row,) = rows_of(tmp_path / "out")
    assert row == {"case": "a", "image": "images/a.nii.gz", "patient": "007", "label": "labels/a.nii.gz"}
    for column, expected in ("image", VOLUME), ("label", VOLUME > 0):
        file = nibabel.load(tmp_path / "out" / row[column])
        np.testing.assert_array_equal(file.dataobj, expected)
        np.testing.assert_allclose(file.affine, oblique_affine(), atol=1e-4)


def test_2d_images_keep_depth_and_spacing_and_need_no_labels(tmp_path, cli):
    deep = (VOLUME[..., 0] + 1000).astype(np.uint16)
    write_2d_image(tmp_path / "a.tif", deep)
    sheet = write_sheet(tmp_path / "list.csv", [{"image": "a.tif", "spacing_row": 0.004, "spacing_column": 0.011}])
    cli("convert", sheet, "--out", tmp_path / "out")
    assert rows_of(tmp_path / "out") == [
        {"case": "a", "image": "images/a.png", "spacing_row": "0.004", "spacing_column": "0.011"}
    ]
    np.testing.assert_array_equal(read_array(tmp_path / "out/images/a.png"), deep)


def test_all_problems_come_at_once_and_nothing_is_written(tmp_path, cli):
    data = write_2d_dataset(tmp_path / "data", "abcd")
    (data / "images/a.png").write_bytes(b"no picture")
    write_2d_image(data / "labels/b.png", np.zeros((5, 5), np.uint8))
    message = cli("convert", data, "--out", tmp_path / "out", status=2).err
    assert "images/a.png: it cannot be read" in message
    assert "labels/b.png: its size is 5 x 5" in message
    assert not (tmp_path / "out").exists()


def test_a_corrected_mask_is_kept(tmp_path, cli):
    command = "convert", write_2d_dataset(tmp_path / "data", "a"), "--out", tmp_path / "out"
    cli(*command)
    cli(*command)
    corrected = write_2d_image(tmp_path / "out/labels/a.png", np.ones((32, 32), np.uint8))
    assert "--overwrite" in cli(*command, status=2).err
    assert read_array(corrected).all()
    cli(*command, "--overwrite")
    assert not read_array(corrected).all()


@pytest.mark.slow
@pytest.mark.skipif(not (SHARED / "inputs/cases").is_dir(), reason="SCANLOOM_SHARED does not hold the awkward inputs")
def test_awkward_inputs_are_read_right():
    checker = [sys.executable, SHARED / "tools/check_inputs.py", SHARED / "inputs/cases"]
    done = subprocess.run(
        [*checker, "--command", f"{sys.executable} -m scanloom"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout


def test_the_data_is_not_written_to_from_above(tmp_path, cli):
    write_2d_dataset(tmp_path, "a")
    assert "lies in your data" in cli("convert", tmp_path / "images", "--out", tmp_path, "--overwrite", status=2).err


def test_a_scan_in_an_unknown_format_is_not_passed_over(tmp_path, cli):
    (write_2d_dataset(tmp_path / "data", "a") / "images/b.mgz").write_text("MGH")
    assert "b.mgz: its format is unknown" in cli("convert", tmp_path / "data", "--out", tmp_path / "out", status=2).err


def test_names_from_above_the_sheet_and_beyond_ascii_survive(tmp_path, cli):
    for patient in "é", "b":
        write_nifti(tmp_path / patient / "ct.nii", VOLUME.astype(np.int16) + ord(patient))
    (tmp_path / "sheets").mkdir()
    sheet = write_sheet(tmp_path / "sheets/cases.csv", [{"image": f"../{name}/ct.nii"} for name in "éb"])
    cli("convert", sheet, "--out", tmp_path / "out")
    assert [row["case"] for row in rows_of(tmp_path / "out")] == ["b_ct", "é_ct"]
    assert (tmp_path / "out/cases.csv").read_text().startswith("\ufeff")


def test_an_earlier_conversion_does_not_name_the_labels_of_the_next(tmp_path, cli):
    data = write_2d_dataset(tmp_path / "data", "ab")
    for names, status in ('{"1": "organ"}', 0), ('{"1": "x", "2": "X"}', 2), ('{"1": ""}', 0):
        (data / "dataset.json").write_text(f'{{"labels": {names}}}')
        cli("convert", data, "--out", tmp_path / "out", "--overwrite", status=status)
    assert (tmp_path / "out/dataset.json").read_text() == '{"labels": {"1": "1", "2": "2"}}'


def test_a_scan_given_as_a_mask_and_a_name_that_is_not_utf8_are_refused(tmp_path, cli):
    for name in "images/a", "labels/a", "images/caf\udce9", "labels/caf\udce9":
        write_nifti(tmp_path / f"data/{name}.nii", np.arange(512, dtype=np.int16).reshape(8, 8, 8))
    found = cli("check", tmp_path / "data", "--json", "--out", tmp_path / "check.html", status=2).out
    assert "511 values" in found and "not in UTF-8" in found
