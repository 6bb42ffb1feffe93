"""Small scans, written with the formats' own libraries."""

import csv
import os
from pathlib import Path

import nibabel
import numpy as np
import PIL.Image
import pydicom
from pydicom.uid import CTImageStorage, generate_uid
from scipy.spatial.transform import Rotation

from scanloom.cases.phantoms import make_phantom

SHARED = Path(os.environ.get("SCANLOOM_SHARED") or Path(__file__).parents[2] / "shared")
QUICK = ("--steps", "4", "--set", "search.enabled=false")


def oblique_affine(spacing=(0.8, 1.3, 2.0)):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_euler("xyz", [20, -15, 100], degrees=True).as_matrix() * spacing
    affine[:3, 3] = 11, -70, 33
    return affine


def write_nifti(path, array, affine=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(array, np.eye(4) if affine is None else affine, dtype=array.dtype), path)
    return path


def write_picture(path, array, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(array).save(path, **options)
    return path


def read_array(path):
    return np.asarray(nibabel.load(path).dataobj if ".nii" in path.name else PIL.Image.open(path))


def write_sheet(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_pictures(folder, names, *, seed=0):
    for number, name in enumerate(names):
        scan, label = make_phantom((32, 32), np.random.default_rng([seed, number]))
        write_picture(folder / "images" / f"{name}.png", scan)
        write_picture(folder / "labels" / f"{name}.png", label)
    return folder


def write_dicom(folder, volume, affine, *, patient="P1", skip=(), **tags):
    """A CT series of `volume` (column, row, slice) on a RAS affine, under file names in a misleading order."""
    folder.mkdir(parents=True, exist_ok=True)
    lps = np.diag([-1, -1, 1, 1]) @ affine
    spacing = np.linalg.norm(lps[:3, :3], axis=0)
    series = generate_uid()
    for name, index in enumerate(np.random.default_rng(0).permutation(volume.shape[2])):
        if index in skip:
            continue
        file = pydicom.Dataset()
        file.update({"SOPClassUID": CTImageStorage, "SeriesInstanceUID": series, "Modality": "CT", **tags})
        file.PatientID, file.PatientName = patient, f"Phantom^{patient}"
        file.ImagePositionPatient = (lps @ [0, 0, index, 1])[:3].round(6).tolist()
        file.ImageOrientationPatient = (lps[:3, :2] / spacing[:2]).T.ravel().round(8).tolist()
        file.PixelSpacing = spacing[[1, 0]].round(6).tolist()
        file.RescaleSlope, file.RescaleIntercept = 1, -1024
        file.set_pixel_data((volume[..., index].T.astype(int) + 1024).astype(np.uint16), "MONOCHROME2", 16)
        file.save_as(folder / f"{series[-6:]}{name}", enforce_file_format=True)
    return folder
