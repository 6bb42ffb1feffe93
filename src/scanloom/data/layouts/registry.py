"""All layouts, and the choice among them."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from scanloom.data.layouts.by_patterns import GIVEN
from scanloom.data.layouts.layout import DataTree, Layout

# The first layout that recognises the data is used. The last two accept any folder and any file.
MODULES = (
    "sheet",
    "coco",
    "paired_folders",
    "lits",
    "by_patterns",
    "unpaired",
    "single_scan",
)
LAYOUTS: list[Layout] = [import_module(f"{__package__}.{name}").LAYOUT for name in MODULES]


def choose_layout(tree: DataTree, download: Callable[[Iterable[Path]], None] | None = None) -> Layout:
    """The first layout that recognises the data. In S3, `download` first fetches each layout's `side_files`."""
    for layout in GIVEN, *LAYOUTS:  # the user's own patterns outrank every layout
        if download:
            download(layout.side_files(tree))
        if layout.recognises(tree):
            return layout
    raise AssertionError("the last two layouts accept any data")


def where_labels_go() -> str:
    """The fix for data that has no labels."""
    choices = "; ".join(layout.labelled_title for layout in LAYOUTS if layout.labelled_title)
    return f"Give one of these: {choices}."


def names_a_file(uri: str) -> bool:
    """Whether an S3 URI is that of one file, rather than of a folder or a bucket."""
    has_key = uri.count("/") > 2
    return has_key and any(uri.lower().endswith(layout.file_suffixes) for layout in LAYOUTS)
