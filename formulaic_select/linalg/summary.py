"""All that least squares needs to know of a set of rows, in a form that can be merged.

With the response as the last column, a summary holds the weighted means and a *root*: any matrix
R with RᵀR equal to the centred cross-products. A regression on the rows of R has the slopes and
the RSS of the regression on the data, so later work costs the same whatever the number of rows.

With more rows than columns, R is triangular. With fewer, R is the rows themselves, reflected so
that the mean drops out, and no square matrix of the columns is ever formed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ..arrays import Floats, Ints
from .centring import centre, place_of
from .reflected import Reflected
from .roots import column_squares, cross_products, harmless_cholesky, stacked_factor
from .views import ALL, Matrix, View, is_large, pieces, select

# A residual is rounding error below this share of its column's spread, plus ROUNDING of its size.
# ROUNDING allows for some arithmetic: it is four to eight times the gap between two floats.
ALIASED, PERFECT_FIT, ROUNDING = 1e-8, 1e-11, 4 * float(np.finfo(float).eps)
CHEAP_QR_FLOPS, BLOCK_CELLS, FEWEST_BLOCK_ROWS = 100_000, 2**15, 400  # tuned for speed


@dataclass(frozen=True, eq=False)
class Summary:
    count: int
    weight: float
    mean: Floats
    root: Matrix
    rounding: Floats | float  # the relative error with which each column was stored

    @cached_property
    def squares(self) -> Floats:
        """Each column's sum of squares about its mean."""
        return squares_of(self.root)

    @cached_property
    def floors(self) -> Floats:
        """For each column, the length below which its residual counts as zero."""
        shares = np.full(len(self.mean), ALIASED)
        shares[-1] = PERFECT_FIT
        spreads = np.sqrt(self.squares)
        sizes = spreads + np.sqrt(self.weight) * np.abs(self.mean)
        return shares * spreads + self.rounding * sizes

    @cached_property
    def products(self) -> Floats:
        """The centred cross-products, kept because a fold is merged or cut many times."""
        root = self.root[:]
        return root.T @ root

    def about(self, origin: Floats | float, scale: float = 1.0) -> Matrix:
        """A root of the cross-products about `origin`. Its first row carries the means."""
        first_row = np.sqrt(self.weight) * (self.mean - origin)
        if isinstance(self.root, Reflected):
            return self.root.under(first_row, scale)
        rows = np.vstack([first_row, self.root[:]])
        rows *= scale
        return rows

    def of_columns(self, columns: Ints, response: int = -1) -> "Summary":
        """For the regression of any one column on some others."""
        chosen = np.append(columns, response)
        rounding = rounding_of(self.rounding, columns, response)
        return Summary(self.count, self.weight, self.mean[chosen], self.root[:, chosen], rounding)

    def rows(self, intercept: bool) -> Matrix:
        """The rows to regress on. An intercept takes up the means, and needs no column."""
        return self.root if intercept else self.about(0.0)

    def total(self, centred: bool) -> float:
        """The response's sum of squares, about its mean or about zero."""
        return float(self.squares[-1] + (0.0 if centred else self.weight * self.mean[-1] ** 2))

    def with_intercept(self, slopes: Floats, intercept: bool) -> Floats:
        """The slopes, after the intercept that goes with them if the model has one."""
        if not intercept:
            return slopes
        return np.concatenate([[self.mean[-1] - self.mean[:-1] @ np.nan_to_num(slopes)], slopes])

    def held_out_from(self, train: "Summary", intercept: bool) -> Matrix:
        """Rows whose squared residuals, under slopes fitted to `train`, sum to the mean error."""
        return self.about(train.mean if intercept else 0.0, scale=self.weight**-0.5)


def squares_of(rows: Matrix) -> Floats:
    """Of each column of a summary's rows."""
    return rows.column_squares() if isinstance(rows, Reflected) else column_squares(rows[:])


def rounding_of(rounding: Floats | float, columns: Ints, response: int = -1) -> Floats | float:
    """That of some columns and a response. A single number holds for them all."""
    return rounding[np.append(columns, response)] if isinstance(rounding, np.ndarray) else rounding


def summarize(
    x: Matrix,
    y: Floats,
    weights: Floats | None,
    rows: Ints | None = None,
    rounding: Floats | float = ROUNDING,
) -> Summary:
    """The summary of `rows`, or of all rows. They are read in blocks, fastest by columns."""
    count, width = len(y) if rows is None else len(rows), x.shape[1] + 2
    if 2 * count <= width and is_large(*x.shape):
        return _wide(View.of(x), y, weights, ALL if rows is None else rows, rounding)
    if count <= width:
        return reflected(x, y, weights, rows, rounding)
    origin = _origin(x, y, rows)
    step = max(BLOCK_CELLS // width, FEWEST_BLOCK_ROWS, width // 2)

    def blocks() -> Iterator[Floats]:
        buffer = np.empty((width, min(step, count)))
        for start in range(0, count, step):
            part = slice(start, start + step) if rows is None else rows[start : start + step]
            block = buffer[:, : count - start]
            block[0] = 1.0
            _write_deviations(x, y, part, origin, out=block[1:])
            if weights is not None:
                block *= np.sqrt(weights[part])
            yield block.T

    root = None
    if count * width**2 > CHEAP_QR_FLOPS:
        root = harmless_cholesky(cross_products(blocks()), blocks())
    if root is None:
        root = stacked_factor(blocks(), width)
    # Once the column of ones is reduced to its first entry, the rows below it are centred.
    return Summary(
        count, root[0, 0] ** 2, origin + root[0, 1:] / root[0, 0], root[1:, 1:], rounding
    )


def reflected(
    x: Matrix, y: Floats, weights: Floats | None, rows: Ints | None, rounding: Floats | float
) -> Summary:
    """As `summarize`, with the rows themselves as the root, however many they are."""
    part, origin = slice(None) if rows is None else rows, _origin(x, y, rows)
    count = len(y[part])
    deviations = np.empty((len(origin), count))
    _write_deviations(x, y, part, origin, out=deviations)
    weights = np.ones(count) if weights is None else weights[part]
    mean, root = centre(deviations.T, weights)
    return Summary(count, weights.sum(), origin + mean, root, rounding)


def _wide(
    x: View, y: Floats, weights: Floats | None, rows: Ints | slice, rounding: Floats | float
) -> Summary:
    """As `reflected`, with a root that is read from the rows whenever it is used."""
    x, y = x.part(rows), y[rows]
    weights = np.ones(len(y)) if weights is None else weights[rows]
    panels = (x[:, own] for own in pieces(x.shape[1], len(y)))
    moments = [_moments(panel, weights) for panel in chain(panels, [y[:, None].copy()])]
    mean, squares = np.concatenate(moments, axis=1)
    place = place_of(np.append(x[0], y[0]), mean, weights)
    cells = np.arange(1, len(y)), np.arange(len(mean))
    root = Reflected(x, *cells, y, np.sqrt(weights), place, squares, np.zeros(len(mean)))
    return Summary(len(y), weights.sum(), mean, root, rounding)


def _moments(columns: Floats, weights: Floats) -> Floats:
    """Their means, and their squares about those. The columns are overwritten."""
    first = columns[0].copy()
    columns -= first  # which leaves a constant exactly zero
    mean = weights @ columns / weights.sum()
    columns -= mean
    return np.array([first + mean, weights @ np.square(columns, out=columns)])


def _origin(x: Matrix, y: Floats, rows: Ints | None) -> Floats:
    """Any place near the mean avoids cancellation. This one leaves a constant exactly zero."""
    step = max(1, len(y if rows is None else rows) // 16)
    few = slice(None, None, step) if rows is None else rows[::step]
    sample = np.column_stack([x[few], y[few]])
    return sample[0] + (sample - sample[0]).mean(axis=0)


def _write_deviations(
    x: Matrix, y: Floats, rows: Ints | slice, origin: Floats, out: Floats
) -> None:
    """One column of the data to a row of `out`."""
    if isinstance(x, View):
        chosen = select(x, rows)
        for own in pieces(*chosen.shape):
            np.subtract(chosen[own].T, origin[:-1, None], out=out[:-1, own])
    elif isinstance(rows, slice):
        np.subtract(x.T[:, rows], origin[:-1, None], out=out[:-1])
    else:
        for own in pieces(x.shape[1], len(rows)):
            np.subtract(x.T[own].take(rows, axis=1), origin[:-1, None][own], out=out[:-1][own])
    out[-1] = y[rows] - origin[-1]
