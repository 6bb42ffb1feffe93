"""One scan, with no label."""

from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.settings import ONLY_CHANNEL
from scanloom.data.sources import DataSet, Source
from scanloom.imaging.io.files import SUFFIXES, without_suffix


def _list_cases(tree: DataTree) -> DataSet:
    source = Source(name=without_suffix(tree.path.name), images={ONLY_CHANNEL: tree.path})
    return DataSet(root=tree.root, sources=[source])


LAYOUT = Layout(
    title="one scan", recognises=lambda tree: not tree.is_folder, list_cases=_list_cases, file_suffixes=SUFFIXES
)
