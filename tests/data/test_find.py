import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from samples import write_2d_dataset, write_dicom, write_nifti

from scanloom.data.layouts import find, registry
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet
from scanloom.data.tables import format_table
from scanloom.errors import InputError, raise_problems

CLEAN = "case,image,label,patient,split,spacing\n007,images/a.png,labels/a.png,01,test,0.5\n"
VOLUME = np.ones((3, 3, 3), np.uint8)


def find_cases(path, **options):
    """Raises what the audit would report of the listing."""
    data = find.find_cases(path, DataSettings(), **options)
    raise_problems(list(dict.fromkeys(data.problems + [each for source in data.sources for each in source.problems])))
    return data


def from_text(folder, text):
    (folder / "cases.csv").write_text(text, encoding="utf-8")
    return find_cases(folder)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("0.5", "0,5"),
        CLEAN.replace("/", "\\").replace(",", " , "),
        "Image list\n\n" + CLEAN + ",,,,,\n",
        CLEAN.replace("patient", "Pat. No").replace("spacing", "spacing,image quality").replace("0.5", "0.5,good"),
        CLEAN.replace("patient", "Patient ID").replace("test", "Test"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, text):
    (source,) = from_text(tmp_path, text).sources
    assert (source.name, source.patient, source.side, source.pixel_spacing) == ("007", "01", "test", (0.5, 0.5))
    assert source.paths == [tmp_path / "images/a.png", tmp_path / "labels/a.png"]


@pytest.mark.parametrize("start", ["", ".\\", "C:\\Users\\me\\study\\", "\\\\server\\share\\study\\"])
def test_paths_are_found_as_windows_would_find_them(tmp_path, start):
    write_2d_dataset(tmp_path, ["Scha\u0308del", "b"])
    data = from_text(tmp_path, f"image\n{start}Images\\sch\u00e4del.PNG\n{start}images\\B.png\n")
    assert {source.first_image for source in data.sources} == set((tmp_path / "images").iterdir())


def test_windows_paths_from_two_places_are_not_taken_for_one_file(tmp_path):
    write_2d_dataset(tmp_path, "a")
    with pytest.raises(InputError, match=r"row 3: image: D:/old/images/a\.png"):
        from_text(tmp_path, "case,image\n1,C:/new/images/a.png\n2,D:/old/images/a.png\n")


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["image", "patient"])
    book.active.append(["a.png", 7])
    book.active["B2"].number_format = "000"
    book.active["XFD20000"].number_format = "0.0"
    book.save(path := tmp_path / "list.xlsx")
    assert [source.patient for source in find_cases(path).sources] == ["007"]
    book.active["B2"] = "=LEFT(A2, 1)"
    book.save(path)
    with pytest.raises(InputError, match="formula has no value"):
        find_cases(path)
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(InputError, match="worksheets Sheet, Sheet Copy"):
        find_cases(path)


def test_a_split_under_another_name_in_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in ("image", "Subset"), ("a.png", "Train"), ("b.png",), ("c.png", "Test"), ("d.png",):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active.merge_cells("B4:B5")
    book.save(tmp_path / "cases.xlsx")
    assert [source.side for source in find_cases(tmp_path).sources] == ["train", "train", "test", "test"]


def test_folders_are_classes_unless_they_look_like_patients(tmp_path):
    for folder in "one/train/ill", "one/train/well", "one/test/ill", "two/p1", "two/p2":
        for number in range(4):
            write_nifti(tmp_path / folder / f"{number}.nii", VOLUME)
    found = {(source.side, source.class_name) for source in find_cases(tmp_path / "one").sources}
    assert found == {("train", "ill"), ("train", "well"), ("test", "ill")}
    assert {source.class_name for source in find_cases(tmp_path / "two").sources} == {""}


def test_spaces_of_any_kind_do_not_divide_a_patient(tmp_path):
    data = from_text(tmp_path, "image,patient\na.png,P 1\nb.png,P\xa01\nc.png,P  1\n")
    assert {source.patient for source in data.sources} == {"P 1"}


def test_a_workbook_equals_its_csv(tmp_path):
    book = openpyxl.Workbook()
    for line in CLEAN.splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "list.xlsx")
    assert find_cases(tmp_path / "list.xlsx") == from_text(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("patient", "pateint", "Rename it to 'patient'"),
        ("test", "holdout", "row 2: split: 'holdout' is not a split"),
        ("0.5", "-1", "row 2: the spacing"),
        ("0.5", "0,5", "more cells than the header"),
        ("image,", "file,", "no column named image"),
        ("case,image", "image,label_cup", "Use label alone"),
        ("0.5\n", '"0.5\n2,b.png,b.png,2,test,1\n', "row 2 has a quote that is not closed"),
        ("patient,split", "MRN,Subject-ID", "could each be the patient"),
        ("01", "1.23457E+11", "row 2: patient: .*rounded"),
        ("01", "0\x001", "row 2: patient: .*control character"),
        ("01", "\x1b[31m01", "row 2: patient: .*control character"),
        ("01", "01\u200e", "row 2: patient: .*control character"),
        ("007", "00\x077", "row 2: case: .*control character"),
        ("01", "#N/A", "row 2: patient: its formula has no value"),
        ("images/a.png", r"C:\\scans\\a.png", "Windows path with no match"),
    ],
)
def test_an_unclear_sheet_is_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"cases.csv.*{message}"):
        from_text(tmp_path, CLEAN.replace(old, new))


def test_case_names_must_be_distinct_file_names(tmp_path):
    with pytest.raises(InputError, match=r"'\.\./up' cannot name a file.*\n.*2 cases are named 'a'"):
        from_text(tmp_path, "case,image\n../up,a.png\nA,b.png\na,c.png\n")


def test_folders_tell_apart_cases_with_one_file_name(tmp_path):
    data = from_text(tmp_path, "image\np1/ct.nii.gz\np2/ct.nii.gz\np3/mr.nii\n")
    assert [source.name for source in data.sources] == ["mr", "p1_ct", "p2_ct"]


def test_a_formula_is_written_as_text_and_read_back(tmp_path):
    text = format_table([{"case": "=1+1", "image": "a.png"}], ["case", "image"])
    assert "'=1+1" in text
    assert from_text(tmp_path, text).sources[0].name == "=1+1"


def test_images_and_labels_are_matched_by_name(tmp_path):
    write_dicom(tmp_path / "images/Schädel 1.2/series", VOLUME, np.eye(4))
    for name in "images/b.NII", "images/._b.nii", "labels/b.nii.gz", "labels/Schädel 1.2.nii", "labels/stray.nii":
        write_nifti(tmp_path / name, VOLUME)
    data = find_cases(tmp_path)
    assert [[path.name for path in source.paths] for source in data.sources] == [
        ["Schädel 1.2", "Schädel 1.2.nii"],
        ["b.NII", "b.nii.gz"],
    ]
    assert "stray.nii: no scan" in data.stray_labels[0]


def test_a_decathlon_folder(tmp_path):
    for name in (
        "imagesTr/liver_0000",
        "imagesTr/liver_0001",
        "labelsTr/liver_0000",
        "labelsTr/liver_0001",
        "imagesTs/x",
    ):
        write_nifti(tmp_path / f"{name}.nii.gz", VOLUME)
    (tmp_path / "dataset.json").write_text(json.dumps({"modality": {"0": "CT"}, "labels": {"0": "bg", "1": "liver"}}))
    data = find_cases(tmp_path)
    assert [(source.name, source.labels[0].name) for source in data.sources] == [
        ("liver_0000", "liver_0000.nii.gz"),
        ("liver_0001", "liver_0001.nii.gz"),
    ]
    assert data.label_names[1] == "liver"


def test_an_nnunet_folder_with_two_channels(tmp_path):
    for name in "imagesTr/a_0000", "imagesTr/a_0001", "labelsTr/a", "imagesTs/b_0000", "imagesTs/b_0001", "labelsTs/b":
        write_nifti(tmp_path / f"{name}.nii.gz", VOLUME)
    description = {"channel_names": {"0": "T2", "1": "ADC"}, "labels": {"background": 0, "zone": 1}}
    (tmp_path / "dataset.json").write_text(json.dumps(description))
    data = find_cases(tmp_path)
    assert [(source.name, source.side) for source in data.sources] == [("a", "train"), ("b", "test")]
    assert data.sources[0].images == {
        "t2": tmp_path / "imagesTr/a_0000.nii.gz",
        "adc": tmp_path / "imagesTr/a_0001.nii.gz",
    }
    assert data.label_names[1] == "zone"
    assert [source.name for source in find_cases(tmp_path / "imagesTs", with_labels=False).sources] == ["b"]


def test_output_inside_the_data_is_refused(tmp_path):
    write_2d_dataset(tmp_path, ["a"])
    data = from_text(tmp_path, CLEAN)
    data.refuse_output_inside(tmp_path / "run", tmp_path / "cases.csv")
    for out, given in ("run", "."), (".", "cases.csv"), ("labels", "cases.csv"), ("images/new", "cases.csv"):
        with pytest.raises(InputError, match="lies in your data"):
            data.refuse_output_inside(tmp_path / out, tmp_path / given)


def test_a_listing_problem_keeps_its_fix_in_a_manifest(tmp_path):
    (tmp_path / "cases.csv").write_text("case,image,split\na,a.png,tset\nb,,test\n")
    listed = find.find_cases(tmp_path, DataSettings())
    loaded = DataSet.model_validate_json(listed.model_dump_json())
    assert loaded == listed
    assert loaded.problems[0].fix == "Fill it in, or remove the row."
    assert loaded.sources[0].problems[0].fix == "Use train, validation or test."
    assert loaded.sources[0].problems[0].cause.endswith("'tset' is not a split.")


def test_a_problem_that_release_0_1_stored_as_text_is_read():
    data = DataSet.model_validate_json('{"root": "data", "sources": [], "problems": ["It is empty. Fill it in."]}')
    assert data.problems == ["It is empty. Fill it in."]


def test_a_new_layout_is_offered_for_data_without_labels(monkeypatch):
    new = replace(registry.LAYOUTS[0], labelled_title="polygons in JSON")
    monkeypatch.setattr(registry, "LAYOUTS", [*registry.LAYOUTS, new])
    assert registry.where_labels_go().endswith("a folder for each class; polygons in JSON.")
