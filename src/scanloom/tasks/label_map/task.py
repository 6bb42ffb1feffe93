"""The task `labels`."""

from collections.abc import Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.data.labels import Label
from scanloom.imaging.io.masks import WHITE
from scanloom.tasks.masks.task import MaskTask


class LabelMapTask(MaskTask):
    def describe_labels(self, labels: Sequence[Label], legends: Sequence[Legend]) -> str:
        text = f"the labels {', '.join(label.name for label in labels)}"
        # Values far above the number of labels may have been meant as shades of one soft label.
        look_like_greys = len(labels) > 1 and all(len(labels) * 8 < label.number <= WHITE for label in labels)
        if look_like_greys:
            text += "; each grey level is a label of its own"
        return text


TASK = LabelMapTask
