"""Messages and progress bars, on standard error."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from scanloom.errors import displayed

SECONDS_BETWEEN_LOG_LINES = 20

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    """Print a message for the user on standard error."""
    _console.print(displayed(message))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the fraction done. Without a terminal, occasional log lines replace the bar."""
    if not _console.is_terminal:
        yield _log_lines(title)
        return
    columns = TextColumn(f"{title:<18}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left")
    with Progress(*columns, console=_console, transient=True, refresh_per_second=2) as bar:
        task = bar.add_task(title, total=1)
        yield lambda fraction: bar.update(task, completed=fraction)


def _log_lines(title: str) -> Callable[[float], None]:
    last: tuple[float, float] | None = None  # the time and the fraction done at the previous line

    def update(fraction: float) -> None:
        nonlocal last
        now = time.monotonic()
        if last is None:
            last = now, fraction
        last_time, last_fraction = last
        if now - last_time >= SECONDS_BETWEEN_LOG_LINES and fraction > last_fraction:
            seconds_left = (1 - fraction) * (now - last_time) / (fraction - last_fraction)
            say(f"{title}: {fraction:.0%}, {timedelta(seconds=round(seconds_left))} left")
            last = now, fraction

    return update


def track[Item](items: Sequence[Item], title: str) -> Iterator[Item]:
    """Iterate over `items` with a progress bar."""
    with progress_bar(title) as update:
        for done, item in enumerate(items):
            update(done / len(items))
            yield item
