"""The routines for many columns, against NumPy's plain ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from formulaic_select.linalg import roots, spectrum, views
from formulaic_select.linalg.lanczos import needed_eigenpairs
from formulaic_select.linalg.merging import without
from formulaic_select.linalg.ridge_path import RidgePath
from formulaic_select.linalg.scaled import Scaled
from formulaic_select.linalg.solution import Solution
from formulaic_select.linalg.summarizing import summarize
from tests.helpers import ridge_by_least_squares

seeds = st.integers(0, 10_000)


def assert_summarises(summary, x, y, weights):
    both = np.column_stack([x, y])
    mean = np.average(both, 0, weights)
    products = (both - mean).T * weights @ (both - mean)
    lengths = np.sqrt(products.diagonal()) + 1e-3
    assert (summary.count, summary.weight) == (len(y), pytest.approx(weights.sum()))
    np.testing.assert_allclose(summary.mean, mean, atol=1e-12)
    misses = (summary.root.T @ summary.root - products) / np.outer(lengths, lengths)
    assert np.abs(misses).max() < 1e-10


@given(seeds, st.sampled_from([0.0, 1e-7, 1e-4]), st.sampled_from([20, 600]))
def test_only_what_is_aliased_in_the_rows_is_aliased_in_the_root(seed, noise, large_square):
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(400, 150)), random.uniform(0.5, 2, 400)
    sums = np.sort(random.choice(np.arange(3, 150), 5, replace=False))
    x[:, sums] = x[:, :3] @ random.normal(size=(3, 5)) + 4 + noise * random.normal(size=(400, 5))
    y = x[:, 1] + random.normal(size=400)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(roots, "LARGE_SQUARE", large_square)
        summary = summarize(x, y, weights)
    assert_summarises(summary, x, y, weights)
    assert np.flatnonzero(~summary.root.any(axis=1)).tolist() == ([] if noise else sums.tolist())
    span = Solution(summary, True).span
    assert span.aliased.tolist() == ([] if noise else sums.tolist())
    scaled = np.column_stack([np.ones(400), x[:, span.basis], y]) * np.sqrt(weights)[:, None]
    assert span.rss == pytest.approx(np.linalg.qr(scaled, mode="r")[-1, -1] ** 2)


def test_a_fit_that_is_perfect_but_for_the_tenth_digit_keeps_its_residuals():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(500, 40)), 5e-11 * random.normal(size=500)
    rss = np.linalg.lstsq(np.column_stack([np.ones(500), x]), noise, rcond=None)[1][0]
    found = Solution(summarize(x, x[:, 0] + noise, None), True).span.rss
    assert found / rss == pytest.approx(1, rel=1e-3)


def parted(x, y, weights, count):
    whole, part = summarize(x, y, weights), summarize(x, y, weights, np.arange(count))
    return without(whole, part, lambda columns: x[count:, columns])


@given(seeds, st.sampled_from([1, 8, 60]))
def test_a_summary_less_a_part_is_that_of_the_other_rows(seed, count):
    random = np.random.default_rng(seed)
    x = random.normal(size=(300, 30)) * 10.0 ** random.integers(-2, 4, 30) + 50
    y, weights = random.normal(size=300), random.uniform(0.5, 2, 300)
    x[count:, 3], x[:, 7] = 0.1, x[:, 5] - 2 * x[:, 6]
    rest = parted(x, y, weights, count)
    assert_summarises(rest, x[count:], y[count:], weights[count:])
    assert (rest.mean[3], rest.squares[3]) == (0.1, 0.0)
    assert Solution(rest, True).span.aliased.tolist() == [3, 7]


@pytest.mark.parametrize("spoilt", [0, 30, 31])
def test_no_subtraction_is_made_where_the_part_has_a_wild_value_response_or_weight(spoilt):
    table = np.random.default_rng(0).uniform(1, 2, size=(300, 32))
    table[0, spoilt] = 1e7
    assert parted(table[:, :30], table[:, 30], table[:, 31], 10) is None


@given(seeds, st.booleans())
def test_ridge_on_the_needed_directions_alone_is_ridge(seed, has_factor):
    random = np.random.default_rng(seed)
    x = random.normal(size=(1500, 160))
    if has_factor:
        x[:, 3:] = random.integers(157, size=(1500, 1)) == np.arange(157)  # aliased, too
    y, weights = x[:, :20].sum(axis=1) + random.normal(size=1500), random.uniform(1, 2, 1500)
    path = RidgePath.of(summarize(x, y, weights), True, True, complete=False)
    assert len(path.effects) <= 40
    for penalty in 1e-3, 300.0:
        expected = ridge_by_least_squares(x, y, penalty, weights)[1:]
        np.testing.assert_allclose(path.slopes(np.array([penalty]))[:, 0], expected, atol=1e-8)


def test_lanczos_gives_up_early_on_scattered_eigenvalues():
    values, calls = np.geomspace(1, 1e6, 400), []
    assert needed_eigenpairs(lambda v: calls.append(1) or values * v, np.ones(400)) is None
    assert len(calls) < 50


def test_a_column_far_from_zero_does_not_hide_the_others_from_ridge():
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 160)) + 1e8 * (np.arange(160) == 0)
    y = x[:, :5].sum(axis=1) + random.normal(size=900)
    path = RidgePath.of(summarize(x, y, None), False, True, complete=False)
    np.testing.assert_allclose(path.slopes(np.array([1e-6]))[:5, 0], 1, atol=0.2)


@pytest.mark.parametrize("shape", [(90, 30), (30, 90)])
@pytest.mark.parametrize(("least", "rank"), [(0.0, 29), (1e-7, 30)])
def test_a_spectrum_drops_null_directions_and_keeps_thin_ones(monkeypatch, shape, least, rank):
    monkeypatch.setattr(spectrum, "LARGE_SQUARE", 10)
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), False)
    singular = np.append(np.linspace(3, 1, 29), least)
    found = spectrum.Spectrum.of(Scaled.unscaled(left * singular @ right))
    np.testing.assert_allclose(found.values, singular[:rank] ** 2, rtol=1e-6)


positions = st.lists(st.integers(0, 5), min_size=6, max_size=9).map(np.array)
keys = st.one_of(st.integers(0, 5), st.slices(6), positions, st.just(np.arange(0)))


@given(st.booleans(), positions | st.just(np.arange(6)), positions, keys, keys)
def test_a_view_reads_as_a_copy_would(is_sparse, rows, columns, row_key, column_key):
    matrix = np.arange(36.0).reshape(6, 6) % 5
    view = views.View(sparse.csr_matrix(matrix) if is_sparse else matrix, rows, columns)
    copy = matrix[rows][:, columns]
    np.testing.assert_array_equal(view[row_key, column_key], copy[row_key][..., column_key])
    np.testing.assert_array_equal(view @ np.arange(len(columns)), copy @ np.arange(len(columns)))
    assert not np.shares_memory(view[:], matrix)
