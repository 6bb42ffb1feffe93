"""OCT as it is exported: Heidelberg's .vol, DICOM, and labels that are boundary lines."""

import json
import struct

import nibabel
import numpy as np
import pandas as pd
import pytest
from pydicom.uid import OphthalmicTomographyImageStorage
from samples import item, read_array, rows_of, write_2d_image, write_frames, write_nifti, write_sheet, write_vol

from scanloom.data.annotations.oct_layers import read_layers
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import read_image
from scanloom.imaging.oct import b_scans

GREYS = np.random.default_rng(0).integers(0, 256, (3, 16, 5)).astype(np.uint8)  # B-scan, row, column
ILM = 2.0 + np.add.outer(np.arange(3), np.arange(5) // 2)
RNFL, BM = ILM + 2, ILM + 7
ROWS = np.arange(16)[:, None]
LAYERS = np.select([line[:, None] > ROWS for line in (ILM, RNFL, BM)], [0, 1, 2])
IN_A_VOL = {0: ILM, 1: BM, 2: RNFL}
CLEAN = "x,top,mid,low\n0,1,3.4,6\n1,1,3.5,6\n2,2,,6\n"
DRAWN = ["01122200", "01112200", "00????00"]


def table(**lines):
    b_scan, x = np.indices(ILM.shape).reshape(2, -1)
    return pd.DataFrame({"b_scan": b_scan, "x": x} | {name: line.ravel() for name, line in lines.items()})


def write_dicom_oct(path, depths=(), spacing=(0.004, 0.011)):
    shared = item(PixelMeasuresSequence=[item(PixelSpacing=list(spacing), SliceThickness=0.12)])
    own = [item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, depth])]) for depth in depths]
    groups = {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": own}
    return write_frames(path, GREYS, OphthalmicTomographyImageStorage, Modality="OPT", **groups)


def a_scans(folder, text, width=3):
    """The layers of an image of 8 rows: a string for each column, with ? for what is ignored."""
    (folder / "a.csv").write_bytes(text.encode())
    _, layers = read_layers(folder / "a.csv", Image(np.zeros((1, 8, width))))
    return ["".join(map(str, column)).replace("255", "?") for column in layers.array[0].T]


def test_a_vol_is_a_volume_with_its_geometry_and_patient(tmp_path, capfd, caplog, recwarn):
    greys = np.where(ROWS == 0, np.nan, GREYS)
    image = read_image(write_vol(tmp_path / "a.VOL", greys, patient=b"M\xfc 7\0left over"))
    np.testing.assert_array_equal(image.array[0], np.nan_to_num(greys).T)
    assert (image.modality, image.patient_id, image.array.dtype) == ("OPT", "Mü 7", np.uint8)
    assert image.spacing == pytest.approx((0.011, 0.004, 0.12))
    assert nibabel.aff2axcodes(image.affine) == ("L", "P", "S")
    assert not (any(capfd.readouterr()) or caplog.records or recwarn.list)


def test_a_vol_is_read_as_eyepy_reads_it(tmp_path):
    import eyepy

    content = bytearray(write_vol(tmp_path / "a.vol", GREYS, IN_A_VOL).read_bytes())
    struct.pack_into("<2d", content, 56, 1, 1)  # eyepy needs the fundus image's spacing, an eye and a birth date
    struct.pack_into("<4s", content, 84, b"OD")
    struct.pack_into("<d", content, 164, 30000)
    (tmp_path / "a.vol").write_bytes(content)
    volume, image = eyepy.import_heyex_vol(tmp_path / "a.vol"), read_image(tmp_path / "a.vol")
    np.testing.assert_array_equal([each.array[0] for each in b_scans(image)], volume.data)
    np.testing.assert_array_equal(volume.layers["RNFL"].data, RNFL)
    assert volume[0].meta["start_pos"][1] > volume[2].meta["start_pos"][1]  # the first is lowest on the fundus


def test_b_scans_that_run_down_the_fundus_run_inferior(tmp_path):
    image = read_image(write_vol(tmp_path / "a.vol", GREYS, ends=[(1, 0.12 * n, 2, 0.12 * n) for n in range(3)]))
    assert nibabel.aff2axcodes(image.affine) == ("L", "P", "I")


@pytest.mark.parametrize("pattern", [1, 2])
def test_a_line_or_circle_scan_is_a_2d_image(tmp_path, pattern):
    path = write_vol(tmp_path / "a.vol", GREYS[:1], IN_A_VOL, pattern=pattern, distance=0)
    image = read_image(path)
    np.testing.assert_array_equal(image.array, GREYS[:1])
    assert (image.affine, image.pixel_spacing, b_scans(image)) == (None, (0.004, 0.011), [])
    np.testing.assert_array_equal(read_layers(path, image)[1].array, LAYERS[:1])


@pytest.mark.parametrize("options", [{"pattern": 5}, {"ends": [(0, 1, 2, 1), (0, 0, 2, 2), (1, 0, 1, 2)]}])
def test_a_radial_scan_is_refused(tmp_path, options):
    with pytest.raises(InputError, match="not parallel"):
        read_image(write_vol(tmp_path / "a.vol", GREYS, **options))


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (0, 7, "not Heidelberg's"),
        (12, 1 << 30, "the limit"),
        (12, 1 << 20, "cut short"),
        (16, 0, "no voxels"),
        (44, -1, "spacing"),
        (48, 1 << 30, "cut short"),
        (2048 + 64 + 12, 1 << 30, "cut short"),
        (2048 + 64 + 48, 1 << 30, "damaged"),
    ],
)
def test_a_damaged_header_is_refused(tmp_path, offset, value, cause):
    content = bytearray(write_vol(tmp_path / "a.vol", GREYS).read_bytes())
    struct.pack_into("<i", content, offset, value)
    (tmp_path / "a.vol").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "a.vol")


def test_a_vol_and_dicom_give_the_same_b_scans(tmp_path):
    for path in write_vol(tmp_path / "a.vol", GREYS), write_dicom_oct(tmp_path / "a.dcm"):
        pictures = b_scans(read_image(path))
        np.testing.assert_array_equal([each.array for each in pictures], GREYS[:, None])
        assert all(each.affine is None and each.spacing == pytest.approx((0.004, 0.011)) for each in pictures)
    assert b_scans(read_image(write_dicom_oct(tmp_path / "b.dcm", spacing=())))[0].spacing is None
    assert b_scans(read_image(write_nifti(tmp_path / "a.nii", GREYS))) == []


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Eye 7, rater 2\n\n" + CLEAN.replace(",", " \t ") + "\n\n",
        CLEAN.replace(",,", ",NaN,"),
        CLEAN.replace(",,", ",3.4028235e+38,"),
        "A-scan,top,mid,low\n3,2,,6\n1,1,3.4,6\n2,1,3.5,6\n",
        ",top,mid,low\n7,1,3.4,6\n8,1,3.5,6\n9,2,,6\n,,,\n",
        "B-scan,top,mid,low\n12,1,3.4,6\n12,1,3.5,6\n12,2,,6\n",
    ],
)
def test_lines_as_people_save_them(tmp_path, text):
    assert a_scans(tmp_path, text) == DRAWN


@pytest.mark.parametrize(
    ("row", "layers"),
    [
        (",3,6", "???22200"),
        ("1,3,", "011?????"),
        (",,", "????????"),
        ("3,3,6", "00022200"),
        ("4,3,6", "000?2200"),
        ("5,2,6", "??????00"),
    ],
)
def test_what_missing_or_crossing_lines_leave_open_is_ignored(tmp_path, row, layers):
    assert a_scans(tmp_path, f"a,b,c\n1,3,6\n{row}\n1,3,6\n") == ["01122200", layers, "01122200"]


def test_a_line_may_leave_the_image(tmp_path):
    assert a_scans(tmp_path, "a,b,c\n0.8,3,7.4\n0,3,8.2\n-2,3,9\n") == ["01122220", "11122222", "11122222"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,3\n1,3\n1,3\n", "no header"),
        ("x,a\n0,1\n1,1\n2,1\n", "no header"),
        ("x,a,b\n", "no rows"),
        ("a,A\n1,3\n1,3\n1,3\n", "no name of its own"),
        ("a,b\n3,1\n3,1\n3,1\n", "a lies below b"),
        ("a,b\n1,3\n1,3\n", "2 rows for a B-scan of 3 columns"),
        ("a,b\n1,3\n1,?\n1,3\n", "row 3 has '.' for b"),
        ("a,b\n1,3\n1,3,5\n1,3\n", "row 3 has more cells"),
        ("a,b\n1,3\n1,3\n1", "row 4 has fewer cells"),
        ("a,b\n3,5\n0,5\n3,5\n", "a jumps from 3 to 0"),
        ("a,b\n3,5\n3,5\n3,9999\n", "b jumps from 5 to 9999"),
        ("a,b\n40,90\n40,90\n40,90\n", "outside the scan's 8 rows"),
        ("a,b\n0.2,0.5\n0.2,0.5\n0.2,0.5\n", "less than a pixel apart"),
        ("a,b\nNaN,NaN\nNaN,NaN\nNaN,NaN\n", "no positions"),
        ("x,a,b\n1,1,3\n2,1,3\n", "from 0 or from 1"),
        ("x,a,b\n0,1,3\n3,1,3\n", "from 0 or from 1"),
        ("x,a,b\n0,1,3\n0,1,3\n", "same A-scan"),
        ("x,a,b\n0,1,3\n0.5,1,3\n", "whole number"),
        ("b_scan,x,a,b\n0,0,1,3\n1,0,1,3\n", "several B-scans"),
    ],
)
def test_unclear_lines_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        a_scans(tmp_path, text)


def test_lines_follow_the_frames_of_a_dicom_file_that_is_stored_backwards(tmp_path):
    scan = read_image(write_dicom_oct(tmp_path / "a.dcm", depths=[0.24, 0.12, 0]))
    table(ILM=ILM, RNFL=RNFL, BM=BM).drop(columns="x").to_csv(tmp_path / "a.csv")
    np.testing.assert_array_equal(scan.array[0], GREYS[::-1].T)
    np.testing.assert_array_equal(read_layers(tmp_path / "a.csv", scan)[1].array[0], LAYERS[::-1].T)


def test_lines_need_a_scan_whose_b_scans_are_known(tmp_path):
    vol, csv = write_vol(tmp_path / "a.vol", GREYS, IN_A_VOL), tmp_path / "a.csv"
    table(ILM=ILM, BM=BM).drop(columns="b_scan").to_csv(csv)
    for label, scan, cause in (
        (csv, vol, "Add a column b_scan"),
        (csv, write_nifti(tmp_path / "a.nii", GREYS.T), "only a 2D image, or OCT"),
        (vol, write_dicom_oct(tmp_path / "a.dcm"), "cannot be matched to the DICOM"),
        (vol, write_vol(tmp_path / "b.vol", GREYS, patient=b"P2"), "patient id differs"),
        (tmp_path / "b.vol", tmp_path / "b.vol", "0 segmentation line"),
    ):
        with pytest.raises(InputError, match=cause):
            read_layers(label, read_image(scan))


def test_lines_in_a_vol_or_a_csv_are_converted_and_scored_as_named_layers(tmp_path, cli):
    data, out, gap = tmp_path / "data", tmp_path / "out", np.array([0, np.nan, 0])[:, None]
    write_vol(data / "a.vol", GREYS, IN_A_VOL | {1: BM + gap})
    write_vol(data / "b.vol", 255 - GREYS, patient=b"P2")
    table(ilm=ILM, rnfl=RNFL, bm=BM).query("b_scan != 1").to_csv(data / "b.csv")
    write_sheet(data / "cases.csv", [{"image": "a.vol", "label": "a.vol"}, {"image": "b.vol", "label": "b.csv"}])
    findings = json.loads(cli("check", data, "--json", "--out", tmp_path / "check.html").out)["findings"]
    assert [(each["severity"], each["cases"]) for each in findings] == [("note", ["a", "b"])]

    cli("convert", data, "--out", out)
    assert json.loads((out / "dataset.json").read_text())["labels"] == {"1": "ILM-RNFL", "2": "RNFL-BM", "3": "ignore"}
    assert [row["patient"] for row in rows_of(out)] == ["P1", "P2"]
    unknown = {"a": np.isnan(gap)[:, None] & (RNFL[:, None] <= ROWS), "b": np.isnan(gap)[:, None]}
    for name, where in unknown.items():
        np.testing.assert_array_equal(read_array(out / f"labels/{name}.nii.gz").T, np.where(where, 3, LAYERS))
        write_nifti(tmp_path / f"guess/{name}.nii.gz", LAYERS.T.astype(np.uint8), read_image(data / "a.vol").affine)
    assert json.loads(cli("evaluate", data, tmp_path / "guess", "--json").out)["summary"]["dice"] == 1


def test_cases_with_other_lines_are_refused_unless_their_layers_are_merged(tmp_path, cli):
    data = tmp_path / "data"
    for name, greys, lines in ("a", GREYS, IN_A_VOL), ("b", 255 - GREYS, {0: ILM, 1: BM}):
        for folder in "images", "labels":
            write_vol(data / folder / f"{name}.vol", greys, lines, patient=name.encode())
    assert "ILM-RNFL, RNFL-BM in a; ILM-BM in b" in cli("check", data, "--json", status=2).out
    assert "differ in their boundary lines" in cli("convert", data, "--out", tmp_path / "out", status=2).err
    cli("convert", data, "--out", tmp_path / "out", "--set", "data.structures=retina=*")
    for name in "ab":
        np.testing.assert_array_equal(read_array(tmp_path / f"out/labels/{name}.nii.gz").T, LAYERS > 0)


def test_lines_are_no_region(tmp_path, cli):
    write_vol(tmp_path / "a.vol", GREYS, IN_A_VOL)
    write_sheet(tmp_path / "cases.csv", [{"image": "a.vol", "label_retina": "a.vol"}])
    assert "in a label column" in cli("check", tmp_path, "--json", status=2).out


@pytest.mark.parametrize("ending", ["", "_0000"])
def test_a_csv_in_labels_counts_only_for_a_scan_of_its_name_with_no_mask(tmp_path, ending):
    for name in f"images/a{ending}.png", f"images/b{ending}.png", "labels/b.png":
        write_2d_image(tmp_path / name, GREYS[0])
    for name in "a.CSV", "b.csv", "cases.csv", "colours.csv":
        (tmp_path / "labels" / name).write_text(CLEAN)
    data = open_data(tmp_path, DataSettings())
    assert [[label.name for label in source.labels] for source in data.sources] == [["a.CSV"], ["b.png"]]
    assert not (data.problems or data.stray_labels)


@pytest.mark.parametrize(
    ("names", "fix"),
    [
        (["a.E2E"], "raw data (.vol)"),
        (["a.sdb"], "raw data (.vol)"),
        (["a.fda"], "as DICOM"),
        (["a.fds"], "as DICOM"),
        (["a.oct"], "as DICOM"),
        (["a.img"], "OCT as DICOM"),
    ],
)
def test_a_closed_format_is_refused_with_the_export_to_use(tmp_path, cli, names, fix):
    (tmp_path / "data/eye").mkdir(parents=True)
    for name in names:
        (tmp_path / "data/eye" / name).write_bytes(b"closed" * 50)
    write_sheet(tmp_path / "sheet.csv", [{"image": "data/eye"}])
    for data in "data", f"data/eye/{names[0]}", "sheet.csv":
        assert fix in cli("check", tmp_path / data, "--json", status=2).out


def test_dicom_is_read_even_if_it_is_named_img(tmp_path):
    assert read_image(write_dicom_oct(tmp_path / "a.img")).shape == (5, 16, 3)
