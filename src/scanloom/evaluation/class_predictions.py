"""`scanloom evaluate` for classes: scoring anyone's table of probabilities."""

from pathlib import Path

import numpy as np

from scanloom.data.audit.findings import Finding, raise_errors, some
from scanloom.data.labels import class_legend, find_labels
from scanloom.data.loading import load_case, take_each
from scanloom.data.settings import DataSettings, name_key
from scanloom.data.sources import DataSet, Source
from scanloom.data.tables import plain_text, read_tables
from scanloom.errors import InputError, about, collecting, raise_problems
from scanloom.evaluation.classes import ClassCase, ClassScores, summarise_classes
from scanloom.evaluation.predictions import rows_to_score
from scanloom.inference.classification import PREDICTIONS_FILE, PROBABILITY

ROUNDING = 0.02  # by which a row's probabilities may miss a sum of 1


def score_classes(data: DataSet, path: Path, settings: DataSettings) -> tuple[ClassScores, list[Finding]]:
    tested, path = rows_to_score(data), path / PREDICTIONS_FILE if path.is_dir() else path

    def take(index: int) -> tuple[Source, str]:
        if not (source := tested.sources[index]).class_name:
            raise InputError(f"{source.first_image}: it has no class. Add one, or remove the case.")
        return source, load_case(data, source, settings).patient or source.name

    taken, findings = take_each(tested, take, settings)
    raise_errors(findings)
    if not taken:
        raise_problems([str(finding) for finding in findings])
    with about(path):
        names, rows = _read_table(path)
        labels = find_labels([class_legend([name]) for name in names], names={})
        places = {name_key(label.name): place for place, label in enumerate(labels)}
        if absent := sorted({source.class_name for source, _ in taken if name_key(source.class_name) not in places}):
            raise InputError(f"it has no probability of {some(absent)}. Add a column {PROBABILITY}<class> for each.")
        cases, problems = [], list[str]()
        for source, patient in taken:
            with collecting(problems):
                truth, shares = places[name_key(source.class_name)], _probabilities(source.name, rows)
                cases.append(ClassCase(case=source.name, patient=patient, truth=truth, probabilities=shares))
        raise_problems(problems)
    return summarise_classes(cases, labels), findings


def _read_table(path: Path) -> tuple[list[str], dict[str, list[list[str]]]]:
    """The classes, and by case the cells of their probabilities in each of its rows."""
    for table in read_tables(path).values():
        header, *rows = [list(map(plain_text, row)) for row in table if any(row)] or [[]]
        keys = list(map(name_key, header))
        places = [place for place, key in enumerate(keys) if key.startswith(PROBABILITY)]
        if "case" in keys and len(places) > 1 and len(places) == len({keys[place] for place in places}):
            by_case: dict[str, list[list[str]]] = {}
            for row in (row + [""] * len(header) for row in rows):
                by_case.setdefault(row[keys.index("case")], []).append([row[place] for place in places])
            return [header[place][len(PROBABILITY) :] for place in places], by_case
    raise InputError(f"its first row must name the column case, and one {PROBABILITY}<class> for each class.")


def _probabilities(case: str, rows: dict[str, list[list[str]]]) -> list[float]:
    if len(own := rows.get(case, [])) != 1:
        raise InputError(f"it has {len(own)} rows for {case}. Give one.")
    try:
        shares = np.array([float(cell.replace(",", ".")) for cell in own[0]])
    except ValueError:
        shares = np.array([np.nan])
    if not (shares.min() >= 0 and abs(shares.sum() - 1) <= ROUNDING):
        raise InputError(f"the probabilities of {case} are {', '.join(own[0])}. Give numbers from 0 that add up to 1.")
    return (shares / shares.sum()).tolist()
