"""The size of a 2D image's pixels in the patient, from whichever attributes its modality uses."""

from dataclasses import replace

import numpy as np
import pydicom

from scanloom.imaging.image import Image

# Codes in the Sequence of Ultrasound Regions (PS3.3 C.8.5.5).
SPATIAL_2D = 1
TISSUE = 1
CENTIMETRES = 3
LARGEST_MAGNIFICATION = 4  # a larger one is a wrong header


def with_real_spacing(image: Image, dataset: pydicom.Dataset) -> Image:
    """Correct or supply the spacing of an image that has only its Pixel Spacing or Imager Pixel Spacing so far."""
    scales = _ultrasound_scales(dataset)
    if len(scales) == 1:
        return _with_spacing(image, scales[0], "")
    if image.pixel_spacing:
        factor = _magnification(dataset, image.pixel_spacing)
        note = "its spacing at the detector was divided by its estimated magnification"
        return _with_spacing(image, np.divide(image.pixel_spacing, factor), note)
    if scales:
        return replace(image, notes=(*image.notes, "its ultrasound regions differ in scale, so it has no spacing"))
    scanned = _positive(dataset, "NominalScannedPixelSpacing", 2)
    if scanned is not None:
        return _with_spacing(image, scanned, "")
    ratio = _positive(dataset, "PixelAspectRatio", 2)
    if ratio is None or ratio[0] == ratio[1]:
        return image
    note = "it has a pixel aspect ratio but no spacing, so its areas and distances are not in real units"
    return replace(_with_spacing(image, ratio / ratio.min(), note), is_spacing_assumed=True)


def _with_spacing(image: Image, spacing: np.ndarray, note: str) -> Image:
    pixel_spacing = tuple(spacing.tolist())
    if image.pixel_spacing and np.allclose(pixel_spacing, image.pixel_spacing, rtol=1e-4, atol=0):
        return image
    notes = (*image.notes, note) if note else image.notes
    return replace(image, pixel_spacing=pixel_spacing, is_spacing_converted=True, notes=notes)


def _ultrasound_scales(dataset: pydicom.Dataset) -> list[np.ndarray]:
    """The distinct (row, column) spacings of the regions that show anatomy. Doppler and M-mode traces do not."""
    regions = [
        region
        for region in dataset.get("SequenceOfUltrasoundRegions") or []
        if region.get("RegionSpatialFormat", SPATIAL_2D) == SPATIAL_2D
        and region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == CENTIMETRES
    ]
    scales: list[np.ndarray] = []
    for region in [each for each in regions if each.get("RegionDataType") == TISSUE] or regions:
        scale = 10 * np.abs([region.get("PhysicalDeltaY") or 0, region.get("PhysicalDeltaX") or 0])
        is_new = not any(np.allclose(scale, other, rtol=0.01, atol=0) for other in scales)
        if is_new and np.isfinite(scale).all() and scale.all():
            scales.append(scale)
    return scales


def _magnification(dataset: pydicom.Dataset, spacing: tuple[float, ...]) -> float:
    """The factor that is still in `spacing`. A Pixel Spacing that differs from the detector's has been calibrated."""
    at_detector = _positive(dataset, "ImagerPixelSpacing", 2)
    is_calibrated = dataset.get("PixelSpacing") and dataset.get("PixelSpacingCalibrationType")
    if at_detector is None or is_calibrated or not np.allclose(spacing, at_detector, rtol=1e-3, atol=0):
        return 1.0
    factor = _positive(dataset, "EstimatedRadiographicMagnificationFactor", 1)
    to_detector = _positive(dataset, "DistanceSourceToDetector", 1)
    to_patient = _positive(dataset, "DistanceSourceToPatient", 1)
    if factor is None and to_detector is not None and to_patient is not None:
        factor = to_detector / to_patient
    return factor.item() if factor is not None and 1 <= factor.item() <= LARGEST_MAGNIFICATION else 1.0


def _positive(dataset: pydicom.Dataset, keyword: str, count: int) -> np.ndarray | None:
    """The attribute's numbers. None if it is missing or invalid, since the image can be read without it."""
    try:
        numbers = np.array(dataset.get(keyword) or [], float).ravel()
    except ValueError, TypeError:
        return None
    return numbers if len(numbers) == count and np.isfinite(numbers).all() and numbers.min() > 0 else None
