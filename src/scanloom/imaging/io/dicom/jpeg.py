"""A pydicom plugin for JPEG. GDCM crashes on some damaged streams, and Pillow converts some colours twice."""

from collections.abc import Iterator

import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner

SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
START_OF_SCAN = b"\xff\xda"
START_OF_FRAME = (0xC0, 0xC1, 0xC2, 0xC3)  # the second byte of each such marker
END_OF_IMAGE = b"\xff\xd9"


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(stream: bytes, runner: DecodeRunner) -> bytes:
    from imagecodecs import jpeg8_decode  # slow to import

    if stream.rfind(END_OF_IMAGE) <= stream.rfind(START_OF_SCAN):  # libjpeg would fill the rest with grey
        raise ValueError("the JPEG stream is cut short")
    precision = next(stream[offset + 4] for offset in _markers(stream) if stream[offset + 1] in START_OF_FRAME)
    # The buffer has the size that the checked DICOM header gives, so the stream cannot claim more memory.
    pixels = np.empty(
        (runner.rows, runner.columns, runner.samples_per_pixel), np.uint8 if precision <= 8 else np.uint16
    )
    # Colours stay as they are stored, for pydicom to convert once.
    space = "GRAYSCALE" if runner.samples_per_pixel == 1 else "RGB"
    jpeg8_decode(stream, colorspace=space, outcolorspace=space, out=pixels if space == "RGB" else pixels[..., 0])
    runner.set_option("planar_configuration", 0)
    return pixels.astype(f"<u{runner.bits_allocated // 8}").tobytes()


def _markers(stream: bytes) -> Iterator[int]:
    offset = 2
    while offset + 4 < len(stream):
        yield offset
        offset += 2 + int.from_bytes(stream[offset + 2 : offset + 4])
