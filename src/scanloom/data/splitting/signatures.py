"""A scan's signature: 512 bits that stay nearly the same when the scan is recompressed, resized or rescaled.

Each bit is the sign of a pseudo-random sum over the scan's fine texture. The bits keep no brightness, contrast or
large shape, and they are too few to draw the texture from.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

BITS = 512
CELLS = 32  # along each axis of the thumbnail that a signature is made from
# Signatures that differ in at most this many bits are of the same scan. docs/benchmarks.md has the measured distances.
SAME_SCAN = 90
# Unrelated textures differ in 256 bits, with a standard deviation of 11.
SIMILAR_SCAN = 195
ROWS_AT_ONCE = 64


def signature_of(thumbnail: np.ndarray) -> str:
    """The signature in hexadecimal. `thumbnail` has `CELLS` cells along each axis, and values from 0 to 255."""
    from scipy import fft, ndimage  # slow to import

    detail = ndimage.gaussian_filter(thumbnail, 0.6) - ndimage.gaussian_filter(thumbnail, 1.2)
    # Dividing by the local contrast keeps an edge that all scans share, such as a frame, from outweighing the anatomy.
    contrast = np.sqrt(ndimage.uniform_filter(detail**2, 3).clip(min=0))
    texture = detail / (contrast + 1)
    texture -= ndimage.uniform_filter(texture, 3)
    signs = np.where(_random_bits("signs", texture.size), 1, -1)
    sums = fft.dct(texture.ravel() * signs)[:BITS]
    return np.packbits(sums > 0).tobytes().hex()


def keyed(signature: str, secret: str) -> str:
    """Shuffle and flip the bits with a secret. Distances are kept, but only between signatures with the same secret."""
    bits = as_bits(signature)
    draws = np.frombuffer(hashlib.shake_256(f"order:{secret}".encode()).digest(8 * BITS), "<u8")
    return np.packbits(bits[draws.argsort()] ^ _random_bits(f"flips:{secret}", BITS)).tobytes().hex()


def nearest(signatures: Sequence[str], among: Sequence[str], within: int) -> dict[int, int]:
    """Map the position of each signature to that of its nearest in `among`, if at most `within` bits differ."""
    found = {}
    if among:
        others = _as_words(among)
        for start in range(0, len(signatures), ROWS_AT_ONCE):
            rows = _as_words(signatures[start : start + ROWS_AT_ONCE])
            for position, row in enumerate(np.bitwise_count(rows[:, None] ^ others).sum(axis=-1), start):
                if row.min() <= within:
                    found[position] = int(row.argmin())
    return found


def as_bits(signature: str) -> np.ndarray:
    return np.unpackbits(np.frombuffer(bytes.fromhex(signature), np.uint8))


def as_signs(signature: str) -> np.ndarray:
    """The bits as -1 and 1. An empty signature gives zeros, and so matches nothing."""
    if not signature:
        return np.zeros(BITS, np.float32)
    return 2 * as_bits(signature).astype(np.float32) - 1


def _as_words(signatures: Sequence[str]) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(signatures)), np.uint64).reshape(len(signatures), -1)


def _random_bits(seed: str, count: int) -> np.ndarray:
    """From a hash, because ledgers keep signatures for years, and NumPy's random streams may change."""
    return np.unpackbits(np.frombuffer(hashlib.shake_256(seed.encode()).digest(count // 8), np.uint8))
