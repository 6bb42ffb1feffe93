"""PNG, JPEG, TIFF, BMP and GIF files."""

import io
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageFile
import PIL.ImageOps

from scanloom.errors import InputError
from scanloom.imaging.image import Image
from scanloom.imaging.io.limits import MAX_FILES_IN_A_SCAN, require_size
from scanloom.imaging.palette import Palette
from scanloom.imaging.transparency import on_black

PHOTOMETRIC = 262  # a TIFF tag
WHITE_IS_ZERO = 0

warnings.filterwarnings("ignore", module=r"PIL\.")  # about large images and unusual metadata


def read_raster(path: Path, *, is_mask: bool = False) -> Image:
    """The image as displayed, at its own bit depth and without alpha. A mask with a palette gives its indices."""
    with _open(path) as file:
        is_colour = file.mode in ("RGB", "RGBA", "CMYK", "YCbCr", "P")
        if file.mode in ("RGB", "RGBA") and any(";16" in str(tile.args) for tile in file.tile) and file.format != "BMP":
            import SimpleITK  # slow to import

            deep = SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(path))  # Pillow would keep 8 bits
            without_alpha = deep[..., :3] if deep.shape[-1] > 2 else deep[..., :1]
            return Image(channels_first(without_alpha), is_stored_in_colour=True)
        upright = PIL.ImageOps.exif_transpose(file)
        if file.format == "TIFF" and file.mode.startswith("I;16") and file.getexif().get(PHOTOMETRIC) == WHITE_IS_ZERO:
            return Image(~np.array(upright)[None])  # Pillow inverts only 8 bits
    if is_mask and upright.mode == "P":
        indices = np.array(upright)
        return Image(indices[None], is_stored_in_colour=True, palette=Palette.of(indices, _palette_entries(upright)))
    if is_mask and upright.has_transparency_data and upright.mode in ("L", "RGB"):
        upright = upright.convert("RGBA")  # a PNG may name one colour as transparent
    if is_mask and upright.mode in ("LA", "RGBA"):
        return replace(_drawn_layer(upright), is_stored_in_colour=is_colour)
    if upright.mode in ("1", "LA"):
        upright = upright.convert("L")
    elif upright.mode not in ("L", "I", "F", "I;16", "I;16B", "I;16L"):
        upright = upright.convert("RGBA").convert("RGB")
    return Image(channels_first(np.array(upright)), is_stored_in_colour=is_colour)


def _drawn_layer(layer: PIL.Image.Image) -> Image:
    """A mask with an alpha channel, on black."""
    *colours, alpha = np.moveaxis(np.array(layer), -1, 0)
    shown = on_black(np.array(colours), alpha)
    return Image(channels_first(np.moveaxis(shown.array, 0, -1)), notes=shown.notes)


def animation_frames(path: Path) -> int:
    """The frames of an animated GIF or PNG. The further frames of a JPEG or a 2D TIFF are only previews."""
    with _open(path) as file:
        count = getattr(file, "n_frames", 1) if file.format in ("GIF", "PNG") else 1
        require_size([count, *file.size], bytes_per_voxel=4)
    if count > MAX_FILES_IN_A_SCAN:
        raise InputError(f"it has {count:,} frames; the limit is {MAX_FILES_IN_A_SCAN:,}.", fix="Export fewer.")
    return count


def read_animation_frame(path: Path, index: int, *, is_mask: bool = False) -> Image:
    """One frame as displayed. Each frame may have a palette of its own, so indices would mean nothing."""
    with _open(path) as file:
        file.seek(index)
        if is_mask and file.has_transparency_data and not file.mode.startswith("I"):
            return _drawn_layer(file.convert("RGBA"))
        shown = file if file.mode.startswith("I") else file.convert("RGBA").convert("RGB")
        return Image(channels_first(np.array(shown)), is_stored_in_colour=file.mode in ("P", "RGB", "RGBA"))


def _palette_entries(image: PIL.Image.Image) -> np.ndarray:
    """The red, green, blue and alpha of each index. Pillow knows how each format stores transparency."""
    swatch = image.crop((0, 0, 256, 1))
    swatch.frombytes(bytes(range(256)))
    return np.array(swatch.convert("RGBA"))[0]


def _open(path: Path) -> PIL.ImageFile.ImageFile:
    try:
        return PIL.Image.open(path, formats=("PNG", "JPEG", "TIFF", "BMP", "GIF"))
    except PIL.Image.DecompressionBombError as error:
        limit = 2 * (PIL.Image.MAX_IMAGE_PIXELS or 0)
        raise InputError(f"it has more pixels than the limit of {limit:,}.", fix="Cut it into tiles.") from error


def channels_first(pixels: np.ndarray) -> np.ndarray:
    """Move the colour axis, if there is one, to the front. A grey image that is stored as RGB gets one channel."""
    channels = np.moveaxis(np.atleast_3d(pixels), -1, 0)
    return channels[:1] if (channels == channels[0]).all() else channels


def encode_raster(image: Image) -> tuple[str, bytes]:
    """A suffix and a file: PNG where it can hold the values, otherwise TIFF."""
    pixels = image.array[0] if image.channels == 1 else np.moveaxis(image.array, 0, -1)
    fits_png = pixels.dtype in (np.uint8, np.uint16)
    if image.channels > 1 and pixels.dtype != np.uint8:
        raise InputError("colour deeper than 8 bits cannot be written.", fix="Give each colour as a file of its own.")
    file = io.BytesIO()
    PIL.Image.fromarray(pixels if fits_png else pixels.astype(np.float32)).save(file, "PNG" if fits_png else "TIFF")
    return ".png" if fits_png else ".tif", file.getvalue()


def stretch_greys(values: np.ndarray) -> np.ndarray:
    """Rescale to 0-1 for display. Percentiles are used, so that a few bright outliers do not make the rest dark."""
    low, high = np.percentile(values, [0.5, 99.5])
    return ((values - low) / (high - low or 1)).clip(0, 1)
