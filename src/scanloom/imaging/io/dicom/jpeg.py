"""A pydicom plugin for JPEG. GDCM ends the process on some damaged streams, and Pillow converts some colours twice."""

from collections.abc import Iterator

import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner

SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(stream: bytes, runner: DecodeRunner) -> bytes:
    from imagecodecs import jpeg8_decode  # slow to import

    if stream.rfind(END_OF_IMAGE) <= stream.rfind(START_OF_SCAN):  # libjpeg would fill the rest with grey
        raise ValueError("the JPEG stream is cut short")
    precision = next(stream[at + 4] for at in _markers(stream) if stream[at + 1] in (0xC0, 0xC1, 0xC2, 0xC3))
    # With its own buffer, a stream cannot claim more memory than the header that was checked.
    pixels = np.empty(
        (runner.rows, runner.columns, runner.samples_per_pixel), np.uint8 if precision <= 8 else np.uint16
    )
    # Colours stay as they are stored, for pydicom to convert once.
    space = "GRAYSCALE" if runner.samples_per_pixel == 1 else "RGB"
    jpeg8_decode(stream, colorspace=space, outcolorspace=space, out=pixels if space == "RGB" else pixels[..., 0])
    runner.set_option("planar_configuration", 0)
    return pixels.astype(f"<u{runner.bits_allocated // 8}").tobytes()


def _markers(stream: bytes) -> Iterator[int]:
    at = 2
    while at + 4 < len(stream):
        yield at
        at += 2 + int.from_bytes(stream[at + 2 : at + 4])
