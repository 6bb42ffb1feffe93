"""Small data sets in any arrangement of files."""

import re
import shlex
import zlib

import numpy as np
import SimpleITK
from samples import write_2d_image, write_dicom, write_nifti

from scanloom.config.loading import load_config, parse_assignments
from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings


def write_file(root, name, *, is_mask):
    """A scan of noise, or a mask of one box. A name that ends in a slash is a DICOM series."""
    random = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
    is_volume = name.endswith((".nii", ".gz", ".nrrd", ".mha", "/"))
    array = random.integers(0, 255, (12, 12, 4) if is_volume else (12, 12), np.uint8)
    if is_mask:
        row, column = random.integers(1, 7, 2)
        array[:] = 0
        array[row : row + 4, column : column + 4] = 1 if is_volume else 255
    path = root / name
    if name.endswith("/"):
        write_dicom(path, array, np.eye(4), patient=name)
    elif name.endswith((".nrrd", ".mha")):
        path.parent.mkdir(parents=True, exist_ok=True)
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(array.T), path)
    else:
        (write_nifti if is_volume else write_2d_image)(path, array)
    return path


def expand(template):
    choice = re.search(r"<([^<>]+)>", template)
    if not choice:
        return [template]
    before, after = template[: choice.start()], template[choice.end() :]
    return [each for value in choice[1].split("|") for each in expand(before + value + after.replace("<>", value))]


def write_tree(root, scans, masks, values=("",)):
    """`scans` and `masks` are paths that are separated by semicolons. `{}` stands for each of `values`.

    `<a|b>` stands for each choice, and `<>` repeats the first.
    """
    for paths, is_mask in (scans, False), (masks, True):
        for path in (each for template in paths.split(";") if template for each in expand(template)):
            for value in values:
                write_file(root, path.strip().replace("{}", str(value)), is_mask=is_mask)
    return root


def listing(data):
    """Each case's split, patient, channels, label maps and structures, with paths within the data."""

    def within(path):
        return path.relative_to(data.root).as_posix()

    return {
        source.name: (
            source.side,
            source.patient,
            {channel: within(path) for channel, path in source.images.items()},
            list(map(within, source.labels)),
            {region.removesuffix("@"): within(path) for region, path in source.regions.items()},
        )
        for source in data.sources
    }


def offered_settings(error):
    """The settings of each reading that an error shows, by what that reading means."""
    ways = dict(re.findall(r"If (.*?), add: (.*)", str(error)))
    return {
        meaning: load_config(None, parse_assignments(shlex.split(options)[1::2])).data
        for meaning, options in ways.items()
    }


def find_cleanly(root, settings=None, **options):
    """The cases of a folder about which scanloom has no complaint. Its patterns, as settings, must give the same."""
    data = find_cases(root, settings or DataSettings(), **options)
    assert not data.problems + data.stray_labels + [problem for source in data.sources for problem in source.problems]
    assert not [finding for finding in data.passed_over if finding.severity != "note"]
    if data.patterns.images and not settings:
        assert listing(find_cases(root, DataSettings(**vars(data.patterns)), **options)) == listing(data)
    return data
