"""What a model stores of its super-resolution network."""

from pydantic import BaseModel

from scanloom.networks.super_resolution import GENERATORS, Generator


class SuperResolution(BaseModel):
    method: str
    scale: int
    blocks: int
    width: int
    shrink_back: bool

    @property
    def title(self) -> str:
        return f"{'bicubic' if self.method == 'bicubic' else self.method.upper()} x{self.scale}"

    def build(self) -> Generator:
        return GENERATORS[self.method](scale=self.scale, blocks=self.blocks, width=self.width)
