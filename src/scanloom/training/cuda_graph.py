"""A network's forward and backward passes as CUDA graphs, so that the GPU does not wait for Python."""

import gc
from typing import Any
from weakref import WeakSet

import torch
from torch import Tensor, nn

# The members of an ensemble take their steps in turn, so their graphs can share one pool of memory.
_recorded: WeakSet["GraphedNetwork"] = WeakSet()


class GraphedNetwork(nn.Module):
    """Records the network's kernels on the first batch, and replays them for each later batch of that shape.

    It shares the network's weights. It is for training only: validation calls the network itself.
    """

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.replay: nn.Module | None = None
        self.pool: Any = None

    def forward(self, batch: Tensor) -> Tensor:
        if self.replay is None:
            self.replay = self._record(batch)
        return self.replay(batch)

    def _record(self, batch: Tensor) -> nn.Module:
        gc.collect()  # an earlier graph must not be freed during the recording, or take its pool with it
        self.pool = next((other.pool for other in _recorded), None) or torch.cuda.graph_pool_handle()
        buffers = [buffer.clone() for buffer in self.network.buffers()]
        # torch replaces the forward method of the module that it is given, so it gets a wrapper.
        replay = torch.cuda.make_graphed_callables(
            nn.Sequential(self.network), (batch.clone(),), allow_unused_input=True, pool=self.pool
        )
        # The warm-up passes must not count in the statistics of batch norm.
        for buffer, before in zip(self.network.buffers(), buffers, strict=True):
            buffer.copy_(before)
        assert isinstance(replay, nn.Module)
        _recorded.add(self)
        return replay
