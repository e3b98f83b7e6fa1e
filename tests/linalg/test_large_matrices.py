"""The routines for many columns, against NumPy's plain ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulaic_select.linalg import spectrum
from formulaic_select.linalg.ridge_path import RidgePath
from formulaic_select.linalg.solution import Solution
from formulaic_select.linalg.summarizing import summarize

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


@given(seeds, st.sampled_from([0.0, 1e-7, 1e-4]))
def test_only_what_is_aliased_in_the_rows_is_aliased_in_the_root(seed, noise):
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(400, 150)), random.uniform(0.5, 2, 400)
    sums = np.sort(random.choice(np.arange(3, 150), 5, replace=False))
    x[:, sums] = x[:, :3] @ random.normal(size=(3, 5)) + 4 + noise * random.normal(size=(400, 5))
    y = x[:, 1] + random.normal(size=400)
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


def test_a_column_far_from_zero_does_not_hide_the_others_from_ridge():
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 160)) + 1e8 * (np.arange(160) == 0)
    y = x[:, :5].sum(axis=1) + random.normal(size=900)
    path = RidgePath.of(summarize(x, y, None), False, True)
    np.testing.assert_allclose(path.slopes(np.array([1e-6]))[:5, 0], 1, atol=0.2)


@pytest.mark.parametrize("shape", [(90, 30), (30, 90)])
@pytest.mark.parametrize(("least", "rank"), [(0.0, 29), (1e-7, 30)])
def test_a_spectrum_drops_null_directions_and_keeps_thin_ones(shape, least, rank):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), False)
    singular = np.append(np.linspace(3, 1, 29), least)
    found = spectrum.Spectrum.of(left * singular @ right)
    np.testing.assert_allclose(found.values, singular[:rank] ** 2, rtol=1e-6)
