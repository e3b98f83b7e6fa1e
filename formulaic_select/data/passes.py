"""Measures that wait until one is read, so that a single pass over the rows serves them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

Sums = tuple[Any, ...]  # numbers or arrays, whose shapes do not depend on the rows
Pass = Callable[[Sequence[Any]], Sequence[Sums]]  # from measures to their sums


@dataclass(eq=False)
class Passes:
    waiting: list["Total"] = field(default_factory=list)

    def ask(self, measure: Callable[..., Sums], read: Pass) -> "Total":
        total = Total(self, measure, read)
        self.waiting.append(total)
        return total

    def make(self, read: Pass) -> None:
        asked = {total: measure for total in self.waiting if (measure := total.measure)}
        for total, sums in zip(asked, read(list(asked.values())), strict=True):
            total.sums, total.measure = sums, None
        self.waiting[:] = [total for total in self.waiting if total.sums is None]


@dataclass(eq=False)
class Total:
    passes: Passes
    measure: Callable[..., Sums] | None  # until it has been used, since it may hold large arrays
    read: Pass
    sums: Sums | None = None

    def __call__(self) -> Sums:
        while self.sums is None:
            self.passes.make(self.read)
        return self.sums


def added(first: Sequence[Sums], second: Sequence[Sums]) -> list[Sums]:
    """The sums of several measures, over the chunks of both."""
    return [
        tuple(left + right for left, right in zip(one, other, strict=True))
        for one, other in zip(first, second, strict=True)
    ]
