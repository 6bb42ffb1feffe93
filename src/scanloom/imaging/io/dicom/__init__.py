"""DICOM: scans, SEG and RTSTRUCT."""

import logging
import warnings

# These libraries quote invalid values in their warnings, and those values can identify a patient.
for _library in "pydicom", "highdicom":
    logging.getLogger(_library).addHandler(logging.NullHandler())
    logging.getLogger(_library).propagate = False
    warnings.filterwarnings("ignore", module=_library)
