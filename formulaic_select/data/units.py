"""Which rows are independent. A *unit* is a set of rows that is independent of all the others.

The units are the user's groups, or else blocks of consecutive rows where neighbours are alike, or
else a row with its copies, or else each row. Errors, folds and learnability all go by them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Ints
from .copies import find_copies
from .labels import first_rows, identical_rows, numbered
from .order import Order, examine_order

UnitKind = Literal["groups", "blocks", "copies", "rows"]

# Blocks come in tens, so that ten folds are even. Their number grows as the rows' cube root, since
# a block must be long to hold a panel's persons whole: 10 at 200 rows, and 100 at 200,000.
BLOCKS, ROWS_FOR_BLOCKS = 10, 200
FEWEST_EFFECTIVE_ROWS_A_BLOCK = 4


@dataclass(frozen=True, eq=False)
class Dependence:
    kind: UnitKind
    units: Ints  # a label for each row
    copies: Ints  # likewise, shared by a row and its copies
    order: Order | None = None  # what made blocks the units

    @classmethod
    def declared(cls, rows: int, groups: Any = None) -> "Dependence":
        """These groups, or else single rows, are independent, so nothing is sought."""
        alone = np.arange(rows)
        if groups is None:
            return cls("rows", alone, alone)
        return cls("groups", numbered(groups), alone)

    @classmethod
    def of_copies(cls, copies: Ints) -> "Dependence":
        return cls("copies" if copies.max() + 1 < len(copies) else "rows", copies, copies)

    @classmethod
    def found(cls, x: Floats, y: Floats, residuals: Callable[[], Floats]) -> "Dependence":
        identical = identical_rows(x, y)
        copies = find_copies(x, y, identical)
        originals = first_rows(copies)
        runs = originals[np.append(True, np.diff(identical[originals]) != 0)]
        # A table's counts, written out, are runs of identical rows, and no sign of order.
        is_table = len(runs) <= 2 * (identical.max() + 1)
        if not (order := examine_order(x, y, runs if is_table else originals, residuals)):
            return cls.of_copies(copies)
        # A copy joins the block of its original.
        blocks = copies * _block_count(len(originals), order) // len(originals)
        return cls("blocks", blocks, copies, order)

    @property
    def effective_rows(self) -> float | None:
        """How many independent rows those in order are worth."""
        return self.order.effective_rows if self.order else None

    def take(self, rows: Ints | slice) -> "Dependence":
        if self.kind == "rows" and isinstance(rows, slice):
            return self.declared(len(self.units[rows]))
        return replace(self, units=numbered(self.units[rows]), copies=numbered(self.copies[rows]))


def _block_count(rows: int, order: Order) -> int:
    most = order.effective_rows / FEWEST_EFFECTIVE_ROWS_A_BLOCK / BLOCKS
    return BLOCKS * max(int(min((rows / ROWS_FOR_BLOCKS) ** (1 / 3), most)), 1)
