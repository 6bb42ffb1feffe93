"""`scanloom evaluate` for classes: scoring a table of probabilities that any program wrote."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from scanloom.data.audit.findings import some
from scanloom.data.labels import class_legend, find_labels
from scanloom.data.loading import load_case
from scanloom.data.settings import name_key
from scanloom.data.sources import Source
from scanloom.data.tables import plain_text, read_tables
from scanloom.errors import InputError, about, collecting, raise_problems
from scanloom.evaluation.predictions import FileScorer
from scanloom.tasks.classes.prediction import PREDICTIONS_FILE, PROBABILITY
from scanloom.tasks.classes.scores import ClassCase, ClassScores, summarise_classes

ROUNDING = 0.02  # how far the sum of a row's probabilities may be from 1


class _Case(NamedTuple):
    name: str
    patient: str
    class_name: str


class TableScorer(FileScorer[_Case]):
    def read_case(self, source: Source, scratch: Path) -> _Case:
        if not source.class_name:
            raise InputError(f"{source.first_image}: it has no class. Add one, or remove the case.")
        patient = load_case(self.data, source, self.settings).patient
        return _Case(source.name, patient or source.name, source.class_name)

    def score(self, cases: list[_Case]) -> ClassScores:
        path = self.path / PREDICTIONS_FILE if self.path.is_dir() else self.path
        with about(path):
            names, rows = _read_table(path)
            labels = find_labels([class_legend([name]) for name in names], names={})
            indices = {name_key(label.name): index for index, label in enumerate(labels)}
            absent = sorted({case.class_name for case in cases if name_key(case.class_name) not in indices})
            if absent:
                raise InputError(
                    f"it has no probability of {some(absent)}. Add a column {PROBABILITY}<class> for each."
                )
            scored = []
            for name, patient, class_name in cases:
                with collecting(self.problems):
                    truth, probabilities = (
                        indices[name_key(class_name)],
                        _probabilities(self.name_among(name, rows), rows),
                    )
                    scored.append(ClassCase(case=name, patient=patient, truth=truth, probabilities=probabilities))
            raise_problems(self.problems)
        return summarise_classes(scored, labels)


def _read_table(path: Path) -> tuple[list[str], dict[str, list[list[str]]]]:
    """The names of the classes, and each case's rows. A row holds only the cells with probabilities."""
    for table in read_tables(path).values():
        lines = [list(map(plain_text, row)) for row in table if any(row)]
        if not lines:
            continue
        header, *rows = lines
        keys = list(map(name_key, header))
        columns = [column for column, key in enumerate(keys) if key.startswith(PROBABILITY)]
        if "case" in keys and len(columns) > 1 and len(columns) == len({keys[column] for column in columns}):
            by_case: dict[str, list[list[str]]] = {}
            for row in rows:
                cells = row + [""] * len(header)  # a row may end early
                by_case.setdefault(cells[keys.index("case")], []).append([cells[column] for column in columns])
            return [header[column][len(PROBABILITY) :] for column in columns], by_case
    raise InputError(f"its first row must name the column case, and one {PROBABILITY}<class> for each class.")


def _probabilities(case: str, rows: dict[str, list[list[str]]]) -> list[float]:
    own = rows.get(case, [])
    if len(own) != 1:
        raise InputError(f"it has {len(own)} rows for {case}. Give one.")
    try:
        probabilities = np.array([float(cell.replace(",", ".")) for cell in own[0]])
    except ValueError:
        probabilities = np.array([np.nan])
    if not (probabilities.min() >= 0 and abs(probabilities.sum() - 1) <= ROUNDING):
        raise InputError(f"the probabilities of {case} are {', '.join(own[0])}. Give numbers from 0 that add up to 1.")
    return (probabilities / probabilities.sum()).tolist()
