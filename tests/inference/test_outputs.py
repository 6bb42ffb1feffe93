"""What a model reads, and what other tools make of the files that it writes."""

import io
import json
import shlex
import shutil
import zipfile
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import PIL.Image
import pydicom
import pytest
import SimpleITK
import tifffile
from mlflow.exceptions import MlflowException
from pydicom.uid import UltrasoundImageStorage, UltrasoundMultiFrameImageStorage
from samples import item, oblique_affine, read_array, rows_of, write_dicom, write_frames, write_nifti

import scanloom
from scanloom.data.labels import Label
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image, read_image
from scanloom.imaging.io.label_tables import ITK_SNAP_FILE, SLICER_FILE, LabelEntry, encode_label_tables
from scanloom.imaging.segmentation import Segmentation
from scanloom.registry.pyfunc import ServedModel
from scanloom.tasks.masks.prediction import Prediction

STORED = Path(__file__).parents[1] / "stored/0.1"
MODEL_3D, MODEL_2D = STORED / "volumes/run", STORED / "pictures/run"
SCAN = nibabel.load(min(STORED.glob("volumes/data/images/*")))
VOLUME = np.asarray(SCAN.dataobj)
PICTURE = read_array(min(STORED.glob("pictures/data/images/*")))
TILTED = np.array([[1, 0, 0, 5], [0, 0.9483, 0, -7], [0, -0.3173, 2, 9], [0, 0, 0, 1]])


def write_scan(path, *, qform=None, sform=None, codes=(1, 1), unit="mm", zooms=(1, 1.2, 2)):
    file = nibabel.Nifti1Image(VOLUME, None)
    file.header.set_zooms(zooms)
    if qform is not None:
        file.header.set_qform(qform, codes[0])
    if sform is not None:
        file.header.set_sform(sform, codes[1])
    file.header.set_xyzt_units(unit)
    file.header["descrip"] = "Jane Doe"
    nibabel.save(file, path)


def place_in_itk(path):
    image = SimpleITK.ReadImage(path)
    return [*image.GetSize(), *image.GetOrigin(), *image.GetSpacing(), *image.GetDirection()]


def serve(run, content, name):
    served = ServedModel()
    served.model = scanloom.load_model(run)
    return served.predict(None, pd.DataFrame([{"image": content, "filename": name}])).iloc[0]


def test_a_mask_lies_on_its_scan_in_itk_and_nibabel(tmp_path, cli):
    oblique, flipped = oblique_affine((1, 1.2, 2)), np.diag([-1, 1.2, -2, 1])
    scans = {
        "tilted": {"qform": TILTED, "sform": TILTED},
        "oblique": {"qform": oblique, "sform": oblique, "codes": (1, 4)},
        "flipped": {"qform": flipped @ np.diag([-1, 1, 1, 1])},
        "sform_only": {"sform": flipped},
        "disagreeing": {"qform": flipped, "sform": oblique, "codes": (1, 2)},
        "codeless": {},
        "microns": {"qform": np.diag([1000, 1000, 1000, 1]) @ oblique, "unit": "micron"},
    }
    (tmp_path / "in").mkdir()
    for name, header in scans.items():
        write_scan(tmp_path / f"in/{name}.nii.gz", **header)
    nibabel.save(nibabel.AnalyzeImage(VOLUME, flipped), tmp_path / "in/analyze.hdr")
    spm = nibabel.Spm2AnalyzeImage(VOLUME, None)
    spm.header.set_zooms((1, 1.2, 2))
    spm.header["origin"][:3] = 3, 4, 5
    nibabel.save(spm, tmp_path / "in/spm.hdr")
    cli("predict", MODEL_3D, tmp_path / "in", "--out", tmp_path / "out")
    for name in *scans, "analyze", "spm":
        scan, mask = max(tmp_path.glob(f"in/{name}.*")), tmp_path / f"out/{name}.nii.gz"
        assert place_in_itk(mask) == pytest.approx(place_in_itk(scan), abs=1e-4), name
        theirs, ours = nibabel.load(scan), nibabel.load(mask)
        np.testing.assert_allclose(ours.affine, theirs.affine, atol=1e-4, err_msg=name)
        assert ours.header["descrip"] == b""
        if name != "spm":
            for code in "qform_code", "sform_code":
                assert ours.header[code] == theirs.header.get(code, 0), name


def test_a_volume_from_a_tilted_gantry_opens_in_itk_where_its_series_does(tmp_path):
    series = write_dicom(tmp_path / "series", VOLUME, TILTED)
    (written := tmp_path / "a.nii.gz").write_bytes(encode_image(read_image(series))[1])
    files = SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(series)
    assert place_in_itk(written) == pytest.approx(place_in_itk(files), abs=1e-3)
    np.testing.assert_allclose(nibabel.load(written).affine, TILTED, atol=1e-4)
    assert read_image(written).notes == ()


def test_label_tables_lie_beside_the_masks_and_trouble_no_later_command(tmp_path, cli):
    first, *others = sorted(STORED.glob("volumes/data/images/*"))
    out = shutil.copytree(STORED / "volumes/masks", tmp_path / "out", ignore=shutil.ignore_patterns("*.csv"))
    cli("predict", MODEL_3D, first, "--out", out)  # beside the mask that release 0.1 wrote
    labels = scanloom.load_model(MODEL_3D).spec.labels
    slicer = [line.split() for line in (out / SLICER_FILE).read_text().splitlines()[3:]]
    itk_snap = [shlex.split(line) for line in (out / ITK_SNAP_FILE).read_text().splitlines()[3:]]
    assert [row[:2] for row in slicer] == [[str(label.codes[0]), label.name] for label in labels]
    assert [[row[0], row[7], *row[1:4]] for row in itk_snap] == [row[:5] for row in slicer]
    recoloured = "".join(f"{value} {name} 1 2 3 255\n" for value, name, *_ in slicer)
    (out / SLICER_FILE).write_text(recoloured)
    cli("predict", MODEL_3D, others[0].parent, "--out", out)
    assert (out / SLICER_FILE).read_text() == recoloured
    assert "dice" in cli("evaluate", STORED / "volumes/data", out).out.lower()


@pytest.mark.parametrize("table", [SLICER_FILE, ITK_SNAP_FILE])
def test_a_folder_never_names_a_label_as_another_model_did(tmp_path, cli, table):
    command = "predict", MODEL_3D, SCAN.get_filename(), "--out", tmp_path
    label = scanloom.load_model(MODEL_3D).spec.labels[0]
    (tmp_path / table).write_bytes(encode_label_tables([LabelEntry(label.codes[0], "left kidney", (1, 2, 3))])[table])
    assert "kidney" in cli(*command, status=2).err
    assert not list(tmp_path.glob("*.gz"))
    cli(*command, "--overwrite")
    assert "kidney" not in (tmp_path / table).read_text()
    (tmp_path / table).write_bytes(encode_label_tables([LabelEntry(99, "left kidney", (1, 2, 3))])[table])
    cli(*command)
    assert "kidney" in (tmp_path / table).read_text() and label.name in (tmp_path / table).read_text()


def test_each_region_has_its_label_tables_in_its_folder():
    labels = [Label(number=number, name=name, codes=[number]) for number, name in enumerate(["a/b", "cup"], 1)]
    regions = Segmentation(np.ones((2, 3, 3), np.uint8), are_regions=True)
    files = Prediction(regions, Image(PICTURE[None, :3, :3]), labels, ()).files("x", "mask")
    assert set(files) == {
        f"{each}/{name}" for each in ("a%2Fb", "cup") for name in ("x.png", SLICER_FILE, ITK_SNAP_FILE)
    }
    assert files[f"a%2Fb/{SLICER_FILE}"].splitlines()[-1].startswith(b"255 a/b ")


def test_a_label_name_stays_one_field():
    files = encode_label_tables([LabelEntry(3, 'left "lobe"\n4 肝', (1, 2, 3))])
    assert files[SLICER_FILE].decode().splitlines()[3:] == ["3 left_'lobe'_4_肝 1 2 3 255"]
    assert files[ITK_SNAP_FILE].decode().splitlines()[3:] == ["3 1 2 3 1 1 1 \"left 'lobe' 4 肝\""]


@pytest.mark.parametrize("is_of_0_1", [True, False])
def test_a_model_reads_scans_as_when_it_was_trained(tmp_path, cli, is_of_0_1):
    run = MODEL_2D
    if not is_of_0_1:
        scanloom.load_model(run).save(run := tmp_path / "model")
        stored = json.loads((run / "model.json").read_text())
        (run / "model.json").write_text(json.dumps(stored | {"real_units": True}))
    region = item(PhysicalUnitsXDirection=3, PhysicalUnitsYDirection=3, PhysicalDeltaX=0.1, PhysicalDeltaY=0.1)
    scan = write_frames(tmp_path / "a.dcm", PICTURE, UltrasoundImageStorage, SequenceOfUltrasoundRegions=[region])
    cli("predict", run, scan, "--out", tmp_path / "out")
    spacings = [
        scanloom.load_model(run).predict(scan).spacing,
        json.loads(serve(run, scan.read_bytes(), scan.name)["geometry"])["spacing"],
        rows_of(tmp_path / "out", "volumes.csv")[0]["square_millimetres"],
    ]
    assert [bool(spacing) for spacing in spacings] == [not is_of_0_1] * 3


def test_a_served_model_takes_a_pair_as_a_zip_and_reads_no_other_file(tmp_path):
    SimpleITK.WriteImage(SimpleITK.ReadImage(SCAN.get_filename()), tmp_path / "a.mhd")
    header = (tmp_path / "a.mhd").read_bytes()
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in "a.mhd", "a.raw":
            archive.write(tmp_path / name, f"../folder/{name}")
    (tmp_path / "mask.nii.gz").write_bytes(serve(MODEL_3D, content.getvalue(), "a.zip")["mask"])
    expected = scanloom.load_model(MODEL_3D).predict(SCAN.get_filename()).array[0]
    np.testing.assert_array_equal(read_array(tmp_path / "mask.nii.gz"), expected)
    with pytest.raises(MlflowException, match="send a ZIP of both"):
        serve(MODEL_3D, header, "a.mhd")
    with pytest.raises(MlflowException, match="only a file beside it"):
        serve(MODEL_3D, header.replace(b"a.raw", bytes(tmp_path / "a.raw")), "a.mhd")


def test_a_served_pair_may_come_with_other_files(tmp_path):
    nibabel.save(nibabel.Spm2AnalyzeImage(VOLUME, SCAN.affine), tmp_path / "a.hdr")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in "a.hdr", "a.img", "a.mat":
            archive.write(tmp_path / name, name)
    (tmp_path / "mask.nii.gz").write_bytes(serve(MODEL_3D, content.getvalue(), "a.zip")["mask"])
    expected = scanloom.load_model(MODEL_3D).predict(tmp_path / "a.hdr").array[0]
    np.testing.assert_array_equal(read_array(tmp_path / "mask.nii.gz"), expected)


def test_a_stack_with_no_spacing_is_predicted_at_the_models_and_gets_no_volume(tmp_path, cli):
    tifffile.imwrite(tmp_path / "a.tif", VOLUME[::-1, ::-1].T)
    cli("predict", MODEL_3D, tmp_path / "a.tif", "--out", tmp_path / "out")
    model = scanloom.load_model(MODEL_3D)
    expected = model.predict(write_nifti(tmp_path / "a.nii", VOLUME, np.diag([*model.spec.plan.spacing, 1]))).array[0]
    np.testing.assert_array_equal(read_array(tmp_path / "out/a.nii.gz")[::-1, ::-1], expected)
    row = rows_of(tmp_path / "out", "volumes.csv")[0]
    assert expected.any() and row["millilitres"] == "" and "no spacing" in row["warnings"]
    assert place_in_itk(tmp_path / "out/a.nii.gz") == place_in_itk(tmp_path / "a.tif")


def test_each_frame_of_a_cine_gets_a_mask(tmp_path, cli):
    frames = [np.roll(PICTURE, shift, 1) for shift in range(3)]
    (tmp_path / "in").mkdir()
    first, *others = map(PIL.Image.fromarray, frames)
    first.save(tmp_path / "in/a.gif", save_all=True, append_images=others)
    write_frames(tmp_path / "in/b.dcm", frames, UltrasoundMultiFrameImageStorage, FrameTime=33, Modality="US")
    others[1].save(tmp_path / "in/c.png")
    cli("predict", MODEL_2D, tmp_path / "in", "--out", tmp_path / "out")
    masks = {file.stem: file.read_bytes() for file in tmp_path.glob("out/**/*.png")}
    assert set(masks) == {"c", *(f"{name}_frame0{number}" for name in "ab" for number in (1, 2, 3))}
    assert masks["a_frame03"] == masks["b_frame03"] == masks["c"] != masks["a_frame01"]
    cli("predict", MODEL_2D, tmp_path / "in/b.dcm", "--out", tmp_path / "seg", "--format", "seg")
    groups = pydicom.dcmread(tmp_path / "seg/b_frame03.dcm").PerFrameFunctionalGroupsSequence
    assert {each.DerivationImageSequence[0].SourceImageSequence[0].ReferencedFrameNumber for each in groups} == {3}

    cine = write_nifti(tmp_path / "d.nii", np.stack([VOLUME] * 5, -1), SCAN.affine)
    cli("predict", MODEL_3D, cine, "--out", tmp_path / "3d", "--set", "data.phase=4")
    assert [file.name for file in tmp_path.glob("3d/*.gz")] == ["d_frame04.nii.gz"]
    channels = write_nifti(tmp_path / "e.nii", np.stack([VOLUME] * 2, -1), SCAN.affine)
    assert "2 channels" in cli("predict", MODEL_3D, channels, "--out", tmp_path / "3d", status=2).err
