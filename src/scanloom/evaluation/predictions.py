"""`scanloom evaluate`: scoring anyone's predictions."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scanloom.cases.audit import Case, audit, load_case
from scanloom.cases.labels import find_labels, to_classes
from scanloom.cases.sources import DataSet, DataSettings
from scanloom.errors import InputError
from scanloom.evaluation.scores import CaseScore, Scores, score_masks, summarise
from scanloom.imaging.files import suffix_of, without_suffix
from scanloom.imaging.geometry import to_standard_axes
from scanloom.imaging.masks import COLOUR, read_mask
from scanloom.progress import track


def score_predictions(data: DataSet, folder: Path, settings: DataSettings) -> Scores:
    """Score the test rows, or all cases where there is no split."""
    whole = data
    if any(source.side for source in data.sources):
        data = data.model_copy(update={"sources": [source for source in data.sources if source.side == "test"]})
    if not data.sources:
        raise InputError(f"{data.root}: no row is marked test. Mark some, or remove the split column.")
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if suffix_of(path.name):
            files.setdefault(without_suffix(path.name), []).append(path)

    # Masks wait on disk until all are read, since labels are numbered over the whole data set.
    with TemporaryDirectory() as scratch:
        predicted_codes = []

        def take(index: int) -> Case:
            loaded = load_case(data, index, settings)
            name, scan = loaded.case.name, loaded.images[0]
            if len(found := files.get(name, [])) != 1:
                raise InputError(
                    f"{folder} has {len(found)} predictions for {name}. Give one, as {name}.nii.gz or .png."
                )
            guess = read_mask(found[0], scan)
            predicted_codes.append(np.unique(guess).tolist())
            masks = to_standard_axes(np.stack([np.asarray(loaded.mask), guess]), scan.affine)
            np.savez_compressed(Path(scratch, f"{loaded.case.index}.npz"), masks=masks)
            return loaded.case

        cases = audit(data, take, need_labels=True)
        codes = [case.codes for case in cases]
        if data is not whole and max(map(max, codes)) >= COLOUR:  # a colour's number depends on all other colours
            codes = [load_case(whole, index, settings).case.codes for index in range(len(whole.sources))]
        labels = find_labels(codes, names=data.label_names)
        labels = find_labels(predicted_codes, names=data.label_names, known=labels)
        if not labels:
            raise InputError(f"{data.root}: all labels and predictions are empty, so there is nothing to score.")
        in_millimetres = all(case.spacing for case in cases)
        scores = []
        for case in track(cases, "Scoring"):
            truth, guess = to_classes(np.load(Path(scratch, f"{case.index}.npz"))["masks"], labels)
            figures = score_masks(truth, guess, labels, case.spacing if in_millimetres else None)
            scores.append(CaseScore(case=case.name, patient=case.patient or case.name, labels=figures))
    return summarise(scores, labels, in_millimetres=in_millimetres)
