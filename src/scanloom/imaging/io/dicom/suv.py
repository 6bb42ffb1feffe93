"""PET in standardised uptake values (SUV) by body weight, after QIBA's vendor-neutral pseudo-code."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pydicom
from pydicom.valuerep import DT

from scanloom.imaging.image import Image
from scanloom.imaging.io.dicom.headers import text_of

PHILIPS_SUV_FACTOR = 0x70531000
GE_SCAN_TIME = 0x0009100D
ANY_DATE = "20000101"
DAY = timedelta(days=1)
EARLIEST_START = timedelta(hours=-1)  # a dynamic scan may start just before the injection
MOST_HALF_LIVES = 10
# Outside these ranges, a header is in another unit or holds a placeholder.
KILOGRAMS = (1.5, 500)
BECQUERELS = (1e5, 1e11)


class _NoSuvError(Exception):
    """The headers do not allow an SUV. The message says why, and holds no header's value."""


def in_suv(image: Image, datasets: Sequence[pydicom.Dataset]) -> Image:
    """Convert a PET series, or note why its headers do not allow that."""
    try:
        factor = np.float32(_factor(datasets))
    except _NoSuvError as error:
        return replace(image, notes=(*image.notes, f"its PET values are not in SUV, because {error}"))
    if factor == 1:
        return image
    return replace(
        image,
        array=np.multiply(image.array, factor, dtype=np.float32),
        padding=image.padding and float(factor * image.padding),
        unconverted=image.before_conversion().array,
        notes=(*image.notes, "its PET values were converted to SUV by body weight"),
    )


def _factor(datasets: Sequence[pydicom.Dataset]) -> float:
    """What to multiply a PET series' rescaled values by."""
    first = datasets[0]
    units = text_of(first, "Units")
    if units == "GML":
        return 1.0
    if units == "CNTS" and "philips" in text_of(first, "Manufacturer").lower():
        with suppress(KeyError, ValueError, TypeError):
            factor = float(first[PHILIPS_SUV_FACTOR].value)
            if 0 < factor < math.inf:
                return factor
    if units != "BQML":
        raise _NoSuvError("its unit is not Bq/ml")
    corrections = text_of(first, "CorrectedImage")
    if corrections and "ATTN" not in corrections:
        raise _NoSuvError("it is not corrected for attenuation")
    drug = (first.get("RadiopharmaceuticalInformationSequence") or [pydicom.Dataset()])[0]
    grams = 1000 * _number(first, "PatientWeight", *KILOGRAMS)
    dose = _number(drug, "RadionuclideTotalDose", *BECQUERELS)
    corrected_to = text_of(first, "DecayCorrection")
    if corrected_to == "ADMIN":
        return grams / dose
    if corrected_to != "START":
        raise _NoSuvError("it is not corrected for decay")
    half_life = timedelta(seconds=_number(drug, "RadionuclideHalfLife", 1, 1e10))
    return grams / dose * 2 ** (_since_injection(_scan_start(datasets), drug, half_life) / half_life)


def _number(holder: pydicom.Dataset, keyword: str, low: float, high: float) -> float:
    with suppress(ValueError):
        number = float(text_of(holder, keyword))
        if low <= number <= high:
            return number
    raise _NoSuvError(f"its {keyword} is missing or implausible")


def _scan_start(datasets: Sequence[pydicom.Dataset]) -> datetime:
    """The time that decay was corrected to. A series that was processed later has that later time as its own."""
    first = datasets[0]
    date = text_of(first, "SeriesDate") or text_of(first, "AcquisitionDate") or ANY_DATE
    series = _moment(date, text_of(first, "SeriesTime"))
    moments = [_moment(text_of(each, "AcquisitionDate") or date, text_of(each, "AcquisitionTime")) for each in datasets]
    acquired = min(filter(None, moments), default=None)
    if series and (acquired is None or series <= acquired):
        return series
    if acquired is None:
        raise _NoSuvError("it has neither SeriesTime nor AcquisitionTime")
    if GE_SCAN_TIME in first and text_of(first, "Manufacturer").upper().startswith("GE"):
        stated = first[GE_SCAN_TIME].value
        text = stated.decode("latin-1").strip() if isinstance(stated, bytes) else str(stated)
        return _moment(text[:8], text[8:]) or acquired
    return acquired


def _since_injection(start: datetime, drug: pydicom.Dataset, half_life: timedelta) -> timedelta:
    stated = text_of(drug, "RadiopharmaceuticalStartDateTime")
    injected = _moment(stated[:8], stated[8:])
    if injected and EARLIEST_START <= start - injected <= MOST_HALF_LIVES * half_life:
        return start - injected
    # The date is missing, or an anonymiser has shifted only one of the two. The time of day tells if decay is quick.
    injected = injected or _moment(ANY_DATE, text_of(drug, "RadiopharmaceuticalStartTime"))
    if injected and half_life < DAY / 4:
        elapsed = (start - injected - EARLIEST_START) % DAY + EARLIEST_START
        if elapsed <= MOST_HALF_LIVES * half_life:
            return elapsed
    raise _NoSuvError("its time of injection is missing or implausible")


def _moment(date: str, time: str) -> datetime | None:
    with suppress(ValueError):
        moment = DT(date + time.replace(":", "")) if time else None
        if moment:
            return datetime.combine(moment.date(), moment.time())  # all of a scan's times are local
    return None
