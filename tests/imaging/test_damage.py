"""A damaged or oversized file gives an error that names it: no traceback, no hang, no great allocation."""

import gzip
import struct
import zlib

import nibabel
import numpy as np
import PIL.Image
import pytest
import SimpleITK
import tifffile
from pydicom import uid
from samples import read_slices, square, write_2d_image, write_dicom, write_nifti, write_rtstruct, write_seg, write_vol

from scanloom.data.case import describe_case
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.imaging.io.files import read_image

pytestmark = pytest.mark.filterwarnings("ignore:::pydicom")

VOLUME = np.random.default_rng(0).integers(1, 250, (12, 10, 3)).astype(np.uint8)
SYNTAXES = {"rle": uid.RLELossless, "jpeg-ls": uid.JPEGLSLossless}
SUFFIXES = [".nii", ".nii.gz", ".nrrd", ".mha", ".png", ".jpg", ".tif", ".bmp", ".vol", ".mhd", ".nhdr", ".hdr"]
KINDS = [*SUFFIXES, "stack", "imagej", "dicom", *SYNTAXES, "seg", "rtstruct"]


def write_sample(folder, kind):
    """Return the file to damage."""
    if kind in (".nii", ".nii.gz"):
        return write_nifti(folder / f"a{kind}", VOLUME)
    if kind in (".nrrd", ".mha", ".mhd", ".nhdr"):
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(VOLUME), folder / f"a{kind}", useCompression=True)
        return folder / f"a{kind}"
    if kind == ".hdr":
        nibabel.save(nibabel.AnalyzeImage(VOLUME, np.eye(4)), folder / "a.hdr")
        return folder / "a.hdr"
    if kind == "stack":
        first, *others = map(PIL.Image.fromarray, VOLUME.T)
        first.save(folder / "a.tif", save_all=True, append_images=others)
        return folder / "a.tif"
    if kind == "imagej":
        tifffile.imwrite(folder / "a.tif", VOLUME.T, imagej=True, metadata={"axes": "ZYX"})
        return folder / "a.tif"
    if kind == ".vol":
        return write_vol(folder / "a.vol", VOLUME.T)
    if kind.startswith("."):
        return write_2d_image(folder / f"a{kind}", VOLUME)
    slices = read_slices(write_dicom(folder, VOLUME, np.eye(4)))
    if kind == "seg":
        return write_seg(folder / "seg.dcm", slices, {"a": VOLUME > 99})
    if kind == "rtstruct":
        return write_rtstruct(folder / "rs.dcm", slices, {"a": [(0, square(1, 4)), (1, square(2, 7))]})
    if kind in SYNTAXES:
        slices[0].compress(SYNTAXES[kind])
        slices[0].save_as(slices[0].filename)
    return folder / slices[0].filename


def read_all(folder):
    """The image's digest and the mask's legend, or None if the data is refused."""
    try:
        data = open_data(folder, DataSettings())
        cases = [describe_case(load_case(data, source, DataSettings()), 0) for source in data.sources]
    except InputError as error:
        assert str(folder) in str(error)
        return None
    return None if data.problems or data.stray_labels else [(case.pixel_digest, case.legend) for case in cases]


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_cut_anywhere_is_refused_or_read_whole(tmp_path, kind):
    file = write_sample(tmp_path, kind)
    content, whole = file.read_bytes(), read_all(tmp_path)
    assert whole
    for size in 0, *np.random.default_rng(0).integers(len(content), size=40):
        file.write_bytes(content[:size])
        assert read_all(tmp_path) in (None, whole), size


@pytest.mark.parametrize("kind", KINDS)
def test_a_corrupted_file_is_read_or_refused(tmp_path, kind):
    file, random = write_sample(tmp_path, kind), np.random.default_rng(0)
    content, refused = np.frombuffer(file.read_bytes(), np.uint8), 0
    for _ in range(60):
        damaged, places = content.copy(), random.integers(len(content), size=4)
        damaged[places] = random.integers(256, size=4)
        file.write_bytes(damaged.tobytes())
        refused += read_all(tmp_path) is None
    assert refused


@pytest.mark.parametrize("kind", [".nii.gz", ".nrrd", ".mha"])
def test_a_checksum_is_heeded(tmp_path, kind):
    file = write_sample(tmp_path, kind)
    content = bytearray(file.read_bytes())
    content[-60] ^= 1
    file.write_bytes(content)
    assert read_all(tmp_path) is None


@pytest.mark.parametrize(
    ("shape", "kind", "cause"),
    [((3000,) * 3, "u1", "voxels; the limit"), ((1200,) * 3, "f8", "GiB; the limit"), ((999,) * 3, "u1", "cut short")],
)
def test_a_nifti_header_that_claims_too_much_is_refused(tmp_path, shape, kind, cause):
    header = nibabel.Nifti1Header()
    header.set_data_shape(shape)
    header.set_data_dtype(kind)
    (tmp_path / "a.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(1000)))
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "a.nii.gz")


def test_other_headers_that_claim_too_much_are_refused(tmp_path):
    (tmp_path / "a.nrrd").write_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 3000 3000 3000\nencoding: raw\n\n0")
    series = write_dicom(tmp_path / "series", VOLUME, np.eye(4), Rows=60000, Columns=60000)
    png = bytearray(write_2d_image(tmp_path / "a.png", VOLUME).read_bytes())
    png[16:24] = struct.pack(">II", 20000, 20000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    for path in tmp_path / "a.nrrd", series, tmp_path / "a.png":
        with pytest.raises(InputError, match="the limit"):
            read_image(path)


@pytest.mark.parametrize(
    ("syntax", "marker", "claim"),
    [
        (uid.JPEGLSLossless, b"\xff\xf7", (5, struct.pack(">HH", 60000, 60000))),
        (uid.JPEG2000Lossless, b"\xff\x51", (6, struct.pack(">6I", 60000, 60000, 0, 0, 60000, 60000))),
    ],
)
def test_a_stream_that_claims_more_than_its_header_is_refused(tmp_path, syntax, marker, claim):
    (file,) = read_slices(write_dicom(tmp_path, np.ones((64, 64, 1), np.uint8), np.eye(4)))
    file.compress(syntax)
    stream, (offset, size) = bytearray(file.PixelData), claim
    start = stream.index(marker) + offset
    stream[start : start + len(size)] = size
    file.PixelData = bytes(stream)
    file.save_as(file.filename)
    with pytest.raises(InputError, match=r"\(60000, 60000, 1\), but its header says \(64, 64, 1\)"):
        read_image(tmp_path)


def test_slices_that_share_a_uid_all_count_towards_the_limit(tmp_path):
    for file in read_slices(write_dicom(tmp_path, VOLUME, np.eye(4), SOPInstanceUID="1.2.3")):
        file.Rows = file.Columns = 30000  # one is within the limit, and three are not
        file.save_as(file.filename)
    with pytest.raises(InputError, match="2,700,000,000 voxels; the limit"):
        read_image(tmp_path)
