"""A region of nnU-Net: several values of a label map, which are learnt together."""

from pydantic import BaseModel


class LabelRegion(BaseModel):
    name: str
    values: list[int]
    painted_as: int | None = None  # its entry of `regions_class_order`
