"""Columns of a triangular root, which need no Gram-Schmidt. A column's pivot is its last entry."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .problem import Problem
from .pseudoinverse import DELICATE
from .roots import column_squares
from .summary import ALIASED
from .views import View, by_columns, pieces

# Both are tuned for speed: the size at which an inverse is made directly, and the rows outside a
# near triangle, as a share of its own.
SMALL_TRIANGLE, MOST_EXTRA_ROWS = 48, 0.25


class Basis(NamedTuple):
    """Some independent columns, with the Q and W of their span."""

    columns: Ints
    axes: Floats
    inverse: Floats


def as_staircase(block: Floats, tolerances: Floats) -> tuple[Ints, Mask] | None:
    """The rows that are not zero, and the columns that begin them, if those make a triangle.

    Each other column then lies in the rows of the columns before it, and so is aliased.
    """
    rows = np.flatnonzero(block.any(axis=1))
    if not len(rows):
        return None
    begins = np.diff(np.maximum.accumulate(_depths(block)), prepend=-1) > 0
    if np.count_nonzero(begins) != len(rows):
        return None
    return (rows, begins) if (np.abs(block[rows, begins]) > tolerances[begins]).all() else None


def near_triangle(problem: Problem, columns: Ints) -> Basis | None:
    """Of the columns that have pivots of their own, if those leave few rows over.

    With the triangle T and the other rows A, they are [G; I]T for G = AT⁻¹. So they are orthonormal
    once multiplied by T⁻¹(I + GᵀG)^(−1/2), in which the second factor differs little from I.
    """
    matrix = problem.columns
    if isinstance(matrix, View):  # a wide root
        return None
    view = View.of(matrix).part(columns=columns)
    depths, firsts = np.unique(by_columns(_depths, view), return_index=True)
    firsts, depths = firsts[depths >= 0], depths[depths >= 0]
    tolerances = np.maximum(problem.tolerances, ALIASED * np.sqrt(problem.squares))
    is_pivot = np.abs(matrix[depths, columns[firsts]]) > tolerances[columns[firsts]]
    rows, own = depths[is_pivot], firsts[is_pivot]
    extra = np.setdiff1d(np.arange(rows.max(initial=0)), rows)
    extra = extra[view[extra, own].any(axis=1)]
    if len(extra) >= MOST_EXTRA_ROWS * len(rows):
        return None
    inverse = invert_triangle(view[rows, own])
    if (column_squares(inverse.T) * tolerances[columns[own]] ** 2).max() > DELICATE**2:
        return None  # the cancellation in the second factor would cost too many digits
    left, singular, right = np.linalg.svd(view[extra, own] @ inverse, full_matrices=False)
    cosines = 1 / np.sqrt(1 + singular**2)
    shrunk = (cosines - 1)[:, None] * right
    axes = np.zeros((len(rows), len(matrix)))
    axes[:, extra] = right.T * (singular * cosines) @ left.T
    for piece in pieces(*inverse.shape):
        axes[piece, rows] = right.T[piece] @ shrunk
        inverse[piece] += inverse[piece] @ right.T @ shrunk
    axes[np.arange(len(rows)), rows] += 1.0
    return Basis(columns[own], axes, inverse)


def invert_triangle(triangle: Floats) -> Floats:
    """In place, by halves: NumPy has no such routine, and SciPy's would wake its threads."""
    if len(triangle) <= SMALL_TRIANGLE:
        triangle[:] = np.linalg.inv(np.triu(triangle))
        return triangle
    half = len(triangle) // 2
    first, second = invert_triangle(triangle[:half, :half]), invert_triangle(triangle[half:, half:])
    border = triangle[:half, half:] @ second
    triangle[:half, half:] = first @ np.negative(border, out=border)
    triangle[half:, :half] = 0.0
    return triangle


def _depths(block: Floats) -> Ints:
    """The row of each column's last entry, or −1 for a column of zeros."""
    filled = block != 0
    return np.where(filled.any(axis=0), len(block) - 1 - filled[::-1].argmax(axis=0), -1)
