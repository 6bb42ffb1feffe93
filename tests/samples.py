"""Small scans, written with the formats' own libraries."""

import csv
import os
import struct
from pathlib import Path

import highdicom
import nibabel
import numpy as np
import PIL.Image
import pydicom
from pydicom.uid import CTImageStorage, RTStructureSetStorage, generate_uid
from scipy.spatial.transform import Rotation

from scanloom.data.phantoms import make_phantom

SHARED = Path(os.environ.get("SCANLOOM_SHARED") or Path(__file__).parents[2] / "shared")
QUICK = ("--steps", "4", "--set", "search.enabled=false")
STACK, DEPTHS, FLUID = (0, 3, 1, 2, 0), (6, 12, 8), 4  # of `retina`


def oblique_affine(spacing=(0.8, 1.3, 2.0)):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_euler("xyz", [20, -15, 100], degrees=True).as_matrix() * spacing
    affine[:3, 3] = 11, -70, 33
    return affine


def write_nifti(path, array, affine=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(array, np.eye(4) if affine is None else affine, dtype=array.dtype), path)
    return path


def write_2d_image(path, array, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(array).save(path, **options)
    return path


def read_array(path):
    return np.asarray(nibabel.load(path).dataobj if ".nii" in path.name else PIL.Image.open(path))


def weights(run):
    return [file.read_bytes() for file in sorted(run.glob("model/fold-*.safetensors"))]


def write_sheet(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def tiny_encoder(folder):
    """Options for timm's smallest ResNet, with weights from a file."""
    import timm
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(7)
    save_file(timm.create_model("test_resnet").state_dict(), file := folder / "encoder.safetensors")
    return "--set", "network.encoder=test_resnet", "--set", f"network.weights={file}"


def write_2d_dataset(folder, names, *, seed=0):
    for number, name in enumerate(names):
        scan, label = make_phantom((32, 32), np.random.default_rng([seed, number]))
        write_2d_image(folder / "images" / f"{name}.png", scan)
        write_2d_image(folder / "labels" / f"{name}.png", label)
    return folder


def retina(seed, width=48):
    """A B-scan, its labels and its lines. Label 3 is on top, and fluid lies in label 1."""
    random, rows = np.random.default_rng(seed), np.arange(64)[:, None]
    top = np.rint(random.uniform(14, 20) + 4 * np.sin(np.arange(width) / 9 + random.uniform(0, 6)))
    lines = top + np.cumsum([0, *DEPTHS])[:, None]
    label = np.array(STACK, np.uint8)[(rows >= lines[:, None]).sum(axis=0)]
    label[(label == 1) & (np.hypot(rows - top[20] - 12, np.arange(width) - 20) < 4.5)] = FLUID
    greys = np.array([20, 110, 170, 230, 60])[label] + random.normal(0, 6, label.shape)
    return greys.clip(0, 255).astype(np.uint8), label, lines


def uid(*parts):
    return generate_uid(entropy_srcs=[str(part) for part in parts])


def write_dicom(folder, volume, affine, *, patient="P1", skip=(), depths=None, each=lambda index: {}, **tags):
    """A CT series of `volume` (column, row, slice) on a RAS affine, under file names in a misleading order.

    `depths` are the slices' places in steps of the affine, and `each` gives a slice's own tags.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lps = np.diag([-1, -1, 1, 1]) @ affine
    spacing = np.linalg.norm(lps[:3, :3], axis=0)
    series = generate_uid()
    for name, index in enumerate(np.random.default_rng(0).permutation(volume.shape[2])):
        if index in skip:
            continue
        file = pydicom.Dataset()
        file.update({"SOPClassUID": CTImageStorage, "SeriesInstanceUID": series, "Modality": "CT"})
        file.StudyInstanceUID, file.FrameOfReferenceUID = uid("study", patient), uid("space", patient)
        file.PatientID, file.PatientName = patient, f"Phantom^{patient}"
        file.update({"StudyDate": "20200101", "StudyTime": "1200", "StudyID": "1", "AccessionNumber": None})
        file.update({"PatientBirthDate": None, "PatientSex": None, "SliceThickness": round(spacing[2], 6)})
        file.ImagePositionPatient = (lps @ [0, 0, depths[index] if depths else index, 1])[:3].round(6).tolist()
        file.ImageOrientationPatient = (lps[:3, :2] / spacing[:2]).T.ravel().round(8).tolist()
        file.PixelSpacing = spacing[[1, 0]].round(6).tolist()
        file.RescaleSlope, file.RescaleIntercept = 1, -1024
        file.set_pixel_data((volume[..., index].T.astype(int) + 1024).astype(np.uint16), "MONOCHROME2", 16)
        file.update(tags | each(index))
        file.save_as(folder / f"{series[-6:]}{name}", enforce_file_format=True)
    return folder


def item(**values):
    dataset = pydicom.Dataset()
    dataset.update(values)
    return dataset


def write_frames(path, frames, storage, **tags):
    """One file of `frames` (frame, row, column) or (row, column), with no geometry but what `tags` give."""
    file = item(SOPClassUID=storage, PatientID="P1", PatientName="Phantom^P1", StudyInstanceUID=uid("study", "P1"))
    file.update({"SeriesInstanceUID": uid(storage), "FrameOfReferenceUID": uid("space", "P1"), **tags})
    file.set_pixel_data(np.ascontiguousarray(frames, np.uint16), "MONOCHROME2", 16)
    path.parent.mkdir(parents=True, exist_ok=True)
    file.save_as(path, enforce_file_format=True)
    return path


def write_vol(path, greys, lines=None, *, patient=b"P1", pattern=3, ends=None, distance=0.12):
    """A Heidelberg file of `greys` (B-scan, row, column) as displayed, with pixels 0.004 mm high and 0.011 mm wide.

    `lines` are (B-scan, column), by their place in the file. NaN is invalid in both. `ends` are each B-scan's.
    """

    def stored(values):
        return np.nan_to_num(np.asarray(values, "<f4"), nan=np.finfo("f4").max).tobytes()

    count, rows, columns = greys.shape
    own_bytes, header = 256 + 17 * 4 * columns + 40, bytearray(2048)
    struct.pack_into("<12s3i3d2i", header, 0, b"HSF-OCT-103", columns, count, rows, 0.011, distance, 0.004, 8, 8)
    struct.pack_into("<2i", header, 96, pattern, own_bytes)
    struct.pack_into("<24sd", header, 140, patient, np.nan)  # no valid birth date
    parts = [header, bytes(8 * 8)]
    for index, plane in enumerate(greys):
        place = ends[index] if ends else (1, 5 - distance * index, 1 + 0.011 * columns, 5 - distance * index)
        own = struct.pack("<12si4d2i", b"HSF-BS-103", own_bytes, *place, 17, 256).ljust(256, b"\0")
        own += stored([lines[n][index] if n in (lines or ()) else np.full(columns, np.nan) for n in range(17)])
        parts += [own.ljust(own_bytes, b"\0"), stored(np.exp(plane / 255 * 8.285 - 8.3) - 2.44e-4)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(parts))
    return path


def read_slices(folder, **tags):
    """The CT or MR files that have these tags, along their normal."""
    files = [pydicom.dcmread(path) for path in folder.iterdir() if path.is_file()]
    files = [f for f in files if "ImagePositionPatient" in f and all(f.get(k) == v for k, v in tags.items())]
    normal = np.cross(*np.reshape(files[0].ImageOrientationPatient, (2, 3)))
    return sorted(files, key=lambda file: normal @ file.ImagePositionPatient)


def write_seg(path, slices, masks, kind="BINARY"):
    """`masks` are (column, row, slice), by name."""
    code = pydicom.sr.Code("85756007", "SCT", "Tissue")
    segments = [highdicom.seg.SegmentDescription(n, name, code, code, "MANUAL") for n, name in enumerate(masks, 1)]
    pixels = np.stack(list(masks.values())).T.astype(np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    highdicom.seg.Segmentation(
        slices, pixels, kind, segments, generate_uid(), 5, generate_uid(), 1, "tests", "tests", "1", "1"
    ).save_as(path)
    return path


def write_rtstruct(path, slices, outlines, *, refer=True):
    """`outlines` has, by name, a list of (slice, corners as (column, row))."""

    def contour(index, corners):
        steps = np.reshape(slices[0].ImageOrientationPatient, (2, 3)) * np.array(slices[0].PixelSpacing)[::-1, None]
        points = slices[index].ImagePositionPatient + np.array(corners) @ steps
        return item(ContourGeometricType="CLOSED_PLANAR", ContourData=points.round(6).ravel().tolist())

    first, space = slices[0], slices[0].FrameOfReferenceUID
    series = item(SeriesInstanceUID=first.SeriesInstanceUID if refer else generate_uid())
    study = item(RTReferencedSeriesSequence=[series])
    file = item(SOPClassUID=RTStructureSetStorage, SOPInstanceUID=generate_uid(), Modality="RTSTRUCT")
    file.update({"PatientID": first.PatientID, "StudyInstanceUID": first.StudyInstanceUID})
    file.ReferencedFrameOfReferenceSequence = [item(FrameOfReferenceUID=space, RTReferencedStudySequence=[study])]
    file.StructureSetROISequence = [
        item(ROINumber=n, ROIName=name, ReferencedFrameOfReferenceUID=space) for n, name in enumerate(outlines, 1)
    ]
    file.ROIContourSequence = [
        item(ReferencedROINumber=n, ContourSequence=[contour(*each) for each in drawn])
        for n, drawn in enumerate(outlines.values(), 1)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    file.save_as(path, implicit_vr=True, enforce_file_format=True)
    return path


def square(low, high):
    """The outline around the pixels `low` to `high`, inclusive, along both axes."""
    return [(low - 0.5, low - 0.5), (high + 0.5, low - 0.5), (high + 0.5, high + 0.5), (low - 0.5, high + 0.5)]


def rows_of(folder, name="cases.csv"):
    return list(csv.DictReader((folder / name).read_text(encoding="utf-8-sig").splitlines()))
