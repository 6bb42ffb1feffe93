"""What a DICOM file is and what it belongs to, known without reading its pixels."""

import re
from dataclasses import dataclass
from pathlib import Path

import pydicom
from pydicom import filereader
from pydicom.filereader import read_partial, read_preamble
from pydicom.multival import MultiValue
from pydicom.uid import UID, DeflatedExplicitVRLittleEndian, ExplicitVRBigEndian, ImplicitVRLittleEndian

from scanloom.errors import InputError
from scanloom.imaging.io.limits import BEST_DEFLATE_RATIO, MAX_UNPACKED_BYTES, require_size

STRUCTURE_MODALITIES = ("SEG", "RTSTRUCT")
NOT_SCANS = (*STRUCTURE_MODALITIES, "RTDOSE", "RTPLAN", "SR", "PR", "KO", "REG", "DOC")
LOCALIZER = re.compile(r"locali[sz]er|scout|topogram", re.IGNORECASE)
BITS_ALLOCATED = 0x00280100
STACK_KEYWORDS = (
    "SpacingBetweenSlices",
    "SliceThickness",
    "SharedFunctionalGroupsSequence",
    "PerFrameFunctionalGroupsSequence",
)


@dataclass(frozen=True)
class Header:
    """The attributes of a DICOM file that are needed to group it into a series and a case."""

    path: Path
    kind: str  # "scan", "mosaic", "localizer", "screen capture", or a modality such as "SEG"
    patient: str
    study: str
    series: str
    instance: str
    frame_of_reference: str
    modality: str
    description: str
    series_number: str
    shape: tuple[int, ...]  # frames, rows, columns and samples
    bytes_per_sample: int
    is_slice: bool  # whether it is part of a stack, rather than a whole scan
    header_bytes: int  # how many bytes of the file were read for this header
    referred_series: frozenset[str] = frozenset()  # for a SEG or RTSTRUCT: the UIDs that it was drawn on
    referred_instances: frozenset[str] = frozenset()

    @property
    def holds_structures(self) -> bool:
        return self.kind in STRUCTURE_MODALITIES

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.modality, self.series_number, self.description))) or "unnamed"


def is_dicom_file(path: Path) -> bool:
    if path.suffix.lower() == ".dcm":
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(132)
    # A numbered slice that was cut short within its preamble must be reported, not skipped.
    is_truncated = len(head) < 132 and re.search(r"\d$", path.name) and not head[:128].strip(b"\0")
    # A file with no preamble starts with a tag of group 2 or 8.
    starts_with_tag = re.match(rb"[\x02\x08]\0.\0", head, re.DOTALL)
    return head[128:] == b"DICM" or bool(is_truncated or starts_with_tag)


def read_dataset(path: Path) -> pydicom.Dataset:
    """Read a whole file. Call `read_header` first, since that checks the file's size."""
    dataset = pydicom.dcmread(path, force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:  # older systems write no preamble
        is_little_endian = dataset.original_encoding[1]
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if is_little_endian else ExplicitVRBigEndian
    return dataset


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        read_preamble(file, force=True)
        meta = filereader.read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group > 2)
        _require_size(path.stat().st_size, is_deflated=meta.get("TransferSyntaxUID") == DeflatedExplicitVRLittleEndian)
        file.seek(0)
        dataset: pydicom.Dataset = read_partial(file, lambda tag, *_: tag > BITS_ALLOCATED, force=True)
        header_bytes = file.tell()
    kind = _kind(dataset)
    frames = int(dataset.get("NumberOfFrames") or 1)
    frame_of_reference = text_of(dataset, "FrameOfReferenceUID")
    series: frozenset[str] = frozenset()
    instances: frozenset[str] = frozenset()
    if kind in STRUCTURE_MODALITIES:
        frame_of_reference, series, instances = _references(read_dataset(path) if kind == "RTSTRUCT" else dataset)
    is_one_enhanced_frame = frames == 1 and "Enhanced" in _storage(dataset)
    return Header(
        path=path,
        kind=kind,
        patient=text_of(dataset, "PatientID"),
        study=text_of(dataset, "StudyInstanceUID"),
        series=text_of(dataset, "SeriesInstanceUID"),
        instance=text_of(dataset, "SOPInstanceUID"),
        frame_of_reference=frame_of_reference,
        modality=text_of(dataset, "Modality"),
        description=text_of(dataset, "SeriesDescription") or text_of(dataset, "ProtocolName"),
        series_number=text_of(dataset, "SeriesNumber"),
        shape=(frames, *(int(dataset.get(name) or 1) for name in ("Rows", "Columns", "SamplesPerPixel"))),
        bytes_per_sample=max(int(dataset.get("BitsAllocated") or 8) // 8, 1),
        is_slice=bool(dataset.get("ImagePositionPatient") or dataset.get("ConcatenationUID")) or is_one_enhanced_frame,
        header_bytes=header_bytes,
        referred_series=series,
        referred_instances=instances,
    )


def cine_frames(path: Path) -> int:
    """The number of frames of a 2D loop in time. 1 for any other file, such as one whose frames are slices."""
    header = read_header(path)
    if header.shape[0] == 1 or header.kind != "scan":
        return 1
    require_size(header.shape, header.bytes_per_sample)
    dataset = pydicom.dcmread(path, force=True, stop_before_pixels=True)
    is_timed = any(dataset.get(keyword) for keyword in ("FrameTime", "FrameTimeVector", "CineRate"))
    is_stack = any(dataset.get(keyword) for keyword in STACK_KEYWORDS)
    return header.shape[0] if is_timed and not is_stack else 1


def text_of(dataset: pydicom.Dataset, keyword: str) -> str:
    """An attribute as text, with several values joined by spaces. Empty if it is missing."""
    value = dataset.get(keyword)
    if isinstance(value, MultiValue):
        return " ".join(map(str, value))
    return "" if value is None else str(value).strip()


def _require_size(stored: int, *, is_deflated: bool) -> None:
    """Refuse a file that is too large. A deflated file has a lower limit, since pydicom inflates all of it at once."""
    limit = MAX_UNPACKED_BYTES // (BEST_DEFLATE_RATIO if is_deflated else 1)
    if stored > limit:
        kind = "deflated DICOM" if is_deflated else "DICOM"
        raise InputError(
            f"a {kind} file may have at most {limit >> 20} MiB, and this one is larger.",
            fix="Export it as plain slices.",
        )


def _storage(dataset: pydicom.Dataset) -> str:
    """The name of the file's SOP class. Empty if it is private or missing."""
    uid = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
    return uid.name if isinstance(uid, UID) and uid.name != uid else ""


def _kind(dataset: pydicom.Dataset) -> str:
    modality = text_of(dataset, "Modality")
    storage = _storage(dataset)
    image_type = text_of(dataset, "ImageType")
    if modality in NOT_SCANS:
        return modality
    if "Rows" not in dataset:
        is_private = not storage and "SOPClassUID" in dataset and "SeriesInstanceUID" in dataset
        if not is_private and (not storage or re.search("Image|Segmentation|Structure Set", storage)):
            raise InputError("it has no pixels: it is cut short or damaged.", fix="Export it again.")
        return storage or "private"
    if "MOSAIC" in image_type:
        return "mosaic"
    is_described_as_localizer = LOCALIZER.search(text_of(dataset, "SeriesDescription"))
    if "LOCALIZER" in image_type or (is_described_as_localizer and "AXIAL" not in image_type):
        return "localizer"
    is_capture = "Secondary Capture" in storage and modality in ("CT", "MR", "PT")
    if re.search("SCREEN|DOSE|PROTOCOL", image_type) or (is_capture and "ImagePositionPatient" not in dataset):
        return "screen capture"
    return "scan"


def _references(dataset: pydicom.Dataset) -> tuple[str, frozenset[str], frozenset[str]]:
    """The frame of reference, and the series and instances that the structures were drawn on."""
    if dataset.Modality == "SEG":
        frame = text_of(dataset, "FrameOfReferenceUID")
        series = list(dataset.get("ReferencedSeriesSequence", []))
        instances = [item for each in series for item in each.get("ReferencedInstanceSequence", [])]
        instances += dataset.get("SourceImageSequence", [])
    else:
        frames = [text_of(roi, "ReferencedFrameOfReferenceUID") for roi in dataset.get("StructureSetROISequence", [])]
        frame = next(filter(None, frames), "")
        series = [
            each
            for space in dataset.get("ReferencedFrameOfReferenceSequence", [])
            if frame in ("", text_of(space, "FrameOfReferenceUID"))
            for study in space.get("RTReferencedStudySequence", [])
            for each in study.get("RTReferencedSeriesSequence", [])
        ]
        contours = [each for roi in dataset.get("ROIContourSequence", []) for each in roi.get("ContourSequence", [])]
        instances = [item for each in (*series, *contours) for item in each.get("ContourImageSequence", [])]
    series_uids = frozenset(text_of(each, "SeriesInstanceUID") for each in series)
    return frame, series_uids - {""}, frozenset(text_of(item, "ReferencedSOPInstanceUID") for item in instances) - {""}
