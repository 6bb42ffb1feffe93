"""Who may read what scanloom writes: its owner, and the group of a folder that is set up for sharing.

The process's umask is never changed, and still applies on top of these modes.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

DEFAULT_ACL = "system.posix_acl_default"
READ_AND_WRITE = 0o666


def make_folder(folder: Path) -> None:
    """Create a private folder and its missing parents. A folder that exists keeps its mode."""
    if folder.is_dir():
        return
    if folder.parent != folder:
        make_folder(folder.parent)
    folder.mkdir(_allowed_in(folder.parent), exist_ok=True)


def file_mode(file: Path) -> int:
    """The mode that a new file gets. Its folder must exist."""
    return _allowed_in(file.parent) & READ_AND_WRITE


def create_file(file: Path) -> BinaryIO:
    """Open a new private file for writing."""
    return open(file, "xb", opener=lambda name, flags: os.open(name, flags, file_mode(file)))


def restrict(path: Path) -> None:
    """Make private what a library or an earlier release created. Never call this on a folder that the user chose."""
    with suppress(OSError):  # it may be absent or a teammate's, or its file system may have no modes
        allowed = _allowed_in(path.parent) | _allowed_in(path)
        mode = stat.S_IMODE(path.stat().st_mode)
        excess = mode & (stat.S_IRWXG | stat.S_IRWXO) & ~allowed
        if excess and not path.is_symlink():
            path.chmod(mode & ~excess)


def restrict_all(folder: Path) -> None:
    for path in folder, *folder.rglob("*"):
        restrict(path)


def _allowed_in(folder: Path) -> int:
    """The most rights that an entry of this folder gets. The setgid bit or a default ACL marks a shared folder."""
    mode = folder.stat().st_mode
    if mode & stat.S_ISGID or _has_default_acl(folder):
        return stat.S_IRWXU | (mode & stat.S_IRWXG)
    return stat.S_IRWXU


def _has_default_acl(folder: Path) -> bool:
    try:
        return hasattr(os, "listxattr") and DEFAULT_ACL in os.listxattr(folder)
    except OSError:
        return False
