"""Handling signals for the length of a block."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_signals(react: Callable[[], object], *numbers: signal.Signals) -> Iterator[None]:
    """Call `react` on these signals during the block. Outside the main thread, this does nothing."""
    earlier = {}
    if threading.current_thread() is threading.main_thread():
        earlier = {number: signal.signal(number, lambda *_: react()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def interrupt() -> None:
    """Unwind as Ctrl-C does, so that temporary copies of scans are removed."""
    raise KeyboardInterrupt
