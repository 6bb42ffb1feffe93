"""A scan in the form that preprocessing takes."""

from dataclasses import dataclass

import numpy as np

from scanloom.imaging.geometry import standard_shear, standard_spacing, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.imaging.shear import Shear
from scanloom.imaging.spacing_limits import require_plausible_spacing
from scanloom.portable.transforms.transform import ScanArray


def require_resampling_fits(image: Image, target: tuple[float, ...] | None) -> None:
    """Refuse an image whose spacing is implausible beside the model's. No pixel is copied."""
    shape = to_standard_axes(image.array, image.affine).shape[1:]
    require_plausible_spacing(shape, standard_spacing(image), standard_shear(image), target=target)


@dataclass(frozen=True)
class Scan:
    """A float32 array (channel, *axes) along the standard axes."""

    array: np.ndarray
    spacing: tuple[float, ...] | None
    shear: Shear | None = None

    @classmethod
    def of(cls, image: Image) -> "Scan":
        array = np.require(to_standard_axes(image.array, image.affine), np.float32, ["C", "W"])
        return cls(array, standard_spacing(image), standard_shear(image))

    def straight(self) -> ScanArray:
        """The scan on an orthogonal grid. A scan from a tilted gantry is resampled."""
        if self.shear:
            return ScanArray(self.shear.straighten(self.array, order=1), self.shear.spacing)
        return ScanArray(self.array, self.spacing)
