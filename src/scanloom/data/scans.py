"""Reading the scan of each channel of a case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import Source
from scanloom.errors import Problem, about, collecting, raise_problems
from scanloom.imaging.geometry import resample_onto
from scanloom.imaging.image import Image
from scanloom.imaging.io.dicom.headers import Header
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.files import read_image
from scanloom.imaging.scans import with_finite_values


@dataclass(frozen=True)
class Scans:
    """The channels that could be read, and the problems of the others."""

    stored: list[Image]  # each on its own grid
    placed: list[Image]  # on the first channel's grid
    problems: list[Problem]

    def require_all(self) -> list[Image]:
        raise_problems(self.problems)
        return self.placed


def read_scans(
    source: Source, settings: DataSettings, structures: Sequence[Header] = (), *, real_units: bool = True
) -> Scans:
    scans = Scans(stored=[], placed=[], problems=[])
    patterns = settings.channels
    for channel, path in source.images.items():
        members = source.members.get(channel, ())
        pattern = patterns.get(channel, "")
        if members:  # the layout has already picked the series
            pattern = ""
        elif len(source.images) == 1 and channel not in patterns:
            pattern = patterns.get(ONLY_CHANNEL, "")
        choice = Choice(files=members, series=pattern, phase=settings.phase, structures=structures)
        with collecting(scans.problems):
            image = read_image(path, choice=choice, frame=source.frame, real_units=real_units)
            if source.pixel_spacing and image.affine is None:
                image = replace(
                    image, pixel_spacing=source.pixel_spacing, is_spacing_assumed=False, is_spacing_converted=False
                )
            scans.stored.append(image)
            with about(path):
                image = with_finite_values(image, settings.fill_nan)
                scans.placed.append(resample_onto(image, scans.stored[0]) if scans.placed else image)
    return scans


def with_channels(source: Source, settings: DataSettings) -> Source:
    """If data.series names several channels, a case's one DICOM folder holds the series of all of them."""
    if len(settings.channels) > 1 and list(source.images) == [ONLY_CHANNEL]:
        return source.model_copy(update={"images": dict.fromkeys(settings.channels, source.first_image)})
    return source
