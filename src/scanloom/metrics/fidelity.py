"""How closely a restored image matches the real one."""

import numpy as np
import torch

SSIM_WINDOW = 11


def psnr(real: np.ndarray, restored: np.ndarray, value_range: float) -> float:
    """The PSNR in decibels. It is capped at 120, which equal images reach."""
    return float(-10 * np.log10(max(np.mean(np.square((real - restored) / value_range)), 1e-12)))


def ssim(real: np.ndarray, restored: np.ndarray, value_range: float) -> float:
    from monai.metrics import SSIMMetric  # slow to import

    metric = SSIMMetric(spatial_dims=2, data_range=value_range, win_size=min(SSIM_WINDOW, *real.shape))
    return float(torch.as_tensor(metric(torch.tensor(restored)[None, None], torch.tensor(real)[None, None])))
