"""A case's scans, each as it was stored and on the first one's grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import Source
from scanloom.errors import about, collecting, raise_problems
from scanloom.imaging.geometry import resample_onto
from scanloom.imaging.image import Image
from scanloom.imaging.io.dicom.headers import Header
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.files import read_image
from scanloom.imaging.scans import with_finite_values


@dataclass(frozen=True)
class Scans:
    """By channel, as far as they could be read."""

    stored: list[Image]
    placed: list[Image]
    problems: list[str]

    def require_all(self) -> list[Image]:
        raise_problems(self.problems)
        return self.placed


def read_scans(source: Source, settings: DataSettings, structures: Sequence[Header] = ()) -> Scans:
    scans = Scans([], [], [])
    patterns = settings.channels
    for channel, path in source.images.items():
        pattern = patterns.get(channel, patterns.get(ONLY_CHANNEL, "") if len(source.images) == 1 else "")
        # A listed series has been picked already.
        members = source.members.get(channel, ())
        choice = Choice(members, "" if members else pattern, settings.phase, structures)
        with collecting(scans.problems):
            image = read_image(path, choice=choice)
            if source.pixel_spacing and image.affine is None:
                image = replace(image, pixel_spacing=source.pixel_spacing)
            scans.stored.append(image)
            with about(path):
                image = with_finite_values(image, settings.fill_nan)
                scans.placed.append(resample_onto(image, scans.stored[0]) if scans.placed else image)
    return scans


def with_channels(source: Source, settings: DataSettings) -> Source:
    """One DICOM folder can hold the series of all channels."""
    if len(settings.channels) > 1 and list(source.images) == [ONLY_CHANNEL]:
        return source.model_copy(update={"images": dict.fromkeys(settings.channels, source.first_image)})
    return source
