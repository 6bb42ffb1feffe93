"""A scan's modality, spacing and intensities, and their comparison with the training scans."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.imaging.geometry import standard_spacing
from scanloom.imaging.image import Image, describe_shape

SAMPLES = 100_000
# A scan gets a warning if it lies outside the training range by more than these factors.
SPACING_MARGIN = 1.5
SPREAD_MARGIN = 2


class ScanStats(BaseModel):
    """The modality, spacing and intensity range of a case. Each list has an entry for each input."""

    modalities: list[str]  # "" if the format has none
    spacing: tuple[float, ...] | None  # along the standard axes
    darkest: list[float]  # the 1st percentile; `brightest` is the 99th
    brightest: list[float]

    @classmethod
    def of(cls, images: Sequence[Image]) -> ScanStats:
        ranges = []
        for image in images:
            picks = np.random.default_rng(0).integers(image.array.size, size=min(SAMPLES, 4 * image.array.size))
            ranges.append(np.percentile(image.array[np.unravel_index(picks, image.array.shape)].astype(float), [1, 99]))
        darkest, brightest = np.transpose(ranges).tolist()
        modalities = [image.modality for image in images]
        return cls(modalities=modalities, spacing=standard_spacing(images[0]), darkest=darkest, brightest=brightest)


class Span(BaseModel):
    """The lowest and the highest value of each column."""

    low: list[float]
    high: list[float]

    @classmethod
    def of(cls, rows: Sequence[Sequence[float]]) -> Span:
        return cls(low=np.min(rows, axis=0).tolist(), high=np.max(rows, axis=0).tolist())


class TrainingRange(BaseModel):
    """The range of the scans that a model was trained on."""

    modalities: list[list[str]]
    spacing: Span | None
    darkest: Span
    brightest: Span

    @classmethod
    def of(cls, scans: Sequence[ScanStats]) -> TrainingRange:
        spacings = [scan.spacing for scan in scans if scan.spacing]
        return cls(
            modalities=[sorted(set(each) - {""}) for each in zip(*(scan.modalities for scan in scans), strict=True)],
            spacing=Span.of(spacings) if spacings else None,
            darkest=Span.of([scan.darkest for scan in scans]),
            brightest=Span.of([scan.brightest for scan in scans]),
        )

    def warnings(self, scan: ScanStats) -> list[str]:
        """Each way in which the scan differs from the training scans."""
        warnings = [
            f"its modality is {modality}, but the training scans' was {' or '.join(known)}"
            for modality, known in zip(scan.modalities, self.modalities, strict=True)
            if modality and known and modality not in known
        ]
        if self.spacing and not scan.spacing:
            warnings.append("it has no spacing, so the training scans' was assumed")
        elif self.spacing and scan.spacing:
            low, high = self.spacing.low, self.spacing.high
            if max(np.divide(low, scan.spacing).max(), np.divide(scan.spacing, high).max()) > SPACING_MARGIN:
                known = " to ".join(dict.fromkeys(describe_shape(tuple(each)) for each in (low, high)))
                warnings.append(
                    f"its spacing is {describe_shape(scan.spacing)} mm, but the training scans' was {known}"
                )
        for channel, (darkest, brightest) in enumerate(zip(scan.darkest, scan.brightest, strict=True)):
            if not self._is_in_range(channel, darkest, brightest):
                warnings.append(
                    f"its intensities run from {darkest:.4g} to {brightest:.4g}, but the training scans' lay between "
                    f"{self.darkest.low[channel]:.4g} and {self.brightest.high[channel]:.4g}"
                )
        return warnings

    def _is_in_range(self, channel: int, darkest: float, brightest: float) -> bool:
        widest = self.brightest.high[channel] - self.darkest.low[channel]
        narrowest = self.brightest.low[channel] - self.darkest.high[channel]
        starts_in_range = self.darkest.low[channel] - widest / 2 <= darkest <= self.darkest.high[channel] + widest / 2
        return starts_in_range and narrowest / SPREAD_MARGIN <= brightest - darkest <= widest * SPREAD_MARGIN
