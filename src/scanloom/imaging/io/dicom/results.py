"""Predictions as DICOM SEG or RTSTRUCT, in the study of the scan that they refer to."""

import hashlib
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import highdicom
import numpy as np
import pydicom
from pydicom.errors import BytesLengthException
from pydicom.sr.coding import Code
from pydicom.uid import CTImageStorage, ImplicitVRLittleEndian, RTStructureSetStorage, generate_uid

from scanloom.errors import InputError
from scanloom.imaging.contours import trace_contours
from scanloom.imaging.slices import FrameSource, Slices
from scanloom.version import __version__

MAKER = "scanloom"
DESCRIPTION = "scanloom prediction, not for diagnosis"
SERIES_NUMBER = 9000
UTF_8 = "ISO_IR 192"
TISSUE = Code("85756007", "SCT", "Tissue")
ARTIFICIAL_INTELLIGENCE = Code("123110", "DCM", "Artificial Intelligence")
DETACHED_STUDY_MANAGEMENT = "1.2.840.10008.3.1.2.3.1"
# The standard lets these be empty but not absent. Anonymisers remove them all the same.
MAY_BE_EMPTY = (
    *("PatientID", "PatientName", "PatientBirthDate", "PatientSex"),
    *("AccessionNumber", "StudyID", "StudyDate", "StudyTime", "ReferringPhysicianName"),
)

MULTI_FRAME_KEYWORDS = (
    "NumberOfFrames",
    "SharedFunctionalGroupsSequence",
    "PerFrameFunctionalGroupsSequence",
    "SpacingBetweenSlices",
)


@dataclass(frozen=True)
class Result:
    """One predicted label."""

    name: str
    colour: tuple[int, int, int]
    draw: Callable[[], np.ndarray]  # gives its mask on the scan's frames


def encode_results(results: Sequence[Result], slices: Slices | None, kind: str) -> bytes:
    """Encode the results as a DICOM file. `kind` is "seg" or "rtstruct".

    The UIDs derive from the content, so a PACS stores a repeated result only once.
    """
    if slices is None:
        raise InputError(
            f"it is not DICOM, so no {kind} can refer to it.", fix="Give the DICOM series, or drop --format."
        )
    content = hashlib.sha256(repr((kind, [source.instance for source in slices.sources])).encode())
    if len(slices.sources) == 1 and slices.sources[0].index:  # two frames of a cine may get the same mask
        content.update(str(slices.sources[0].index).encode())
    for result in results:
        content.update(result.name.encode() + np.packbits(result.draw()).tobytes())
    series, instance = (generate_uid(entropy_srcs=[part, content.hexdigest()]) for part in ("series", "instance"))
    identity = {
        "series_instance_uid": series,
        "sop_instance_uid": instance,
        "series_number": SERIES_NUMBER,
        "instance_number": 1,
        "series_description": DESCRIPTION,
        "specific_character_set": UTF_8,
        "manufacturer": MAKER,
        "manufacturer_model_name": MAKER,
        "software_versions": __version__,
    }
    build = _seg if kind == "seg" else _rtstruct
    file = io.BytesIO()
    try:
        build(results, slices, _source_header(slices), identity).save_as(file)
    except (AttributeError, BytesLengthException, LookupError, NotImplementedError, TypeError, ValueError) as error:
        raise InputError(
            f"its headers do not allow a valid {kind} ({error}).", fix="Drop --format to get a mask."
        ) from error
    return file.getvalue()


def is_same_result(one: bytes, other: bytes) -> bool:
    """Whether two files hold the same result. Their bytes always differ, because of time stamps."""
    with suppress(Exception):  # a file that cannot be parsed is not this result
        first, second = (pydicom.dcmread(io.BytesIO(content)) for content in (one, other))
        return all(
            first.get(name) == second.get(name) for name in ("SOPInstanceUID", "PixelData", "ROIContourSequence")
        )
    return False


def _source_header(slices: Slices) -> pydicom.Dataset:
    header = pydicom.dcmread(slices.sources[0].file, stop_before_pixels=True, force=True)
    for tag in [tag for tag in header.keys() if tag.is_private]:  # noqa: SIM118
        del header[tag]  # without reading it, since many are malformed
    header.decode()
    for keyword in MAY_BE_EMPTY:
        header.setdefault(keyword, None)
    if header.PatientSex not in ("M", "F", "O"):
        header.PatientSex = None
    return header


def _label(name: str) -> str:
    """A DICOM label holds at most 64 bytes, and a backslash would split it into two values."""
    return " ".join(name.replace("\\", "/").split()).encode()[:64].decode(errors="ignore")


def _seg(results: Sequence[Result], slices: Slices, first: pydicom.Dataset, identity: dict) -> pydicom.Dataset:
    pixels = slices.empty().view(np.uint8)
    for number, result in enumerate(results, 1):
        marked = result.draw()
        if pixels.ndim == 3 and pixels[marked].any():  # segments overlap, so each needs a channel of its own
            pixels = (pixels[..., None] == np.arange(1, len(results) + 1, dtype=np.uint8)).view(np.uint8)
        if pixels.ndim == 3:
            pixels[marked] = number
        else:
            pixels[..., number - 1] = marked
    algorithm = highdicom.AlgorithmIdentificationSequence(MAKER, ARTIFICIAL_INTELLIGENCE, __version__)
    segments = [
        highdicom.seg.SegmentDescription(
            number,
            _label(result.name),
            segmented_property_category=TISSUE,
            segmented_property_type=TISSUE,
            algorithm_type="AUTOMATIC",
            algorithm_identification=algorithm,
            display_color=highdicom.color.CIELabColor.from_rgb(*result.colour),
        )
        for number, result in enumerate(results, 1)
    ]
    is_radiograph = len(slices.sources) == 1 and not slices.is_placed and not _is_multi_frame(first)
    sources = [first] if is_radiograph else _single_frame_sources(first, slices)
    seg = highdicom.seg.Segmentation(
        sources, pixels, "BINARY", segments, device_serial_number="1", content_label="PREDICTION", **identity
    )
    if is_radiograph:
        seg.PatientOrientation = first.get("PatientOrientation")
        return seg
    real = {single_frame.SOPInstanceUID: source for single_frame, source in zip(sources, slices.sources, strict=True)}
    derivations = [groups.DerivationImageSequence[0] for groups in seg.PerFrameFunctionalGroupsSequence]
    # Frames may share an item, so all are looked up before any is changed.
    items = [item for each in derivations for item in each.SourceImageSequence]
    for item, source in [(item, real[item.ReferencedSOPInstanceUID]) for item in items]:
        item.update(_reference(first, source))
    instances = [
        _item(ReferencedSOPClassUID=first.SOPClassUID, ReferencedSOPInstanceUID=instance)
        for instance in dict.fromkeys(source.instance for source in slices.sources)
    ]
    seg.ReferencedSeriesSequence[0].ReferencedInstanceSequence = instances
    seg.pop("SourceImageSequence", None)
    return seg


def _single_frame_sources(first: pydicom.Dataset, slices: Slices) -> list[pydicom.Dataset]:
    """A single-frame header for each frame. highdicom takes multi-frame sources only as one whole file."""
    spacing = np.linalg.norm(slices.steps, axis=1)
    common = {element.tag: element for element in first if element.keyword not in MULTI_FRAME_KEYWORDS}
    plane = _item(
        SOPClassUID=CTImageStorage,
        FrameOfReferenceUID=slices.frame_of_reference or generate_uid(entropy_srcs=[slices.series]),
        ImageOrientationPatient=_decimals((slices.steps / spacing[:, None])[::-1]),
        PixelSpacing=_decimals(spacing),
        SliceThickness=first.get("SliceThickness") or _decimals(np.diff(slices.depths)[:1])[:1] or 1,
    )
    frames = (_item(SOPInstanceUID=generate_uid(), ImagePositionPatient=_decimals(each)) for each in slices.positions)
    return [pydicom.Dataset(common | {element.tag: element for element in (*plane, *frame)}) for frame in frames]


def _decimals(values: np.ndarray) -> list[str]:
    """The values as DICOM decimal strings, which hold at most 16 characters."""
    return [f"{value:.10g}" for value in values.round(9).ravel()]


def _is_multi_frame(header: pydicom.Dataset) -> bool:
    return int(header.get("NumberOfFrames") or 1) > 1


def _reference(first: pydicom.Dataset, source: FrameSource) -> pydicom.Dataset:
    frame = {"ReferencedFrameNumber": source.index + 1} if _is_multi_frame(first) else {}
    return _item(ReferencedSOPClassUID=first.SOPClassUID, ReferencedSOPInstanceUID=source.instance, **frame)


def _rtstruct(results: Sequence[Result], slices: Slices, first: pydicom.Dataset, identity: dict) -> pydicom.Dataset:
    if not slices.is_placed or not slices.frame_of_reference:
        raise InputError("it has no position in the patient, which contours need.", fix="Use --format seg.")
    space = slices.frame_of_reference
    now = datetime.now()
    # Explicit VR cannot hold a contour of over 64 KB.
    dataset = highdicom.base.SOPClass(
        first.StudyInstanceUID,
        sop_class_uid=RTStructureSetStorage,
        modality="RTSTRUCT",
        transfer_syntax_uid=ImplicitVRLittleEndian,
        **identity,
    )
    dataset.copy_patient_and_study_information(first)

    def contours(frames: np.ndarray) -> list[pydicom.Dataset]:
        return [
            _item(
                ContourImageSequence=[_reference(first, slices.sources[index])],
                ContourGeometricType="CLOSED_PLANAR",
                NumberOfContourPoints=len(outline),
                ContourData=_decimals((slices.positions[index] + outline @ slices.steps).round(6)),
            )
            for index in np.flatnonzero(frames.any(axis=(1, 2)))
            for outline in trace_contours(frames[index])
        ]

    series = _item(
        SeriesInstanceUID=slices.series, ContourImageSequence=[_reference(first, each) for each in slices.sources]
    )
    study = _item(
        ReferencedSOPClassUID=DETACHED_STUDY_MANAGEMENT,
        ReferencedSOPInstanceUID=first.StudyInstanceUID,
        RTReferencedSeriesSequence=[series],
    )
    dataset.update(
        _item(
            OperatorsName=None,
            FrameOfReferenceUID=space,
            PositionReferenceIndicator=None,
            StructureSetLabel=MAKER,
            StructureSetDate=now.strftime("%Y%m%d"),
            StructureSetTime=now.strftime("%H%M%S"),
            ApprovalStatus="UNAPPROVED",
            ReferencedFrameOfReferenceSequence=[_item(FrameOfReferenceUID=space, RTReferencedStudySequence=[study])],
        )
    )
    dataset.StructureSetROISequence = []
    dataset.ROIContourSequence = []
    dataset.RTROIObservationsSequence = []
    for number, result in enumerate(results, 1):
        dataset.StructureSetROISequence.append(
            _item(
                ROINumber=number,
                ReferencedFrameOfReferenceUID=space,
                ROIName=_label(result.name),
                ROIGenerationAlgorithm="AUTOMATIC",
            )
        )
        drawn = _item(ReferencedROINumber=number, ROIDisplayColor=list(result.colour))
        found = contours(result.draw())
        if found:
            drawn.ContourSequence = found
        dataset.ROIContourSequence.append(drawn)
        dataset.RTROIObservationsSequence.append(
            _item(ObservationNumber=number, ReferencedROINumber=number, RTROIInterpretedType=None, ROIInterpreter=None)
        )
    return dataset


def _item(**values: object) -> pydicom.Dataset:
    item = pydicom.Dataset()
    for keyword, value in values.items():
        setattr(item, keyword, value)
    return item
