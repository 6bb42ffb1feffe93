"""A DICOM file's pixels, in real units."""

from operator import itemgetter

import numpy as np
import openjpeg
import pydicom
from _CharLS import read_header
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, apply_modality_lut, as_pixel_options, get_decoder, pixel_array

from scanloom.errors import InputError
from scanloom.imaging.io.dicom import jpeg
from scanloom.imaging.io.dicom.frames import Frame

for _syntax in jpeg.SYNTAXES:
    if __name__ not in get_decoder(_syntax).available_plugins:  # a packaged model loads this module anew
        get_decoder(_syntax).add_plugin(__name__, (jpeg.__name__, "decode_frame"))

# Each decoder is named, so that the result does not depend on which other decoders are installed.
PLUGINS = {
    **dict.fromkeys(jpeg.SYNTAXES, __name__),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "pylibjpeg"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    uid.RLELossless: "pydicom",
}
PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")


def stored_frames(dataset: pydicom.Dataset, only: int | None = None) -> np.ndarray:
    """The decoded pixels as (frame, row, column[, colour]), of all frames or `only` one. YBR is converted to RGB."""
    if not any(name in dataset for name in PIXEL_KEYWORDS):
        raise InputError("it has no pixels: it is cut short or damaged.", fix="Export it again.")
    _require_streams_of_the_headers_size(dataset)
    pixels = pixel_array(dataset, index=only, decoding_plugin=PLUGINS.get(dataset.file_meta.TransferSyntaxUID, ""))
    axes_with_frames = 4 if dataset.SamplesPerPixel > 1 else 3
    has_frame_axis = pixels.ndim == axes_with_frames
    return pixels if has_frame_axis else pixels[None]


def _require_streams_of_the_headers_size(dataset: pydicom.Dataset) -> None:
    """Refuse a JPEG 2000 or JPEG-LS stream whose size differs from the DICOM header's.

    These decoders allocate whatever size the stream claims. Only the header was checked against the limits.
    """
    syntax = dataset.file_meta.TransferSyntaxUID
    expected = (dataset.Rows, dataset.Columns, dataset.SamplesPerPixel)
    if syntax in uid.JPEG2000TransferSyntaxes:
        describe, keys = openjpeg.get_parameters, ("rows", "columns", "samples_per_pixel")
    elif syntax in uid.JPEGLSTransferSyntaxes:
        describe, keys = read_header, ("height", "width", "components")
    else:
        return
    options = as_pixel_options(dataset)
    frames = options["number_of_frames"]
    offsets = options.get("extended_offsets")
    for stream in generate_frames(dataset.PixelData, number_of_frames=frames, extended_offsets=offsets):
        found = itemgetter(*keys)(describe(stream))
        if found != expected:
            raise InputError(
                f"its pixels have the size {found}, but its header says {expected}.", fix="Export it again."
            )


def real_values(frame: Frame, stored: np.ndarray) -> np.ndarray:
    """Apply the frame's palette, modality LUT or rescale, and invert MONOCHROME1."""
    dataset = frame.dataset
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(stored, dataset)
        return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    holder = frame.holder("PixelValueTransformationSequence")
    is_inverted = dataset.PhotometricInterpretation == "MONOCHROME1"
    tables = holder.get("ModalityLUTSequence")
    if tables:  # the table is indexed by stored values, so it is applied before inverting
        values = apply_modality_lut(stored, holder)
        return 2 ** tables[0].LUTDescriptor[2] - 1 - values if is_inverted else values
    if is_inverted:
        stored = ~stored if dataset.PixelRepresentation else 2**dataset.BitsStored - 1 - stored
    slope = float(holder.get("RescaleSlope") or 1)
    intercept = float(holder.get("RescaleIntercept") or 0)
    if (slope, intercept) == (1, 0):
        return stored
    # Most CT needs only a shift, and stays exact in half the memory.
    ends = intercept, intercept + float(stored.min()), intercept + float(stored.max())
    if slope == 1 and intercept.is_integer() and stored.dtype.kind != "f" and all(abs(end) < 2**15 for end in ends):
        return stored.astype(np.int16) + np.int16(intercept)
    return (stored * slope + intercept).astype(np.float32)
