"""The training loop, its objectives, sampling and augmentation."""
