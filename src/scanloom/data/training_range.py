"""The range of a model's training scans, and the ways in which a new scan lies outside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from scanloom.data.appearance import Appearance
from scanloom.data.scan_stats import ScanStats
from scanloom.imaging.image import describe_shape

# A scan gets a warning if it lies outside the training range by more than these factors.
SPACING_MARGIN = 1.5
SIZE_MARGIN = 1.5
PARTIAL_SHARE = 0.9  # of the shortest training scan. A shorter field of view is partial
# Under a fixed window, intensities may leave the training range by this share of the usual spread.
INTENSITY_MARGIN = 0.25
TISSUE_MARGIN = 0.5
AIR = -1024  # in Hounsfield units. Scanners pad with lower values


@dataclass(frozen=True)
class Preprocessing:
    """What decides whether a difference between scans can change a model's prediction."""

    window_lows: Sequence[float | None]  # for each input: the low end of its fixed window, or None for a z-score
    resizes: bool = False  # every image gets one size, whatever its spacing
    mirror_axes: Sequence[int] = ()


class Span(BaseModel):
    """The lowest and the highest value of each column."""

    low: list[float]
    high: list[float]

    @classmethod
    def of(cls, rows: Sequence[Sequence[float]]) -> Span:
        return cls(low=np.min(rows, axis=0).tolist(), high=np.max(rows, axis=0).tolist())

    def describe(self) -> str:
        return " to ".join(dict.fromkeys(describe_shape(tuple(each)) for each in (self.low, self.high)))


class TrainingRange(BaseModel):
    """Statistics over all the scans that a model was trained on. A model of release 0.1 has only the first four."""

    modalities: list[list[str]]
    spacing: Span | None
    darkest: Span
    brightest: Span
    tissue: list[Span] = []  # for each input
    shape: Span | None = None
    extent: Span | None = None  # in millimetres
    appearance: Appearance | None = None

    @classmethod
    def of(cls, scans: Sequence[ScanStats], *, patients: int) -> TrainingRange:
        spacings = [scan.spacing for scan in scans if scan.spacing]
        extents = [np.multiply(scan.shape, scan.spacing).tolist() for scan in scans if scan.spacing]
        return cls(
            modalities=[sorted(set(each) - {""}) for each in zip(*(scan.modalities for scan in scans), strict=True)],
            spacing=Span.of(spacings) if spacings else None,
            darkest=Span.of([scan.darkest for scan in scans]),
            brightest=Span.of([scan.brightest for scan in scans]),
            tissue=[Span.of(each) for each in zip(*(scan.tissue for scan in scans), strict=True)],
            shape=Span.of([scan.shape for scan in scans]),
            extent=Span.of(extents) if extents else None,
            appearance=Appearance.of(scans, patients),
        )

    def warnings(self, scan: ScanStats, preprocessing: Preprocessing) -> list[str]:
        """Each way in which the scan differs from the training scans, unless preprocessing removes it."""
        warnings = [
            f"its modality is {modality}, but the training scans' was {' or '.join(known)}"
            for modality, known in zip(scan.modalities, self.modalities, strict=True)
            if modality and known and modality not in known
        ]
        if not preprocessing.resizes:
            warnings += self._spacing_warnings(scan)
            warnings += self._size_warnings(scan)
        for channel, window_low in enumerate(preprocessing.window_lows):
            if window_low is not None:
                warnings += self._intensity_warning(scan, channel, window_low)
            elif scan.darkest[channel] == scan.brightest[channel] and self._has_contrast(channel):
                warnings.append("its intensities are nearly all the same")
        if self.appearance:
            warnings += self.appearance.warnings(scan, preprocessing.mirror_axes)
        return list(dict.fromkeys(warnings))

    def short_axes(self, shape: Sequence[int], spacing: Sequence[float] | None) -> list[int]:
        """The axes along which a scan covers less than every training scan."""
        sizes, known = self._sizes(shape, spacing)
        return np.flatnonzero(sizes < PARTIAL_SHARE * np.array(known.low)).tolist() if known else []

    def _sizes(self, shape: Sequence[int], spacing: Sequence[float] | None) -> tuple[np.ndarray, Span | None]:
        """A scan's sides and the training scans', in millimetres if both have a spacing, and otherwise in pixels."""
        if spacing and self.extent:
            return np.multiply(shape, spacing), self.extent
        return np.array(shape), self.shape

    def _spacing_warnings(self, scan: ScanStats) -> Iterator[str]:
        if not self.spacing:
            return
        if not scan.spacing:
            yield "it has no spacing, so the training scans' was assumed"
            return
        factors = np.divide(self.spacing.low, scan.spacing), np.divide(scan.spacing, self.spacing.high)
        if np.max(factors) > SPACING_MARGIN:
            own = describe_shape(scan.spacing)
            yield f"its spacing is {own} mm, but the training scans' was {self.spacing.describe()}"

    def _size_warnings(self, scan: ScanStats) -> Iterator[str]:
        """Another scale changes several sides at once. One long or short side is only another field of view."""
        sizes, known = self._sizes(scan.shape, scan.spacing)
        if not known:
            return
        longer = np.count_nonzero(sizes > SIZE_MARGIN * np.array(known.high))
        shorter = np.count_nonzero(SIZE_MARGIN * sizes < known.low)
        if max(longer, shorter) > 1:
            unit = "mm" if known is self.extent else "pixels"
            yield f"its size is {describe_shape(tuple(sizes))} {unit}, but the training scans' was {known.describe()}"

    def _has_contrast(self, channel: int) -> bool:
        return self.brightest.low[channel] > self.darkest.high[channel]

    def _intensity_warning(self, scan: ScanStats, channel: int, window_low: float) -> Iterator[str]:
        """Under a fixed window, any shift or scaling changes what the network sees."""
        own = np.array([scan.darkest[channel], scan.brightest[channel]])
        low = np.array([self.darkest.low[channel], self.brightest.low[channel]])
        high = np.array([self.darkest.high[channel], self.brightest.high[channel]])
        floor = min(AIR, window_low)  # the window clips all padding alike
        margin = INTENSITY_MARGIN * (high[1] - max(low[0], floor))
        # A very low minimum alone is padding. With an unusually high maximum, it is scaling.
        is_stretched = own[0] < low[0] - margin and own[1] > high[1] + margin / 4
        if is_stretched or _is_outside(own.clip(floor), low.clip(floor), high.clip(floor), margin):
            yield (
                f"its intensities run from {own[0]:.4g} to {own[1]:.4g}, but the training scans' lay between "
                f"{low[0]:.4g} and {high[1]:.4g}"
            )
        elif self.tissue:
            own, known = np.array(scan.tissue[channel]), self.tissue[channel]
            low, high = np.array(known.low), np.array(known.high)
            if _is_outside(own, low, high, TISSUE_MARGIN * (high[-1] - low[0])):
                yield (
                    f"its intensities in tissue have the quartiles {own[0]:.4g} and {own[-1]:.4g}, but the training "
                    f"scans' lay between {low[0]:.4g} and {high[-1]:.4g}"
                )


def _is_outside(values: np.ndarray, low: np.ndarray, high: np.ndarray, margin: float) -> bool:
    return bool((values < low - margin).any() or (values > high + margin).any())
