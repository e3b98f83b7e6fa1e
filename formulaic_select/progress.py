"""Progress bars for work that lasts, where someone is watching."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

QUIET_SECONDS = 2.0
TICK_SECONDS = 0.5

_clock_runs = ContextVar("clock_runs", default=False)


class _Bar(tqdm):
    """tqdm's own lock fixes how the process starts others, and its monitor is a lasting thread."""

    monitor_interval = 0


_Bar.set_lock(threading.RLock())


def progress(items: Iterable[Item], label: str) -> Iterable[Item]:
    if _is_watched():
        return _Bar(items, desc=label, delay=QUIET_SECONDS, leave=False)
    return items


@contextmanager
def clock(label: str) -> Iterator[None]:
    """Show the time that has passed, even while one long factorisation gives no steps to count."""
    if _clock_runs.get() or not _is_watched():
        yield
        return
    line = _Bar(desc=label, bar_format="{desc}: {elapsed}", delay=QUIET_SECONDS, leave=False)
    finished, token = threading.Event(), _clock_runs.set(True)

    def tick() -> None:
        while not finished.wait(TICK_SECONDS):
            line.update()

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
        line.close()
        _clock_runs.reset(token)


def _is_watched() -> bool:
    # A notebook's error stream is no terminal, but it is watched.
    return "ipykernel" in sys.modules or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())
