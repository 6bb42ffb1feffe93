"""Cines with labels on some frames."""

import json

import numpy as np
import PIL.Image
import pytest
from pydicom.uid import UltrasoundMultiFrameImageStorage
from samples import QUICK, oblique_affine, read_array, rows_of, write_2d_image, write_frames, write_nifti, write_sheet
from test_background import audited

from scanloom.data.phantoms import make_phantom

CINE = np.random.default_rng(0).integers(0, 250, (9, 8, 6, 6)).astype(np.uint8)  # as many slices as frames
MASKS = np.zeros_like(CINE)
MASKS[2:5, 2:5, 1:4, 0] = 1
MASKS[3:7, 2:4, 1:4, 3] = 2


def write_gif(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *others = map(PIL.Image.fromarray, frames)
    first.save(path, save_all=True, append_images=others)


def test_each_labelled_frame_is_a_case_of_one_patient(tmp_path, cli):
    for index, patient in enumerate(["A7K", "heart"]):
        write_nifti(tmp_path / f"data/images/{patient}.nii.gz", CINE + index, oblique_affine())
        write_nifti(tmp_path / f"data/labels/{patient}.nii.gz", MASKS, oblique_affine())
    out = tmp_path / "out"
    cli("convert", tmp_path / "data", "--out", out)
    rows = rows_of(out)
    assert [row["case"] for row in rows] == ["A7K_frame01", "A7K_frame04", "heart_frame01", "heart_frame04"]
    assert rows[0]["patient"] == rows[1]["patient"] != rows[2]["patient"] == rows[3]["patient"]
    for row, frame in zip(rows, (0, 3), strict=False):
        np.testing.assert_array_equal(read_array(out / row["image"]), CINE[..., frame])
        np.testing.assert_array_equal(read_array(out / row["label"]), MASKS[..., frame])
    scores = json.loads(cli("evaluate", tmp_path / "data", out / "labels", "--json").out)
    assert scores["summary"]["dice"] == 1
    cli("convert", tmp_path / "data", "--out", tmp_path / "fewer", "--set", "data.exclude=A7K_frame04,heart")
    assert [row["case"] for row in rows_of(tmp_path / "fewer")] == ["A7K_frame01"]


@pytest.mark.slow
def test_a_model_is_trained_on_frames_and_then_predicts_every_frame(tmp_path, cli):
    for index in range(6):
        scans, masks = zip(
            *(make_phantom((16, 16, 16), np.random.default_rng([index, n])) for n in range(3)), strict=True
        )
        write_nifti(tmp_path / f"data/images/p{index}.nii.gz", np.stack(scans, -1))
        write_nifti(tmp_path / f"data/labels/p{index}.nii.gz", np.stack([masks[0], 0 * masks[1], masks[2]], -1))
    cli("run", tmp_path / "data", "--out", tmp_path / "run", "--name", "cine", *QUICK)
    tested = [case["case"] for case in json.loads((tmp_path / "run/metrics.json").read_text())["cases"]]
    assert tested == [f"{tested[0][:2]}_frame0{number}" for number in (1, 3)]
    cli("predict", tmp_path / "run", tmp_path / "data/images/p0.nii.gz", "--out", tmp_path / "out")
    assert sorted(file.name for file in tmp_path.glob("out/*.gz")) == [f"p0_frame0{n}.nii.gz" for n in (1, 2, 3)]


def test_a_fourth_axis_of_channels_is_not_taken_for_time(tmp_path, cli):
    write_nifti(tmp_path / "data/images/a.nii", CINE[..., :3])
    write_nifti(tmp_path / "data/labels/a.nii", MASKS[..., 0])
    cli("convert", tmp_path / "data", "--out", tmp_path / "out")
    assert read_array(tmp_path / "out/images/a.nii.gz").shape == (9, 8, 6, 3)
    write_nifti(tmp_path / "data/labels/a.nii", MASKS[..., [0, 0, 1]])  # one region in each channel
    assert "mask has 3 channels" in cli("convert", tmp_path / "data", "--out", tmp_path / "other", status=2).err


@pytest.mark.parametrize("kind", ["gif", "dicom"])
def test_a_2d_cine_takes_an_animation_or_a_volume_as_its_mask(tmp_path, cli, kind):
    frames, masks = CINE[:, :, 2, 2:5].T, MASKS[:, :, 2, [0, 1, 3]].T
    if kind == "gif":
        write_gif(tmp_path / "data/images/a.gif", frames)
        write_gif(tmp_path / "data/labels/a.gif", masks)
    else:
        write_frames(tmp_path / "data/images/a.dcm", frames, UltrasoundMultiFrameImageStorage, FrameTime=33)
        write_nifti(tmp_path / "data/labels/a.nii", masks.T)
    out = tmp_path / "out"
    cli("convert", tmp_path / "data", "--out", out)
    assert [row["case"] for row in rows_of(out)] == ["a_frame01", "a_frame03"]
    np.testing.assert_array_equal(read_array(out / "images/a_frame03.png"), frames[2])
    np.testing.assert_array_equal(read_array(out / "labels/a_frame03.png"), masks[2])


def test_an_animation_with_one_mask_needs_its_frame_named(tmp_path, cli):
    write_gif(tmp_path / "data/images/a.gif", CINE[:, :, 2].T)
    write_2d_image(tmp_path / "data/labels/a.png", MASKS[:, :, 2, 0].T)
    command = "convert", tmp_path / "data", "--out", tmp_path / "out"
    assert "a cine of 6 frames. Pick one with --set data.phase" in " ".join(cli(*command, status=2).err.split())
    cli(*command, "--set", "data.phase=2")
    np.testing.assert_array_equal(read_array(tmp_path / "out/images/a.png"), CINE[:, :, 2, 1].T)


def test_the_frame_of_a_4d_scan_with_one_mask_can_be_named(tmp_path, cli):
    write_nifti(tmp_path / "data/images/a.nii", CINE)
    write_nifti(tmp_path / "data/labels/a.nii", MASKS[..., 3])
    cli("convert", tmp_path / "data", "--out", tmp_path / "out", "--set", "data.phase=4")
    np.testing.assert_array_equal(read_array(tmp_path / "out/images/a_frame04.nii.gz"), CINE[..., 3])


def test_a_cine_may_have_a_mask_for_each_region(tmp_path, cli):
    write_nifti(tmp_path / "data/a.nii", CINE)
    for value, name in enumerate(["left", "right"], 1):
        write_nifti(tmp_path / f"data/{name}.nii", np.uint8(np.equal(MASKS, value)))
    write_sheet(tmp_path / "data/cases.csv", [{"image": "a.nii", "label_left": "left.nii", "label_right": "right.nii"}])
    cli("convert", tmp_path / "data", "--out", tmp_path / "out")
    assert [row["case"] for row in rows_of(tmp_path / "out")] == ["a_frame01", "a_frame04"]
    np.testing.assert_array_equal(read_array(tmp_path / "out/labels/right/a_frame04.nii.gz"), MASKS[..., 3] == 2)


@pytest.mark.parametrize("background", ["white", "transparent"])
def test_a_frame_that_is_all_background_is_unlabelled(tmp_path, cli, background):
    marked = MASKS[:, :, 2, [0, 1, 3]].T > 0
    write_gif(tmp_path / "data/images/a.gif", CINE[:, :, 2, :3].T)
    if background == "white":
        write_gif(tmp_path / "data/labels/a.tif", np.uint8(~marked) * 255)
    else:
        write_gif(tmp_path / "data/labels/a.png", np.uint8([[255, 255, 255, 0], [255] * 4])[np.uint8(marked)])
    cli("convert", tmp_path / "data", "--out", tmp_path / "out")
    assert [row["case"] for row in rows_of(tmp_path / "out")] == ["a_frame01", "a_frame03"]
    np.testing.assert_array_equal(read_array(tmp_path / "out/labels/a_frame03.png"), marked[2])


def test_an_animated_mask_whose_empty_frames_were_merged_is_refused_for_that(tmp_path, cli):
    write_gif(tmp_path / "data/images/a.gif", CINE[:, :, 2].T)
    write_gif(tmp_path / "data/labels/a.gif", MASKS[:, :, 2].T)
    message = cli("convert", tmp_path / "data", "--out", tmp_path / "out", status=2).err
    assert "it has 4 frames, but its scan has 6" in " ".join(message.split())


def test_the_frames_of_a_cine_are_not_said_to_share_a_file(tmp_path):
    for index, patient in enumerate("ab"):
        write_nifti(tmp_path / f"images/{patient}.nii", CINE[:: 1 - 2 * index])
        write_nifti(tmp_path / f"labels/{patient}.nii", MASKS)
    legends, findings = audited(tmp_path)
    assert len(legends) == 4 and "share the file" not in findings
