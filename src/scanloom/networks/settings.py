"""Which network is trained."""

from dataclasses import dataclass

from scanloom.networks.kinds import NETWORKS, NetworkName, NetworkSpec
from scanloom.setting import setting
from scanloom.task_kinds import Output

_DEFAULT_ENCODERS = ", ".join(
    f"{spec.default_encoder} for {spec.name}" for spec in NETWORKS.values() if spec.default_encoder
)
_WITH_NEIGHBOURS = " or ".join(spec.name for spec in NETWORKS.values() if spec.sees_neighbours)


@dataclass(frozen=True)
class NetworkSettings:
    kind: NetworkName | None = setting(
        None,
        f"One of {', '.join(NETWORKS)}. Auto: the first of these that supports the task and `network.encoder`.",
        public=True,
    )
    encoder: str | None = setting(
        None, f"A timm network. Auto: {_DEFAULT_ENCODERS}.", pattern=r"^[\w.-]+$", public=True, ignore_case=True
    )
    weights: str | None = setting(
        None, "The encoder's pretrained weights, local or s3://, in place of the download.", is_file=True
    )
    pretrained: bool = setting(
        True, "Start the encoder from pretrained weights. If false, from random ones.", public=True
    )
    neighbours: int = setting(
        1, f"How many adjacent slices on either side {_WITH_NEIGHBOURS} sees.", ge=0, le=4, public=True
    )

    def __post_init__(self) -> None:
        if self.kind and self.encoder and not NETWORKS[self.kind].takes_encoder:
            raise ValueError(f"{self.kind} plans its own encoder; unset the kind to take one from timm")
        if self.weights and not self.pretrained:
            raise ValueError("weights are given, but pretrained is off; switch it on, or unset the weights")

    def spec_for(self, output: Output) -> NetworkSpec:
        """The network that `kind` names, or else the first that gives this output and can take the encoder."""
        if self.kind:
            return NETWORKS[self.kind]
        suitable = [spec for spec in NETWORKS.values() if output in spec.outputs]
        return next(spec for spec in suitable if spec.takes_encoder or not self.encoder)


def slices_in_a_patch(neighbours: int) -> int:
    """The number of slices in a 2D network's patch.

    At inference, a tile's margin is a quarter of a patch. That margin must hold the adjacent slices.
    """
    return max(4 * neighbours, 1)
