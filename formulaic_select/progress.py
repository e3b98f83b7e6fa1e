"""A progress bar for work that lasts, where someone is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

QUIET_SECONDS = 2.0


def progress(items: Iterable[Item], label: str) -> Iterable[Item]:
    # A notebook's error stream is no terminal, but it is watched.
    if "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()):
        return tqdm(items, desc=label, delay=QUIET_SECONDS, leave=False)
    return items
