"""All that least squares needs to know of a set of rows, in a form that can be merged.

With the response as the last column, a summary holds the weighted means and a *root*: any matrix
R with RᵀR equal to the centred cross-products. A regression on the rows of R has the slopes and
the RSS of the regression on the data, so later work costs the same whatever the number of rows.

With more rows than columns, R is triangular: a Cholesky factor where that loses few digits, and
the R of a QR otherwise. With fewer, R is the rows themselves, reflected so that the mean drops
out, and no square matrix of the columns is ever formed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from .centring import centre

# A residual is rounding error below this share of its column's spread, plus ROUNDING of its size.
# ROUNDING allows for some arithmetic: it is four to eight times the gap between two floats.
ALIASED, PERFECT_FIT, ROUNDING = 1e-8, 1e-11, 4 * float(np.finfo(float).eps)
# Cross-products are trusted up to this condition number: they then keep ten digits.
HARMLESS_CONDITION = 1e6
CHEAP_QR_FLOPS, BLOCK_CELLS = 100_000, 2**15  # tuned for speed
WIDEST_CHEAP_SQUARE = 1024  # 8 MB


@dataclass(frozen=True, eq=False)
class Summary:
    count: int
    weight: float
    mean: Floats
    root: Floats
    rounding: Floats | float  # the relative error with which each column was stored

    @cached_property
    def squares(self) -> Floats:
        """Each column's sum of squares about its mean."""
        return column_squares(self.root)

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
        """The centred cross-products, kept because a fold is merged many times."""
        return self.root.T @ self.root

    def about(self, origin: Floats | float) -> Floats:
        """A root of the cross-products about `origin`. Its first row carries the means."""
        return np.vstack([np.sqrt(self.weight) * (self.mean - origin), self.root])

    def of_columns(self, columns: Ints, response: int = -1) -> "Summary":
        """For the regression of any one column on some others."""
        chosen = np.append(columns, response)
        rounding = np.broadcast_to(self.rounding, len(self.mean))[chosen]
        return Summary(self.count, self.weight, self.mean[chosen], self.root[:, chosen], rounding)

    def rows(self, intercept: bool) -> Floats:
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

    def held_out_from(self, train: "Summary", intercept: bool) -> Floats:
        """Rows whose squared residuals, under slopes fitted to `train`, sum to the mean error."""
        return self.about(train.mean if intercept else 0.0) / np.sqrt(self.weight)


def column_squares(matrix: Floats) -> Floats:
    return np.einsum("ij,ij->j", matrix, matrix)


def triangular_factor(matrix: Floats) -> Floats:
    """The R of a QR."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def summarize(
    x: Floats,
    y: Floats,
    weights: Floats | None,
    rows: Ints | None = None,
    rounding: Floats | float = ROUNDING,
) -> Summary:
    """The summary of `rows`, or of all rows. They are read in blocks, fastest by columns."""
    count, width = len(y) if rows is None else len(rows), x.shape[1] + 2
    # Any origin near the mean avoids cancellation. This one leaves a constant column exactly zero.
    few = slice(None, None, max(1, count // 16)) if rows is None else rows[:: max(1, count // 16)]
    sample = np.column_stack([x[few], y[few]])
    origin = sample[0] + (sample - sample[0]).mean(axis=0)
    step = max(BLOCK_CELLS // width, 2 * width)
    if weights is not None and rows is not None:
        weights = weights[rows]

    def blocks(weights: Floats | None) -> Iterator[Floats]:
        buffer = np.empty((width, min(step, count)))
        for start in range(0, count, step):
            part = slice(start, start + step) if rows is None else rows[start : start + step]
            block = buffer[:, : count - start]
            block[0], block[-1] = 1.0, y[part] - origin[-1]
            columns = x.T[:, part] if isinstance(part, slice) else x.T.take(part, axis=1)
            np.subtract(columns, origin[:-1, None], out=block[1:-1])
            if weights is not None:
                block *= np.sqrt(weights[start : start + step])
            yield block.T

    if count <= width:
        weights = np.ones(count) if weights is None else weights
        mean, reflected = centre(next(blocks(weights=None))[:, 1:], weights)
        return Summary(count, weights.sum(), origin + mean, reflected, rounding)
    root = None
    if count * width**2 > CHEAP_QR_FLOPS:
        root = _harmless_cholesky(_cross_products(blocks(weights)))
    if root is None:
        root = _stacked_factor(blocks(weights))
    # Once the column of ones is reduced to its first entry, the rows below it are centred.
    return Summary(
        count, root[0, 0] ** 2, origin + root[0, 1:] / root[0, 0], root[1:, 1:], rounding
    )


def merge(parts: Sequence[Summary]) -> Summary:
    """The summary of all the parts' rows together."""
    if len(parts) == 1:
        return parts[0]
    origin, weights = parts[0].mean, np.array([part.weight for part in parts])
    mean, between = centre(np.array([part.mean - origin for part in parts]), weights)
    count = sum(part.count for part in parts)
    return Summary(
        count, weights.sum(), origin + mean, _merged_root(between, parts), parts[0].rounding
    )


def split_again(merged: Summary, parts: Sequence[Summary], means: Floats) -> list[Summary]:
    """The parts of a merge that is wider than tall, after its columns have been mixed.

    Such a merge only stacks its parts' roots, so each part is some of its rows, with a new mean.
    """
    heights = [len(part.root) for part in parts]
    roots = np.split(merged.root[len(parts) - 1 :], np.cumsum(heights)[:-1])
    pieces = zip(parts, means, roots, strict=True)
    return [Summary(part.count, part.weight, mean, root, ROUNDING) for part, mean, root in pieces]


def _merged_root(between: Floats, parts: Sequence[Summary]) -> Floats:
    roots = [between, *(part.root for part in parts)]
    height, width = sum(map(len, roots)), between.shape[1]
    if height <= width:
        return np.concatenate(roots)
    if height * width**2 > CHEAP_QR_FLOPS:
        short = np.concatenate([between, *(part.root for part in parts if _is_short(part))])
        products = short.T @ short
        for part in parts:
            if not _is_short(part):
                products += part.products
        if (factor := _harmless_cholesky(products)) is not None:
            return factor
    return triangular_factor(np.concatenate(roots))


def _is_short(summary: Summary) -> bool:
    """Whether its cross-products would take too much room, beside its root, to be kept."""
    height, width = summary.root.shape
    return 8 * height < width if width <= WIDEST_CHEAP_SQUARE else height < width


def _cross_products(blocks: Iterator[Floats]) -> Floats:
    first = next(blocks)
    products = first.T @ first
    for block in blocks:
        products += block.T @ block
    return products


def _stacked_factor(blocks: Iterator[Floats]) -> Floats:
    triangle = triangular_factor(next(blocks))
    for block in blocks:
        triangle = triangular_factor(np.concatenate([triangle, block]))
    return triangle


def _harmless_cholesky(products: Floats) -> Floats | None:
    """A triangular root, if it keeps enough digits. The products are overwritten."""
    lengths = np.sqrt(products.diagonal())
    scales = 1 / np.where(lengths > 0, lengths, 1.0)
    correlations = products
    correlations *= scales
    correlations *= scales[:, None]
    np.fill_diagonal(correlations, 1.0)
    try:
        # The transpose is the same matrix, already in LAPACK's order.
        factor = np.linalg.cholesky(correlations.T).T
    except np.linalg.LinAlgError:
        return None
    norm = np.abs(correlations, out=correlations).sum(axis=0).max()
    reciprocal, _ = lapack.dpocon(factor, norm)
    factor *= lengths
    return factor if reciprocal * HARMLESS_CONDITION > 1 else None
