"""A small PNG that another file holds, such as a mask shape of labelme."""

import io

import numpy as np
import PIL.Image


def read_patch(content: bytes) -> np.ndarray:
    """The pixels that are not black. Pillow refuses an image that is above its limit on pixels."""
    with PIL.Image.open(io.BytesIO(content), formats=("PNG",)) as image:
        return np.array(image.convert("L")) > 0
