"""Headers with a data file beside them, and TIFF stacks."""

import gzip
import json

import nibabel
import numpy as np
import PIL.Image
import pytest
import SimpleITK
import tifffile
from samples import oblique_affine, write_nifti

from scanloom.data.assumed_spacing import with_usual_spacing
from scanloom.data.case import describe_case
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.imaging.geometry import place_mask
from scanloom.imaging.io.files import files_of, read_image
from scanloom.pipeline.steps.fingerprint import source_digest

VOLUME = np.random.default_rng(0).integers(0, 900, (7, 6, 5)).astype(np.int16)
LABELS = (VOLUME % 3).astype(np.uint8)
PAGES = VOLUME.T.astype(np.uint16)


def write_pair(header, array=VOLUME, *, compress=False):
    """Return the data file."""
    source = write_nifti(header.parent / ".source.nii", array, oblique_affine())
    if header.suffix == ".hdr":
        nibabel.save(nibabel.Nifti1Pair(array, oblique_affine()), header)
    else:
        SimpleITK.WriteImage(SimpleITK.ReadImage(source), header, useCompression=compress)
    (data,) = set(header.parent.glob(f"{header.stem}.*")) - {header}
    return data


def rename_data(header, old, new):
    header.write_bytes(header.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize(
    ("suffix", "compress"), [(".mhd", False), (".mhd", True), (".nhdr", False), (".nhdr", True), (".hdr", False)]
)
def test_a_header_and_its_data_file_are_one_scan(tmp_path, suffix, compress):
    header = tmp_path / f"a b{suffix}"
    data = write_pair(header, compress=compress)
    image = read_image(header)
    np.testing.assert_array_equal(image.array[0], VOLUME)
    np.testing.assert_allclose(image.affine, oblique_affine(), atol=1e-4)
    assert (files_of(header), files_of(tmp_path), image.notes) == ([header, data], [header], ())
    data.write_bytes(data.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"cut short|cannot be read"):
        read_image(header)
    data.unlink()
    with pytest.raises(InputError, match="which is missing"):
        read_image(header)


def test_a_changed_data_file_changes_the_fingerprint(tmp_path):
    data = write_pair(tmp_path / "images/a.mhd")
    write_pair(tmp_path / "labels/a.nhdr", LABELS)
    (source,) = open_data(tmp_path, DataSettings()).sources
    before = source_digest(source, tmp_path)
    data.write_bytes(data.read_bytes()[::-1])
    assert (source.name, source.problems) == ("a", []) and source_digest(source, tmp_path) != before


@pytest.mark.parametrize("suffix", [".mhd", ".nhdr"])
@pytest.mark.parametrize(("named", "stored"), [("./v.dat", "v.dat"), ("50% é.raw", "50% é.raw"), ("V.RAW", "v.raw")])
def test_a_data_file_may_have_any_name(tmp_path, suffix, named, stored):
    write_pair(tmp_path / f"a{suffix}").rename(tmp_path / stored)
    rename_data(tmp_path / f"a{suffix}", "a.raw", named)
    np.testing.assert_array_equal(read_image(tmp_path / f"a{suffix}").array[0], VOLUME)


@pytest.mark.parametrize("suffix", [".mhd", ".nhdr"])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../a.raw", "only a file beside it"),
        ("{folder}/a.raw", "only a file beside it"),
        ("..\\a.raw", "only a file beside it"),
        ("LIST\n../a.raw", "list of files"),
        ("a%03d.raw 1 5 1", "list of files"),
        ("link.raw", "link to another folder"),
        ("own.raw\ndata file: ../a.raw\nElementDataFile = ../a.raw", "more than once"),
    ],
)
def test_a_header_may_name_only_a_file_beside_it(tmp_path, suffix, name, cause):
    header = tmp_path / f"inner/a{suffix}"
    outside = write_pair(header).rename(tmp_path / "a.raw")
    (header.parent / "link.raw").symlink_to(outside)
    (header.parent / "own.raw").write_bytes(outside.read_bytes())
    rename_data(header, "a.raw", name.format(folder=tmp_path))
    with pytest.raises(InputError, match=cause):
        read_image(header)
    assert files_of(header) == [header]


def test_a_pair_that_is_linked_as_a_whole_is_read(tmp_path):
    data = write_pair(tmp_path / "store/a.mhd")
    for file in data, data.with_suffix(".mhd"):
        (tmp_path / file.name).symlink_to(file)
    np.testing.assert_array_equal(read_image(tmp_path / "a.mhd").array[0], VOLUME)


def test_each_format_is_measured_before_it_is_read(tmp_path):
    for header in tmp_path / "a.mhd", tmp_path / "b.nhdr":
        write_pair(header)
        rename_data(header, "7 6 5", "2000 2000 2000")
    write_pair(tmp_path / "c.hdr")
    analyze = nibabel.AnalyzeHeader()
    analyze.set_data_shape((2000, 2000, 2000))
    (tmp_path / "c.hdr").write_bytes(analyze.binaryblock)
    tifffile.imwrite(tmp_path / "d.tif", PAGES, metadata=None)
    with tifffile.TiffFile(tmp_path / "d.tif", mode="r+") as file:
        for page in file.pages:
            for tag in "ImageWidth", "ImageLength", "RowsPerStrip":
                page.tags[tag].overwrite(40_000)
    for name in "a.mhd", "b.nhdr", "c.hdr", "d.tif":
        with pytest.raises(InputError, match="8,000,000,000 voxels; the limit"):
            read_image(tmp_path / name)


def test_analyze_is_read_with_a_note_and_its_mask_is_matched_by_index(tmp_path):
    nibabel.save(nibabel.AnalyzeImage(VOLUME, np.diag([-1, 2, 3, 1])), tmp_path / "a.hdr")
    scan = read_image(tmp_path / "a.img")
    np.testing.assert_array_equal(scan.array[0], VOLUME)
    assert scan.spacing == (1, 2, 3) and "no reliable orientation" in scan.notes[0]
    SimpleITK.WriteImage(SimpleITK.ReadImage(tmp_path / "a.hdr") % 3, tmp_path / "mask.nii")  # as ITK-SNAP saves it
    np.testing.assert_array_equal(place_mask(read_image(tmp_path / "mask.nii"), scan)[0], LABELS)
    with pytest.raises(InputError, match="its size is"):
        place_mask(read_image(write_nifti(tmp_path / "small.nii", LABELS[1:])), scan)
    (tmp_path / "a.img.gz").write_bytes(gzip.compress((tmp_path / "a.img").read_bytes()))
    (tmp_path / "a.img").unlink()
    np.testing.assert_array_equal(read_image(tmp_path / "a.hdr").array[0], VOLUME)
    (tmp_path / "a.hdr").write_text("!INTERFILE :=")
    with pytest.raises(InputError, match="not the header of an Analyze"):
        read_image(tmp_path / "a.img.gz")


@pytest.mark.parametrize("name", ["a.nii.gz", "a.hdr"])
def test_a_scale_factor_is_applied(tmp_path, name):
    kind = nibabel.Spm2AnalyzeImage if name == "a.hdr" else nibabel.Nifti1Image
    nibabel.save(kind(VOLUME / 1000, np.eye(4), dtype=np.int16), tmp_path / name)
    np.testing.assert_allclose(read_image(tmp_path / name).array[0], VOLUME / 1000, atol=1e-4)


def write_with_pillow(path):
    first, *others = map(PIL.Image.fromarray, PAGES)
    first.save(path, save_all=True, append_images=others, compression="tiff_lzw")


def write_page_by_page(path):
    for page in PAGES:
        tifffile.imwrite(path, page, append=True)


@pytest.mark.parametrize("write", [write_with_pillow, write_page_by_page, lambda path: tifffile.imwrite(path, PAGES)])
def test_a_stack_with_no_spacing_says_so(tmp_path, write):
    write(tmp_path / "a.tif")
    image = read_image(tmp_path / "a.tif")
    np.testing.assert_array_equal(image.array[0], VOLUME)
    assert image.is_spacing_assumed and "no spacing" in image.notes[0]


def test_a_stack_has_the_spacing_of_nnunet_imagej_or_ome(tmp_path):
    tifffile.imwrite(tmp_path / "a_0000.tif", PAGES)
    (tmp_path / "a.json").write_text(json.dumps({"spacing": [0.002, 0.0005, 0.00025]}))
    fields = {"axes": "ZYX", "spacing": 2, "unit": "\\u00B5m"}
    tifffile.imwrite(tmp_path / "b.tif", PAGES, imagej=True, resolution=(4, 2), metadata=fields)
    fields = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2000, "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite(tmp_path / "c.ome.tif", PAGES, metadata={"axes": "ZYX", **fields})
    assert [file.name for file in files_of(tmp_path)] == ["a_0000.tif", "b.tif", "c.ome.tif"]
    assert files_of(tmp_path / "a_0000.tif")[1:] == [tmp_path / "a.json"]
    tifffile.imwrite(tmp_path / ".mask.tif", LABELS.T)
    for file in files_of(tmp_path):
        scan = read_image(file)
        assert scan.spacing == pytest.approx((0.00025, 0.0005, 0.002)) and not scan.is_spacing_assumed
        np.testing.assert_array_equal(place_mask(read_image(tmp_path / ".mask.tif", is_mask=True), scan)[0], LABELS)


def test_a_stack_keeps_its_channels_and_a_pyramid_is_one_image(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([PAGES, PAGES + 1], 1), imagej=True, metadata={"axes": "ZCYX"})
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif").array, [VOLUME, VOLUME + 1])
    tifffile.imwrite(tmp_path / "b.tif", PAGES[0], metadata=None)
    tifffile.imwrite(tmp_path / "b.tif", PAGES[0, ::2, ::2], append=True, subfiletype=1, metadata=None)
    np.testing.assert_array_equal(read_image(tmp_path / "b.tif").array, PAGES[:1])
    tifffile.imwrite(tmp_path / "c.tif", PAGES[0])
    tifffile.imwrite(tmp_path / "c.tif", PAGES[0, 1:], append=True)
    with pytest.raises(InputError, match="form no stack"):
        read_image(tmp_path / "c.tif")


def test_an_ome_tiff_opens_no_other_file(tmp_path):
    tifffile.imwrite(tmp_path / "other.tif", PAGES[:2], photometric="minisblack")
    planes = (
        '<TiffData PlaneCount="2"/><TiffData FirstZ="2" PlaneCount="2"><UUID FileName="other.tif">urn:uuid:1</UUID>'
    )
    description = (
        '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:0">'
        '<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" SizeX="7" SizeY="6" SizeZ="4" '
        f'SizeC="1" SizeT="1"><Channel ID="Channel:0:0"/>{planes}</TiffData></Pixels></Image></OME>'
    )
    tifffile.imwrite(tmp_path / "a.tif", PAGES[2:4], photometric="minisblack", description=description, metadata=None)
    with pytest.raises(InputError, match="other files"):
        read_image(tmp_path / "a.tif")


def test_a_stack_with_no_spacing_takes_that_of_the_others(tmp_path):
    for folder, pages in ("images", PAGES), ("labels", LABELS.T):
        (tmp_path / folder).mkdir()
        for name in "ab":
            tifffile.imwrite(tmp_path / folder / f"{name}.tif", pages)
    (tmp_path / "images/a.json").write_text(json.dumps({"spacing": [3, 2, 0.5]}))
    data = open_data(tmp_path, DataSettings())
    cases = [describe_case(load_case(data, source, DataSettings()), 0) for source in data.sources]
    assert [case.spacing for case in with_usual_spacing(cases)] == [(0.5, 2, 3)] * 2


@pytest.mark.parametrize("suffix", [".mha", ".mhd"])
@pytest.mark.parametrize("spelling", [b"ElementDataFile\0 = ", b"ElementDataFile\nx = ", b"ElementDataFile\rx = "])
def test_a_misspelt_field_cannot_name_a_file_elsewhere(tmp_path, suffix, spelling):
    (tmp_path / "other.raw").write_bytes(bytes(range(8)))
    header = tmp_path / f"scans/a{suffix}"
    header.parent.mkdir()
    start = b"ObjectType = Image\nNDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\n"
    header.write_bytes(start + spelling + bytes(tmp_path / "other.raw") + b"\n")
    with pytest.raises(InputError, match="in another file"):
        read_image(header)


@pytest.mark.parametrize("suffix", [".mhd", ".nhdr"])
def test_a_data_file_that_is_cut_short_is_refused_for_that(tmp_path, suffix):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(np.ones((4, 5, 6), np.int16)), tmp_path / f"a{suffix}")
    (tmp_path / "a.raw").write_bytes(bytes(200))
    with pytest.raises(InputError, match="shorter than its header says"):
        read_image(tmp_path / f"a{suffix}")
