"""Volumes whose axes are not at right angles, as with a tilted gantry. The network sees them straightened."""

from dataclasses import dataclass

import numpy as np

# A shear is ignored if it shifts one end of the volume against the other by less than this many voxels.
NEGLIGIBLE_SHIFT = 0.5


@dataclass(frozen=True)
class Shear:
    """`matrix` takes the indices of the sheared grid to those of a straight one, up to an offset."""

    matrix: tuple[tuple[float, ...], ...]
    shape: tuple[int, ...]  # of the sheared grid
    spacing: tuple[float, ...]  # of the straight grid

    @classmethod
    def of(cls, steps: np.ndarray, shape: tuple[int, ...]) -> Shear | None:
        """The grid's shear, or None if it is negligible. Each column of `steps` is an axis's step in millimetres.

        The axes with the finer spacing keep their direction, so that undoing a gantry tilt only slides whole slices.
        """
        order = np.argsort(np.linalg.norm(steps, axis=0).round(4), kind="stable")
        back = np.argsort(order)
        triangle = np.linalg.qr(steps[:, order], mode="r")
        matrix = (triangle / np.diag(triangle)[:, None])[np.ix_(back, back)]
        if (np.abs(matrix - np.eye(3)) @ np.subtract(shape, 1)).max() < NEGLIGIBLE_SHIFT:
            return None
        spacing = np.abs(np.diag(triangle))[back]
        return cls(matrix=tuple(map(tuple, matrix.tolist())), shape=shape, spacing=tuple(spacing.tolist()))

    @property
    def straight_shape(self) -> tuple[int, ...]:
        return tuple((np.ceil(np.abs(self.matrix) @ np.subtract(self.shape, 1) - 1e-3).astype(int) + 1).tolist())

    def straighten(self, array: np.ndarray, *, order: int) -> np.ndarray:
        return _move(array, np.linalg.inv(self._affine()), self.straight_shape, order)

    def restore(self, array: np.ndarray, *, order: int) -> np.ndarray:
        return _move(array, self._affine(), self.shape, order)

    def _affine(self) -> np.ndarray:
        affine = np.eye(4)
        affine[:3] = np.column_stack([self.matrix, -np.minimum(self.matrix, 0) @ np.subtract(self.shape, 1)])
        return affine


def _move(array: np.ndarray, matrix: np.ndarray, shape: tuple[int, ...], order: int) -> np.ndarray:
    from scipy.ndimage import affine_transform  # slow to import

    return np.stack([affine_transform(each, matrix, output_shape=shape, order=order, mode="nearest") for each in array])
