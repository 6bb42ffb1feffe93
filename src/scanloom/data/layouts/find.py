"""Finding the cases at a local path. A layout lists them, and this module filters and checks the list."""

import gc
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from scanloom.data.audit.findings import LEFT_OUT, Finding, some
from scanloom.data.cines import cine_name
from scanloom.data.layouts.accounting import account_for_files, unused_images
from scanloom.data.layouts.dataset_json import describe_channels
from scanloom.data.layouts.layout import DataTree
from scanloom.data.layouts.registry import LAYOUTS, choose_layout
from scanloom.data.scans import with_channels
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, Problem, displayed
from scanloom.storage.root import is_remote

LONGEST_CASE_NAME_BYTES = 200
# Python decodes the bytes of a file name that are not UTF-8 to these.
SURROGATE = re.compile(r"[\ud800-\udfff]")


def local_path(data: str | Path) -> Path:
    """The absolute path of something that must exist on this machine."""
    if is_remote(data):
        raise InputError(f"{data}: this must be a local path.", fix="Copy it here first.")
    # Not resolve(): a linked scan keeps the name that the user gave it.
    path = Path(os.path.abspath(data))  # noqa: PTH100
    if not path.exists():
        raise InputError(f"{data}: there is no such file or folder.", fix="Correct the path.")
    return path


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Listing makes millions of objects that stay alive. Searching them for cycles takes a quarter of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def find_cases(
    path: Path,
    settings: DataSettings,
    *,
    with_labels: bool = True,
    channels: Sequence[str] = (),
    with_files: bool = False,
) -> DataSet:
    """List the cases, in order of name, without reading their pixels. `with_files` asks for `DataSet.files`."""
    tree = DataTree(path, settings, with_labels=with_labels, channels=channels)
    layout = choose_layout(tree)
    data = layout.list_cases(tree)
    describe_channels(data, layout.side_files(tree))
    if tree.is_folder and not layout.lists_its_files:
        data.passed_over += unused_images(tree, data)
    data.sources = sorted((with_channels(source, settings) for source in data.sources), key=lambda each: each.name)
    if with_labels and settings.asks_for_classes:
        for source in data.sources:
            tree.ignore([*source.labels, *source.regions.values()], "masks, while data.task is classes")
            source.labels = []
            source.regions = {}
    _exclude(data, tree)
    _drop_undecodable(data)
    _check_names(data.sources, path)
    if not data.sources:
        choices = "; ".join(layout.title for layout in LAYOUTS)
        raise InputError(
            *data.problems,
            *data.stray_problems(),
            *(Problem(finding.problem, fix=finding.fix) for finding in data.passed_over),
            Problem(f"{path} holds no scans.", fix=f"Give one of these: {choices}."),
        )
    if with_files:
        data.files = account_for_files(tree, data, layout)
    return data


def _exclude(data: DataSet, tree: DataTree) -> None:
    names = tree.settings.exclude
    found = [source.name for source in data.sources if source.name in names]
    if found:
        problem = f"data.exclude leaves out {', '.join(found)}."
        data.passed_over.append(Finding(severity="warning", kind=LEFT_OUT, problem=problem, cases=found))
    # A name that matches no case is an error, because the excluded case may have been renamed.
    listed = {source.name for source in data.sources}
    absent = [name for name in names if listed.isdisjoint([name, cine_name(name)])]
    if tree.with_labels and absent:
        raise InputError(f"data.exclude names {some(absent)}, but no case has that name.", fix="Correct the setting.")
    excluded = (source for source in data.sources if source.name in found)
    tree.ignore((path for source in excluded for path in source.paths), "data.exclude names their cases")
    data.sources = [source for source in data.sources if source.name not in found]


def _drop_undecodable(data: DataSet) -> None:
    """Drop and report each case with a path that is not UTF-8. Such a path cannot be written to JSON or HTML."""
    kept = []
    for source in data.sources:
        undecodable = [str(path) for path in source.paths if SURROGATE.search(str(path))]
        if undecodable:
            data.problems.append(Problem(f"{displayed(undecodable[0])}: its name is not in UTF-8.", fix="Rename it."))
        else:
            kept.append(source)
    data.sources = kept
    data.stray_labels = list(map(displayed, data.stray_labels))


def _check_names(sources: Sequence[Source], path: Path) -> None:
    """Report case names that cannot be file names, or that collide when letter case is ignored."""
    counts = Counter(source.name.casefold() for source in sources)
    for source in sources:
        name = source.name
        key = name.casefold()
        if counts[key] > 1:
            source.problems.append(
                Problem(f"{path}: {counts[key]} cases are named {key!r}.", fix="Give each its own name.")
            )
        is_too_long = len(os.fsencode(name)) > LONGEST_CASE_NAME_BYTES
        if not name or name.startswith(".") or is_too_long or re.search(r"[/\\\0-\x1f]", name):
            source.problems.append(
                Problem(
                    f"{path}: {name!r} cannot name a file.",
                    fix="Choose a short case name, with no slash and no dot in front.",
                )
            )
