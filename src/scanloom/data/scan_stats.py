"""A scan's modality, spacing and intensities, and whether they are like those of others."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.imaging.geometry import standard_spacing
from scanloom.imaging.image import Image, describe_shape

SAMPLES = 100_000
SPACING_MARGIN, SPREAD_MARGIN = 1.5, 2


class ScanStats(BaseModel):
    """Each list has an entry for each of a case's inputs."""

    modalities: list[str]  # "" if the format has none
    spacing: tuple[float, ...] | None  # along the standard axes
    darkest: list[float]  # the 1st and 99th percentiles
    brightest: list[float]

    @classmethod
    def of(cls, images: Sequence[Image]) -> "ScanStats":
        ranges = []
        for image in images:
            picks = np.random.default_rng(0).integers(image.array.size, size=min(SAMPLES, 4 * image.array.size))
            ranges.append(np.percentile(image.array[np.unravel_index(picks, image.array.shape)].astype(float), [1, 99]))
        darkest, brightest = np.transpose(ranges).tolist()
        modalities = [image.modality for image in images]
        return cls(modalities=modalities, spacing=standard_spacing(images[0]), darkest=darkest, brightest=brightest)


class Span(BaseModel):
    low: list[float]
    high: list[float]

    @classmethod
    def of(cls, rows: Sequence[Sequence[float]]) -> "Span":
        return cls(low=np.min(rows, axis=0).tolist(), high=np.max(rows, axis=0).tolist())


class TrainingRange(BaseModel):
    """The range of the scans that a model was fitted on."""

    modalities: list[list[str]]
    spacing: Span | None
    darkest: Span
    brightest: Span

    @classmethod
    def of(cls, scans: Sequence[ScanStats]) -> "TrainingRange":
        spacings = [scan.spacing for scan in scans if scan.spacing]
        return cls(
            modalities=[sorted(set(each) - {""}) for each in zip(*(scan.modalities for scan in scans), strict=True)],
            spacing=Span.of(spacings) if spacings else None,
            darkest=Span.of([scan.darkest for scan in scans]),
            brightest=Span.of([scan.brightest for scan in scans]),
        )

    def warnings(self, scan: ScanStats) -> list[str]:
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
        for place, (darkest, brightest) in enumerate(zip(scan.darkest, scan.brightest, strict=True)):
            if not self._has_seen(place, darkest, brightest):
                warnings.append(
                    f"its intensities run from {darkest:.4g} to {brightest:.4g}, but the training scans' lay between "
                    f"{self.darkest.low[place]:.4g} and {self.brightest.high[place]:.4g}"
                )
        return warnings

    def _has_seen(self, place: int, darkest: float, brightest: float) -> bool:
        widest = self.brightest.high[place] - self.darkest.low[place]
        narrowest = self.brightest.low[place] - self.darkest.high[place]
        is_in_place = self.darkest.low[place] - widest / 2 <= darkest <= self.darkest.high[place] + widest / 2
        return is_in_place and narrowest / SPREAD_MARGIN <= brightest - darkest <= widest * SPREAD_MARGIN
