"""`scanloom convert`: any data set to NIfTI or pictures, with a case sheet."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.cases.audit import Case, audit, load_case
from scanloom.cases.data import open_data
from scanloom.cases.labels import find_labels, to_classes
from scanloom.cases.sheet import format_sheet
from scanloom.cases.sources import ONLY_CHANNEL, DataSettings
from scanloom.errors import InputError, about
from scanloom.imaging.files import encode_image, files_of
from scanloom.imaging.image import Image
from scanloom.imaging.masks import mask_image
from scanloom.storage.files import file_digest, scratch_folder, write_whole


def export(path: str, out: Path, settings: DataSettings, *, overwrite: bool = False) -> list[Case]:
    """Nothing reaches `out` unless every case converts."""
    data = open_data(path)
    for folder in out, out / "images", out / "labels":
        data.refuse_output_inside(folder, path)
    with scratch_folder(out) as scratch:
        staged, rows, grids = scratch / "staged", {}, {}

        def write(stem: str, image: Image) -> str:
            with about(stem):
                suffix, content = encode_image(image)
            write_whole(staged / (stem + suffix), content)
            return stem + suffix

        def take(index: int) -> Case:
            loaded = load_case(data, index, settings)
            case, scan = loaded.case, loaded.images[0]
            row = rows[case.index] = {"case": case.name}
            for channel, image in zip(case.inputs, loaded.images, strict=True):
                alone = len(case.inputs) == 1
                column, ending = (ONLY_CHANNEL, "") if alone else (f"image_{channel}", f"_{channel}")
                row[column] = write(f"images/{case.name}{ending}", image)
            row |= {"patient": case.patient, "site": data.sources[case.index].site, "split": case.side or ""}
            row |= dict(zip(("spacing_row", "spacing_column"), map(str, scan.pixel_spacing or ()), strict=False))
            if loaded.mask is not None:
                # Masks wait until all are read, since labels are numbered over the whole data set.
                np.savez_compressed(scratch / f"{case.index}.npz", codes=loaded.mask)
                grids[case.index] = replace(scan, array=np.empty(0))
            return case

        cases = audit(data, take, need_labels=False)
        labels = find_labels([case.codes for case in cases], names=data.label_names)
        for index, grid in grids.items():
            classes = to_classes(np.load(scratch / f"{index}.npz")["codes"], labels)
            mask = mask_image(classes, [0, *(label.number for label in labels)], grid)
            rows[index]["label"] = write(f"labels/{rows[index]['case']}", mask)
        if data.label_names:
            write_whole(staged / "dataset.json", json.dumps({"labels": {label.number: label.name for label in labels}}))
        write_whole(staged / "cases.csv", format_sheet(list(rows.values())))
        _move_into(out, staged, overwrite)
    return cases


def _move_into(out: Path, staged: Path, overwrite: bool) -> None:
    files = sorted(files_of(staged), key=lambda file: file.name == "cases.csv")
    targets = {file: out / file.relative_to(staged) for file in files}
    for file, target in targets.items():
        if not overwrite and target.exists() and file_digest(target) != file_digest(file):
            raise InputError(f"{target} exists and differs. Choose another --out, or replace it with --overwrite.")
    for file, target in targets.items():
        target.parent.mkdir(exist_ok=True)
        file.replace(target)
