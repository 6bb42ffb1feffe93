"""Patterns as settings, the limits of inference, and what `check`, `run`, `predict` and `evaluate` make of them."""

import io
import json
import shutil

import numpy as np
import PIL.Image
import pytest
import yaml
from layout_samples import find_cleanly, listing, write_file, write_tree
from samples import QUICK, read_array, write_2d_dataset, write_2d_image, write_nifti
from scipy.ndimage import gaussian_filter

from scanloom.config.loading import format_config, load_config
from scanloom.config.schema import Config
from scanloom.data.layouts import content
from scanloom.data.layouts.by_patterns import NOT_NEEDED
from scanloom.data.layouts.find import find_cases
from scanloom.data.loading import load_case
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError


def test_given_patterns_name_patients_sites_splits_channels_and_structures(tmp_path):
    scans = "north/val/P1_a_b_T2.nii; north/val/P1_a_b_ADC.nii; north/test/P2_c_T2.nii; north/test/P2_c_ADC.nii"
    write_tree(tmp_path, scans, "drawn/P1/a_b/Liver.nii; drawn/P2/c/Liver.nrrd")
    settings = DataSettings(
        images=("{site}/{split}/{patient}_{case}_{channel:t2|adc}.nii",), masks=("drawn/{patient}/{case}/{label}",)
    )
    first, second = find_cleanly(tmp_path, settings).sources
    assert (first.name, first.patient, first.site, first.side) == ("north_P1_a_b", "P1", "north", "validation")
    assert (list(first.images), list(second.regions), second.side) == (["t2", "adc"], ["Liver@"], "test")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data.images": "{pateint}/ct.nii"}, r"cannot have the part \{pateint\}"),
        ({"data.images": "{case}/{label}.nii"}, r"cannot have the part \{label\}"),
        ({"data.images": "{case/ct.nii"}, "do not pair up"),
        ({"data.images": "/data/{case}.nii"}, "within the data"),
        ({"data.masks": "{case}.nii"}, "need images"),
        ({"data.images": "{case}/mr.nii"}, r"no file matches data\.images.*a/ct\.nii"),
        ({"data.images": "{case}/ct.nii", "data.masks": "{case}/gt.nii"}, r"no file matches data\.masks.*a/seg\.nii"),
    ],
)
def test_a_wrong_pattern_is_refused(tmp_path, settings, message):
    write_tree(tmp_path, "a/ct.nii", "a/seg.nii")
    with pytest.raises(InputError, match=message):
        find_cases(tmp_path, load_config(None, settings).data)


@pytest.mark.parametrize(
    ("scans", "masks"),
    [
        ("{}/ct.nii", "{}/seg.nii; {}/seg_old.nii"),
        ("images/{}.png", "masks/{}_1.png; masks/{}_2.png"),
        ("{}/ct.nii", "{}/combined_labels.nii; {}/segmentations/liver.nii; {}/segmentations/spleen.nii"),
        ("plain/{}.png; enhanced/{}.png", "masks/{}.png"),
    ],
)
def test_two_plausible_readings_stop(tmp_path, scans, masks):
    with pytest.raises(InputError, match=r"(?s)can be read in.*If .*data\.masks.*If .*data\.masks"):
        find_cases(write_tree(tmp_path, scans, masks, "abc"), DataSettings())


@pytest.mark.parametrize(
    ("scans", "masks", "cases"),
    [
        ("ct.nii", "seg.nii", 1),
        ("images/{}.png; images/x{}.jpg", "masks/{}_m.png; masks/x{}_m.bmp", 6),
        ("{}.png; x{}.bmp", "{}.tif; x{}.tif", 6),
        ("images/cats/c{}.png; images/dogs/d{}.png", "masks/c{}.png; masks/d{}.png", 6),
        ("P{}/2020-0{}-11 head/series {}/", "labels/P{}.nii", 3),
        ("P{}/dicom/", "P{}/tumour.nii", 3),
        ("one/{}/x{}y{}.nii", "one/{}/seg.nii", 3),
        ("Task/imagesTr/a{}_0000.nii; Task/imagesTr/a{}_0001.nii", "Task/labelsTr/a{}.nii", 3),
        ("P{}/1.png; P{}/2.png; P{}/3.png", "P{}/1_mask.png; P{}/2_mask.png; P{}/3_mask.png", 9),
        ("P{}_img_1.png; P{}_img_2.png", "P{}_seg_1.png; P{}_seg_2.png", 6),
        ("a{}/ct.nii; a{}/preview.png", "a{}/ct_liver.nii", 3),
        ("train/volume-{}.nii; test/volume-1{}.nii", "train/segmentation-{}.nii; test/segmentation-1{}.nii", 6),
        ("Training400/a/n{}.jpg; Test400/a/t{}.jpg", "Training400/b/n{}.bmp; Test400/b/t{}.bmp", 6),
        ("{}/ct.nii", ";".join(f"{{}}/segmentations/organ_{n}.nii" for n in range(20)), 3),
        ("c{}/ct.nii", ";".join(f"c{{}}/{a}{b}.nii" for a in "bdfghjklm" for b in "aeiouwxyz"), 3),
        ("images/a{}.png", "disc/a{}.png; cup/a{}.png; predictions/a{}.png", 3),
        ("a{}.nii", "labels/final/a{}.nii; labels/original/a{}.nii", 3),
        ("images/a{}.png; images/a{}_mask_scan.png", "images/a{}_mask.png; images/a{}_mask_scan_mask.png", 6),
    ],
)
def test_each_scan_gets_its_mask_and_no_mask_is_a_scan(tmp_path, scans, masks, cases):
    data = find_cleanly(write_tree(tmp_path, scans, masks, "123"))
    found = listing(data).values()
    written = {path.strip().replace("{}", value) for path in masks.split(";") for value in "123"}
    assert len(found) == cases, data.patterns
    assert all((labels or regions) and {*labels, *regions.values()} <= written for *_, labels, regions in found)
    assert "predictions" not in str(found) and "original" not in str(found)
    assert {case[0] for case in found} == ({"train", "test"} if "est" in scans else {None})


def test_a_missing_partner_is_named_and_nothing_else_takes_its_place(tmp_path):
    write_tree(tmp_path, "images/case{}.png", "masks/case{}_gt.png", "123")
    write_tree(tmp_path, "images/case4.png", "masks/case5_gt.png")
    data = find_cases(tmp_path, DataSettings())
    assert [source.has_mask for source in data.sources] == [True, True, True, False]
    assert "case5_gt.png: no scan of its case matches images/{case}.png" in data.stray_labels[0]


def test_masks_that_no_name_pairs_are_neither_classified_nor_predicted(tmp_path):
    write_tree(tmp_path, "first/a{}.png", "", "12345")
    write_tree(tmp_path, "", "second/{}.png", "vwxyz")
    assert "5 files with the content of a mask" in find_cases(tmp_path, DataSettings()).problems[0]
    assert len(find_cases(tmp_path, DataSettings(), with_labels=False).sources) == 5


def test_a_single_mask_in_a_class_folder_is_an_error(tmp_path, cli):
    write_tree(tmp_path, "ill/a{}.png; well/b{}.png", "", range(9))
    write_file(tmp_path, "ill/a9.png", is_mask=True)
    assert "a9.png: it has only a few values" in cli("check", tmp_path, status=2).out


def test_classes_beside_masks_can_be_asked_for(tmp_path):
    write_tree(tmp_path, "ill/a{}.png; well/b{}.png", "ill/a{}_x.png; well/b{}_x.png", "123")
    data = find_cleanly(tmp_path, DataSettings(task="classes"))
    assert [source.class_name for source in data.sources] == ["ill"] * 3 + ["well"] * 3 and data.has_classes


def test_monai_label_leaves_out_the_scans_that_wait(tmp_path):
    data = find_cases(
        write_tree(tmp_path, "a.nii; b.nii; c.nii", "labels/final/a.nii; labels/original/b.nii"), DataSettings()
    )
    assert list(listing(data)) == ["a"] and data.passed_over[-1].cases == ["b", "c"]
    shutil.rmtree(tmp_path / "labels/final")
    assert "a model's drafts" in find_cases(tmp_path, DataSettings()).problems[0]


def test_polygons_beside_their_images_are_labels_and_other_json_is_not(tmp_path):
    write_tree(tmp_path, "drawn/a{}.png; described/a{}.png", "", "12")
    for number in "12":
        (tmp_path / f"drawn/a{number}.json").write_text('{"shapes": []}')
        (tmp_path / f"described/a{number}.json").write_text('{"EchoTime": 1}')
    assert find_cleanly(tmp_path / "drawn").patterns.masks == ("{case}.json",)
    assert not any(find_cleanly(tmp_path / "described").labelled())


@pytest.mark.parametrize(
    "scans", ["{}/{}-t1.nii; {}/{}-t2.nii", "t1/{}.nii; t2/{}.nii; flair/{}.nii", "{}/t1.nii; {}/t2.nii"]
)
def test_a_models_channels_are_found_without_masks(tmp_path, scans):
    data = find_cleanly(write_tree(tmp_path, scans, "", ("pa", "pb")), with_labels=False, channels=["t1", "t2"])
    assert {source.name: list(source.images) for source in data.sources} == {"pa": ["t1", "t2"], "pb": ["t1", "t2"]}


def test_masks_as_tools_save_them_look_like_masks_and_scans_do_not():
    random = np.random.default_rng(0)
    rows, columns = np.indices((128, 128))
    disc = (np.hypot(rows - 60, columns - 70) < 30) * np.uint8(255)
    PIL.Image.fromarray(disc).save(jpeg := io.BytesIO(), "JPEG")
    atlas = (rows // 16 * 8 + columns // 16) * (disc > 0)
    for mask in disc, 255 - disc, gaussian_filter(disc, 1), np.asarray(PIL.Image.open(jpeg)), atlas:
        assert content.look_of(mask[None]).is_mask
    noise = random.normal(0, 8, disc.shape)
    for scan in disc * 0.6 + noise, (disc > 0) * (150 + noise), gaussian_filter(disc, 12), rows, np.exp(noise):
        assert not content.look_of(scan[None]).is_mask


def test_parts_add_up_and_structures_make_a_label_map_unless_they_overlap(tmp_path):
    left, right, wide = (np.zeros((12, 12), np.uint8) for _ in range(3))
    left[2:4, 2:4] = right[6:9, 6:9] = wide[1:5, 1:5] = 255
    masks = {"parts/a_mask": left, "parts/a_mask_1": right, "parts/b_mask": left}
    masks |= {"organs/a_liver": left, "organs/a_spleen": right, "organs/b_liver": left, "organs/b_spleen": wide}
    for name, array in masks.items():
        write_2d_image(tmp_path / f"{name}.png", array)
    write_tree(tmp_path, "parts/{}.png; organs/{}.png", "", "ab")

    def read(folder):
        data = find_cleanly(tmp_path / folder)
        return [load_case(data, source, DataSettings()).mask for source in data.sources]

    assert np.array_equal(read("parts")[0].codes, left | right)
    assert [mask.legend.needs_regions for mask in read("organs")] == [False, True]


def test_check_accounts_for_every_file(tmp_path, cli):
    write_tree(tmp_path, "{}/ct.nii; {}/overlay.png", "{}/seg.nii", ("pa", "pb", "pc"))
    write_file(tmp_path, "atlas.nii", is_mask=False)
    for name in "README.md", "pa/.DS_Store":
        (tmp_path / name).write_text("text")
    printed = cli("check", tmp_path).out
    assert "data.images: {case}/ct.nii\ndata.masks: {case}/seg.nii\n" in printed
    assert "warning: No case has 1 file in a format of scans and masks: atlas.nii" in printed
    groups = json.loads(cli("check", tmp_path, "--json", "--set", "data.exclude=pc").out)["files"]
    assert {group["what"]: group["files"] for group in groups} == {
        "scans": ["pa/ct.nii", "pb/ct.nii"],
        "labels": ["pa/seg.nii", "pb/seg.nii"],
        "data.exclude names their cases": ["pc/ct.nii", "pc/seg.nii"],
        NOT_NEEDED: ["pa/overlay.png", "pb/overlay.png", "pc/overlay.png"],
        "scans or masks that belong to no case": ["atlas.nii"],
        "not scans or labels": ["README.md"],
        "hidden or system files": ["pa/.DS_Store"],
    }


def test_written_patterns_are_settings_only_once_they_are_edited(tmp_path):
    patterns = find_cleanly(write_tree(tmp_path / "data", "{}/ct.nii", "{}/seg.nii", "ab")).patterns
    (file := tmp_path / "config.yaml").write_text(format_config(Config(), patterns))
    assert yaml.safe_load(file.read_text())["data"]["masks"] == ["{case}/seg.nii"]
    assert load_config(file) == Config()
    file.write_text(file.read_text().replace("seg.nii", "gt.nii"))
    edited = load_config(file).data
    assert (edited.images, edited.masks) == (("{case}/ct.nii",), ("{case}/gt.nii",))
    # They do not stop a prediction on a folder of another shape.
    assert list(listing(find_cleanly(write_tree(tmp_path / "new", "x.nii", ""), edited, with_labels=False))) == ["x"]


@pytest.mark.parametrize(
    ("scans", "masks", "given"),
    [
        ("imagesTr/a{}_0000.nii", "labelsTr/a{}.nii", "imagesTr"),
        ("imagesTr/a{}_0000.nii", "labelsTr/a{}.nii", "imagesTr/a1_0000.nii"),
        ("img/img{}.nii", "label/label{}.nii", "img"),
        ("train/images/{}.nii; test/images/{}.nii", "train/masks/{}.nii; test/masks/{}.nii", "test/images"),
        ("s{}/ct.nii", "s{}/seg.nii", "."),
        ("<train|test>/s{}/ct.nii", "<train|test>/s{}/seg.nii", "test"),
    ],
)
def test_evaluate_finds_what_predict_names(tmp_path, cli, scans, masks, given):
    data = write_tree(tmp_path / "data", scans, masks, "1")
    truth = find_cleanly(data).sources[0].labels[0]
    (predicted,) = find_cleanly(data / given, with_labels=False, channels=["0000"]).sources
    write_nifti(tmp_path / f"out/{predicted.name}.nii.gz", read_array(truth))
    assert json.loads(cli("evaluate", data, tmp_path / "out", "--json").out)["summary"]["dice"] == 1
    assert given != "imagesTr" or predicted.name == "a1"


@pytest.mark.slow
def test_a_run_prints_and_stores_its_patterns_and_its_config_repeats_it(tmp_path, cli, state):
    data = write_2d_dataset(tmp_path / "data", [f"eye{number}" for number in range(8)])
    (data / "labels").rename(data / "Meier")
    run = tmp_path / "run"
    command = "run", data, "--out", run, "--name", "patterns", *QUICK
    assert "data.masks: Meier/{case}.png" in cli(*command).err
    assert yaml.safe_load((run / "config.yaml").read_text())["data"]["masks"] == ["Meier/{case}.png"]
    assert "Nothing is trained" in cli(*command).err
    assert "Nothing is trained" in cli("run", data, "--out", run, "--config", run / "config.yaml").err
    shared = [file for file in (*state.rglob("*"), *(run / "model").rglob("*")) if file.is_file()]
    assert not any(b"Meier" in file.read_bytes() for file in shared)
    shutil.copytree(data / "images", tmp_path / "new")
    cli("predict", run / "model", tmp_path / "new", "--out", tmp_path / "out", "--config", run / "config.yaml")
    assert len(list((tmp_path / "out").glob("eye*.png"))) == 8


def test_structure_files_are_converted_to_one_label_map_and_a_missing_one_is_unknown(tmp_path, cli):
    write_tree(tmp_path / "data", "{}/ct.nii", "", "ab")
    for case, name, row in ("a", "spleen", 1), ("a", "liver", 5), ("b", "spleen", 9):
        mask = np.zeros((12, 12, 4), np.uint8)
        mask[row] = 1
        write_nifti(tmp_path / f"data/{case}/segmentations/{name}.nii", mask)
    cli("convert", tmp_path / "data", "--out", out := tmp_path / "out")
    assert json.loads((out / "dataset.json").read_text())["labels"] == {"1": "liver", "2": "spleen"}
    assert read_array(out / "labels/a.nii.gz")[[1, 5, 9], 0, 0].tolist() == [2, 1, 0]
    assert [source.unlabelled for source in find_cases(out, DataSettings()).sources] == [[], ["1"]]


def test_masks_are_found_beside_yolos_text_labels(tmp_path):
    write_tree(tmp_path, "images/a{}.png", "masks/a{}.png", "12")
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/a1.txt").write_text("0 0.5 0.5 0.1 0.1")
    assert find_cleanly(tmp_path).labelled() == [True, True]


def test_predict_names_the_cases_of_a_labelled_folder_as_training_does(tmp_path):
    write_tree(tmp_path, "images/a{}_0000.nii", "labels/a{}.nii", "12")
    predicted = find_cases(tmp_path, DataSettings(), with_labels=False, channels=["0000"])
    assert list(listing(predicted)) == list(listing(find_cases(tmp_path, DataSettings()))) == ["a1", "a2"]


def test_masks_among_the_scans_of_an_images_folder_are_not_predicted(tmp_path):
    write_tree(tmp_path, "images/a{}.png", "labels/a{}.png; images/a{}_mask.png", "123")
    assert list(listing(find_cases(tmp_path, DataSettings(), with_labels=False))) == ["a1", "a2", "a3"]
    with pytest.raises(InputError, match="can be read in"):
        find_cases(tmp_path, DataSettings())
