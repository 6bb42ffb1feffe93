"""A look at the start of a large volume, without unpacking the rest."""

from pathlib import Path

import nibabel
import numpy as np

from scanloom.errors import reading


def first_slices(path: Path, most_voxels: int) -> np.ndarray | None:
    """As many slices as fit in `most_voxels`. None unless the file is a 3D NIfTI volume with more than that."""
    if not path.name.lower().endswith((".nii", ".nii.gz")):
        return None
    with reading(path):
        file = nibabel.load(path, mmap=False)
        if not isinstance(file, nibabel.Nifti1Image) or len(file.shape) != 3 or file.get_data_dtype().kind not in "uif":
            return None
        count = most_voxels // max(file.shape[0] * file.shape[1], 1)
        return np.asarray(file.dataobj[:, :, :count]) if 0 < count < file.shape[2] else None
