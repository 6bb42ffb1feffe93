"""The interface of a data layout, and `DataTree`, through which a layout sees the DATA argument."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from scanloom.data.layouts.dicom_files import DicomFiles
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet
from scanloom.imaging.io.files import files_of

# The DICOM files whose headers a layout reads.
# "first_in_folder" is enough to tell that a case's own folder holds a DICOM series.
DicomHeaders = Literal["none", "first_in_folder", "all"]


@dataclass
class DataTree:
    """The files of the DATA argument, and what the caller wants from them. All layouts share its listings.

    The paths are always local. For data in S3 they are empty placeholders, except for what the layout asks for.
    """

    path: Path  # a folder, or one file
    settings: DataSettings
    with_labels: bool = True  # False for prediction
    channels: Sequence[str] = ()  # a model's input channels, for prediction
    # In S3, these download whole files, and the headers of all DICOM files. On disk there is nothing to do.
    fetch: Callable[[Iterable[Path]], None] = lambda _: None
    fetch_headers: Callable[[], None] = lambda: None
    ignored: dict[Path, str] = field(default_factory=dict, init=False)  # why a file or a folder is not used
    _listings: dict[Path, list[Path]] = field(default_factory=dict, init=False)
    _results: dict[Callable, Any] = field(default_factory=dict, init=False)

    @cached_property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @property
    def root(self) -> Path:
        """DATA itself if it is a folder, or else its parent folder."""
        return self.path if self.is_folder else self.path.parent

    @cached_property
    def entries(self) -> list[Path]:
        """The files and folders directly inside DATA. Empty if DATA is a file."""
        return sorted(self.path.iterdir()) if self.is_folder else []

    @cached_property
    def folders(self) -> dict[str, Path]:
        """The folders directly inside DATA, by their names in lower case."""
        return {entry.name.lower(): entry for entry in self.entries if entry.is_dir()}

    @property
    def files(self) -> list[Path]:
        """All files of DATA at any depth, sorted, without hidden and system files."""
        return self.files_in(self.path)

    def files_in(self, folder: Path) -> list[Path]:
        """Like `files`, for one folder. Each folder is listed only once."""
        if folder not in self._listings:
            self._listings[folder] = files_of(folder)
        return self._listings[folder]

    @cached_property
    def dicom(self) -> DicomFiles:
        self.fetch_headers()
        return DicomFiles.of(self.files)

    def remember[Result](self, work_out: Callable[[DataTree], Result]) -> Result:
        """Call `work_out` only once, although both `recognises` and `list_cases` need its result."""
        if work_out not in self._results:
            self._results[work_out] = work_out(self)
        return self._results[work_out]

    def ignore(self, paths: Iterable[Path], reason: str) -> None:
        """Record why these files or folders are not used. `scanloom check` shows the reason if no case has them."""
        self.ignored |= dict.fromkeys(paths, reason)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """One arrangement of files. Define it as `LAYOUT` in a module, and name the module in `registry.py`.

    `recognises` and `list_cases` may use the names of all files. They may open the `side_files`, and a few more after
    `tree.fetch`. `list_cases` may also read the headers that `dicom_headers` asks for. Such a layout works in S3.
    """

    title: str  # completes the sentence "Give ..." when DATA holds no scans
    labelled_title: str = ""  # completes "Give ..." when no scan has a label. Empty if the layout cannot hold labels
    recognises: Callable[[DataTree], bool]
    list_cases: Callable[[DataTree], DataSet]
    # The tables and descriptions that `list_cases` reads. They need not exist.
    side_files: Callable[[DataTree], Iterable[Path]] = lambda _: ()
    dicom_headers: Callable[[DataTree], DicomHeaders] = lambda _: "none"
    # The suffixes that DATA may have if it is a single file. In an S3 URI, they distinguish a file from a folder.
    file_suffixes: tuple[str, ...] = ()
    lists_its_files: bool = False  # a table names the files to use, so any other is left out on purpose
