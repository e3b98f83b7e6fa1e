"""Which rows are independent. A *unit* is a set of rows that is independent of all the others."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Ints
from .copies import find_copies
from .labels import numbered

UnitKind = Literal["groups", "blocks", "copies", "rows"]


@dataclass(frozen=True, eq=False)
class Dependence:
    kind: UnitKind
    units: Ints  # a label for each row
    copies: Ints  # likewise, shared by a row and its copies

    @classmethod
    def declared(cls, rows: int, groups: Any = None) -> "Dependence":
        """These groups, or else single rows, are independent, so nothing is sought."""
        alone = np.arange(rows)
        return (
            cls("rows", alone, alone) if groups is None else cls("groups", numbered(groups), alone)
        )

    @classmethod
    def found(cls, x: Floats, y: Floats) -> "Dependence":
        copies = find_copies(x, y)
        return cls("copies" if copies.max() + 1 < len(y) else "rows", copies, copies)

    def take(self, rows: Ints | slice) -> "Dependence":
        if self.kind == "rows" and isinstance(rows, slice):
            return self.declared(len(self.units[rows]))
        return replace(self, units=numbered(self.units[rows]), copies=numbered(self.copies[rows]))
