"""What the segmentation tasks share: prediction, calibration, scores and output files."""
