"""SEG and RTSTRUCT in a PACS export, through `convert`."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK
from matplotlib.path import Path as Polygon
from nibabel.orientations import apply_orientation, inv_ornt_aff
from samples import (
    item,
    oblique_affine,
    read_array,
    read_slices,
    rows_of,
    square,
    uid,
    write_2d_image,
    write_dicom,
    write_nifti,
    write_rtstruct,
    write_seg,
    write_sheet,
)

from scanloom.imaging.contours import fill_contours, trace_contours

VOLUME = np.random.default_rng(0).integers(-900, 900, (12, 10, 5))


def box(low, high, *slices):
    mask = np.zeros(VOLUME.shape, bool)
    mask[low : high + 1, low : high + 1, list(slices)] = True
    return mask


def series(folder, patient="P1", volume=VOLUME, affine=None, **tags):
    write_dicom(folder, volume, oblique_affine() if affine is None else affine, patient=patient, **tags)
    return read_slices(folder, PatientID=patient, **tags)


@pytest.fixture
def convert(tmp_path, cli):
    """Convert `data`, and return the rows with each file replaced by its array."""

    def call(*settings, data="data"):
        options = [part for setting in settings for part in ("--set", f"data.{setting}")]
        cli("convert", tmp_path / data, "--out", out := tmp_path / f"out-{data}", "--overwrite", *options)
        return [{k: read_array(out / v) if "/" in v else v for k, v in row.items()} for row in rows_of(out)]

    return call


@pytest.fixture
def refusal(tmp_path, cli):
    return lambda *options, data="data": (
        cli("convert", tmp_path / data, "--out", tmp_path / "no", *options, status=2).err
    )


@pytest.mark.parametrize("seed", range(12))
def test_any_axis_order_spacing_and_slice_order_gives_one_mask_in_patient_space(tmp_path, convert, seed):
    random = np.random.default_rng(seed)
    affine, mask = oblique_affine(random.uniform(0.4, 4, 3)), random.random(VOLUME.shape) < 0.3
    turn = np.column_stack([random.permutation(3), random.choice([-1, 1], 3)])
    turned = affine @ inv_ornt_aff(turn, VOLUME.shape)
    slices = series(tmp_path / "data/ct", volume=apply_orientation(VOLUME, turn), affine=turned)
    if seed % 3:  # drawn on the series as it was before it was turned
        original = series(tmp_path / "original", affine=affine)
        for file in original:
            file.SeriesInstanceUID = slices[0].SeriesInstanceUID
        label = write_seg(tmp_path / "data/seg", original, {"a": mask}, ("LABELMAP", "BINARY")[seed % 2])
    else:
        label = write_nifti(tmp_path / "data/mask.nii", mask.astype(np.uint8), affine)
    write_sheet(tmp_path / "data/cases.csv", [{"case": "a", "image": "ct", "label": label.name}])
    (row,) = convert()
    found = nibabel.load(tmp_path / "out-data/labels/a.nii.gz")
    points = nibabel.affines.apply_affine(np.linalg.inv(affine) @ found.affine, np.argwhere(row["label"]))
    assert sorted(points.round(2).tolist()) == np.argwhere(mask).tolist()
    assert sorted(row["image"][row["label"] > 0]) == sorted(VOLUME[mask])


def test_an_export_is_matched_by_reference_and_names_by_their_letters(tmp_path, convert, cli):
    heap = tmp_path / "data/DICOM/0000"
    series(heap, volume=VOLUME // 2, SeriesDescription="plain")
    series(tmp_path / "data/old", StudyInstanceUID=uid("earlier"))
    drawn = {"Liver": [(1, square(1, 7)), (1, square(3, 4))], "GTV": [(3, square(2, 3))], "template": []}
    write_rtstruct(tmp_path / "data/x/P2", series(heap, SeriesDescription="contrast"), drawn)
    write_seg(tmp_path / "data/x/P1", series(heap, "P2"), {"gtv": box(0, 1, 0), "LIVER": box(4, 8, 2, 3)})
    write_seg(tmp_path / "data/x/P3", series(heap, "P3"), {"liver": box(4, 8, 2)})
    write_seg(tmp_path / "data/x/P4", series(heap, "P4"), {"liver": box(4, 8, 2), "GTV": box(0, 0)})
    rows = convert()
    assert [(row["patient"], row["unlabelled"]) for row in rows] == [("P1", ""), ("P2", ""), ("P3", "2"), ("P4", "")]
    np.testing.assert_array_equal(rows[0]["image"], VOLUME)
    np.testing.assert_array_equal(rows[0]["label"], (box(1, 7, 1) ^ box(3, 4, 1)) + 2 * box(2, 3, 3))
    np.testing.assert_array_equal(rows[1]["label"], box(4, 8, 2, 3) + 2 * box(0, 1, 0))
    described = json.loads((tmp_path / "out-data/dataset.json").read_text())
    assert described == {"labels": {"1": "Liver", "2": "GTV"}, "modality": {"0": "CT"}}
    assert convert(data="out-data")[2]["unlabelled"] == "2"
    said = cli("check", tmp_path / "data").out
    assert "GTV is missing from 1 of 4" in said and "2 series are not used" in said
    assert "unlabelled" not in convert("empty_if_missing=gtv")[2]


def test_structures_are_picked_merged_and_renamed(tmp_path, convert, refusal):
    drawn = {"BODY": [(1, square(0, 9))], "gtv_1": [(1, square(1, 2))], "GTV 2": [(2, square(4, 5))], "cord": []}
    write_rtstruct(tmp_path / "data/rs", series(tmp_path / "data"), drawn)
    (row,) = convert()
    assert [column for column in row if column.startswith("label")] == ["label_BODY", "label_gtv_1", "label_GTV 2"]
    np.testing.assert_array_equal(row["label_BODY"], box(0, 9, 1))
    np.testing.assert_array_equal(convert("structures=tumour=gtv*")[0]["label"], box(1, 2, 1) | box(4, 5, 2))
    np.testing.assert_array_equal(
        convert("task=labels", "structures=body,gtv 1")[0]["label"], 1 * box(0, 9, 1) + box(1, 2, 1)
    )
    assert "not picked are: BODY, GTV 2, gtv_1" in refusal("--set", "data.structures=GTV")


def test_a_structures_name_cannot_leave_the_output(tmp_path, convert):
    write_seg(tmp_path / "data/seg", series(tmp_path / "data"), {"../../up": box(0, 5, 1), "..": box(0, 2, 1)})
    np.testing.assert_array_equal(convert()[0]["label_../../up"], box(0, 5, 1))
    assert {path.name for path in (tmp_path / "out-data/labels").iterdir()} == {"%2E%2E%2F%2E%2E%2Fup", "%2E%2E"}


def test_labels_in_their_folder_go_by_reference_even_under_the_wrong_name(tmp_path, convert):
    write_seg(tmp_path / "data/labels/b.dcm", series(tmp_path / "data/images/a"), {"x": box(0, 1, 0)})
    write_seg(tmp_path / "data/labels/a.dcm", series(tmp_path / "data/images/b", "P2"), {"x": box(5, 6, 0)})
    assert [(row["case"], row["label"][0, 0, 0]) for row in convert()] == [("a", 1), ("b", 0)]


def test_structures_that_do_not_fit_are_refused(tmp_path, refusal):
    own = series(tmp_path / "data/ct")
    shifted = oblique_affine() @ nibabel.affines.from_matvec(np.eye(3), [0, 0, 0.5])
    for slices, cause in (
        (series(tmp_path / "a", "P2"), "frame of reference"),
        (series(tmp_path / "b", affine=shifted), "slices"),
    ):
        write_seg(tmp_path / "data/seg", slices, {"a": box(1, 2, 1)})
        write_rtstruct(tmp_path / "data/rs", slices, {"a": [(1, square(1, 2))]})
        rows = [{"case": name, "image": "ct", "label": name} for name in ("seg", "rs")]
        write_sheet(tmp_path / "data/cases.csv", rows)
        assert refusal().count(cause) >= 2
    (tmp_path / "data/cases.csv").unlink()
    write_seg(tmp_path / "data/seg", own, {"a": box(1, 2, 1)})
    write_rtstruct(tmp_path / "data/rs", own, {"A": [(1, square(1, 3))]})
    assert "both have" in refusal()


@pytest.mark.parametrize("kept", [slice(0, 3), slice(2, 5)])
def test_a_contour_past_the_scans_end_is_cut_unless_the_scan_has_lost_slices(tmp_path, cli, convert, refusal, kept):
    slices = series(tmp_path / "data/ct")
    outlines = {"couch": [(index, square(1, 4)) for index in range(5)], "target": [(2, square(6, 8))]}
    file = pydicom.dcmread(write_rtstruct(tmp_path / "data/rs", slices, outlines))

    def refer_to(listed):
        study = file.ReferencedFrameOfReferenceSequence[0].RTReferencedStudySequence[0]
        references = [item(ReferencedSOPInstanceUID=each.SOPInstanceUID) for each in listed]
        study.RTReferencedSeriesSequence[0].ContourImageSequence = references
        file.save_as(file.filename)

    for index in set(range(5)) - set(range(5)[kept]):
        Path(slices[index].filename).unlink()
    refer_to(slices[kept])
    np.testing.assert_array_equal(convert()[0]["label"], (box(1, 4, *range(5)) + 2 * box(6, 8, 2))[..., kept])
    assert "couch runs past the scan's end, and is cut" in cli("check", tmp_path / "data", "--json").out
    refer_to(slices)
    assert "lacks 2 of the 5 slices" in refusal()


def test_an_roi_in_another_frame_of_reference_is_left_out_with_a_note(tmp_path, cli):
    outlines = {"liver": [(1, square(1, 4))], "hot spot": [(1, square(6, 8))]}
    file = pydicom.dcmread(write_rtstruct(tmp_path / "data/rs", series(tmp_path / "data/ct"), outlines))
    file.StructureSetROISequence[1].ReferencedFrameOfReferenceUID = uid("elsewhere")
    file.save_as(file.filename)
    findings = json.loads(cli("check", tmp_path / "data", "--json").out)["findings"]
    assert any("hot spot is in another frame of reference" in finding["problem"] for finding in findings)


def test_broken_references_are_refused_where_two_series_could_be_meant(tmp_path, convert, refusal):
    write_rtstruct(tmp_path / "data/rs", series(tmp_path / "data"), {"a": [(1, square(1, 2))]}, refer=False)
    np.testing.assert_array_equal(convert()[0]["label"], box(1, 2, 1))
    series(tmp_path / "data", volume=-VOLUME, Modality="MR")
    assert "which of 2 series" in refusal()
    np.testing.assert_array_equal(convert("series=MR")[0]["image"], -VOLUME)


def test_a_label_picks_its_phase(tmp_path, convert):
    both = np.concatenate([VOLUME, -VOLUME], axis=2)
    write_dicom(
        tmp_path / "data", both, np.eye(4), depths=[*range(5)] * 2, each=lambda n: {"AcquisitionNumber": n // 5}
    )
    write_seg(tmp_path / "data/seg", read_slices(tmp_path / "data", AcquisitionNumber=1), {"a": box(1, 2, 1)})
    np.testing.assert_array_equal(convert()[0]["image"], -VOLUME)


def test_several_modalities_and_their_structures_go_onto_the_first_ones_grid(tmp_path, convert, refusal):
    coarse = oblique_affine() @ nibabel.affines.from_matvec(np.diag([2.0, 2, 1]), [0.5, 0.5, 0])
    uptake = np.broadcast_to(40 * np.arange(6)[:, None, None] + 10, (6, 5, 5))
    series(tmp_path / "data/a")
    pet = series(tmp_path / "data/b", volume=uptake, affine=coarse, Modality="PT")
    write_rtstruct(tmp_path / "data/rs", pet, {"a": [(2, square(1, 2))]})
    (row,) = convert("series=ct=CT,pet=PT")
    np.testing.assert_array_equal(row["image_ct"], VOLUME)
    np.testing.assert_allclose(row["image_pet"][:, 0, 0], np.clip(20 * np.arange(12), 10, 210), atol=0.01)
    np.testing.assert_array_equal(row["label"], box(2, 5, 2))
    series(tmp_path / "data/c", volume=uptake, affine=coarse, Modality="MR", FrameOfReferenceUID=uid("moved"))
    assert "another frame of reference" in refusal("--set", "data.series=ct=CT,mr=MR")


def test_structures_follow_their_slices_when_these_are_resampled(tmp_path, convert):
    depths = [0, 1, 2, 4, 7]
    write_dicom(tmp_path / "data", VOLUME, np.eye(4), depths=depths, each=lambda n: {"SliceThickness": 1 + 2 * (n > 2)})
    write_rtstruct(tmp_path / "data/rs", read_slices(tmp_path / "data"), {"a": [(3, square(1, 2))]})
    assert convert()[0]["label"][1, 1].tolist() == [0, 0, 0, 0, 1, 1, 0, 0]


def test_a_folder_of_2d_masks_labels_slices_in_the_order_of_their_names(tmp_path, convert, refusal):
    series(tmp_path / "data/dicom")
    for number in range(5):
        write_2d_image(tmp_path / f"data/masks/m{number + 8}.png", box(1, 6, 1)[..., 4 - number].T)
    assert "not in slice order" in refusal()
    for number, file in enumerate(read_slices(tmp_path / "data/dicom")[::-1]):
        (tmp_path / file.filename).rename(tmp_path / f"data/dicom/i{number}")
    np.testing.assert_array_equal(convert()[0]["label"], box(1, 6, 1))


@pytest.mark.parametrize("seed", range(20))
def test_outlines_give_back_their_mask_by_our_rule_and_by_matplotlibs(seed):
    random = np.random.default_rng(seed)
    mask = random.random((14, 17)) < random.uniform(0.3, 0.9)
    outlines = trace_contours(mask)
    np.testing.assert_array_equal(fill_contours(outlines, mask.shape), mask)
    centres = np.argwhere(np.ones(mask.shape)) + 1e-4
    assert (np.any([Polygon(outline).contains_points(centres) for outline in outlines], axis=0) == mask.ravel()).all()


def test_an_outline_through_pixel_centres_holds_them():
    filled = fill_contours([np.array([[1, 1], [1, 3], [3, 3.0]]) + 1e-6], (4, 4))
    assert filled.astype(int).tolist() == [[0, 0, 0, 0], [0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]]


def test_slicers_segments_go_by_their_names(tmp_path, convert):
    for case, names in ("a", ("liver", "GTV")), ("b", ("gtv", "Liver")):
        SimpleITK.WriteImage(
            SimpleITK.GetImageFromArray(VOLUME.T), write_nifti(tmp_path / f"data/images/{case}.nii", VOLUME)
        )
        mask = SimpleITK.GetImageFromArray((box(0, 1, 0) + 2 * box(4, 5, 1)).T.astype(np.uint8))
        for place, name in enumerate(names):
            for key, value in {"Name": name, "Layer": 0, "LabelValue": place + 1}.items():
                mask.SetMetaData(f"Segment{place}_{key}", str(value))
        (tmp_path / "data/labels").mkdir(exist_ok=True)
        SimpleITK.WriteImage(mask, tmp_path / f"data/labels/{case}.seg.nrrd")
    assert [(row["label"][0, 0, 0], row["label"][4, 4, 1]) for row in convert()] == [(1, 2), (2, 1)]


def test_a_seg_with_thicker_slices_than_its_scan_is_refused(tmp_path, refusal):
    slices = series(tmp_path / "data")[::2]
    for file in slices:
        file.SliceThickness = file.SpacingBetweenSlices = 4
    write_seg(tmp_path / "data/seg", slices, {"a": box(1, 2, 0, 2)[..., ::2]})
    assert "thicker slices" in refusal()
