import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulaic_select.linalg.centring import centre, reflect_back
from formulaic_select.linalg.changes import gains, losses
from formulaic_select.linalg.span import Problem, Span
from formulaic_select.linalg.spectrum import Spectrum
from formulaic_select.linalg.summary import merge, summarize

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([(6, 20), (30, 4), (9000, 8)]), st.booleans())
def test_merged_summaries_hold_the_weighted_cross_products(seed, shape, collinear):
    random = np.random.default_rng(seed)
    z = random.normal(size=shape) * 10.0 ** random.integers(-3, 4, shape[1]) + 100
    if collinear:
        z[:, 1] = 2 * z[:, 0]
    weights = random.uniform(0.1, 5, len(z))
    parts = np.array_split(random.permutation(len(z)), 3)
    centred = z - np.average(z, 0, weights)
    expected = centred.T * weights @ centred
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    whole = summarize(z[:, :-1], z[:, -1], weights)
    for summary in whole, merge([summarize(z[:, :-1], z[:, -1], weights, rows) for rows in parts]):
        assert (summary.count, summary.weight) == (len(z), pytest.approx(weights.sum()))
        np.testing.assert_allclose(summary.mean, np.average(z, 0, weights))
        np.testing.assert_allclose(
            summary.root.T @ summary.root / scale, expected / scale, atol=1e-9
        )
        assert len(summary.root) <= min(len(z) - 1, shape[1])


@given(seeds)
def test_reflecting_back_gives_the_weighted_deviations(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(7, 3)), random.uniform(0.1, 5, 7)
    deviations = (points - np.average(points, 0, weights)) * np.sqrt(weights)[:, None]
    _, rows = centre(points, weights)
    np.testing.assert_allclose(reflect_back(rows, weights), deviations, atol=1e-12)


@given(seeds, st.lists(st.integers(0, 4), max_size=12))
def test_every_change_equals_a_refit_with_aliased_columns_about(seed, moves):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(20, 9)), random.normal(size=20)
    x[:, 4], x[:, 8], x[:, 6] = x[:, 0] - x[:, 1], x[:, 2], 3.0
    bounds, inside = np.array([0, 1, 4, 5, 8, 9]), set()
    span = Span.of(Problem.of(summarize(x, y, None), True), np.arange(0), growing=True)

    def refit(blocks):
        design = np.column_stack([np.ones(20), *(x[:, bounds[b] : bounds[b + 1]] for b in blocks)])
        slopes, _, rank, _ = np.linalg.lstsq(design, y, rcond=1e-10)
        return np.sum((y - design @ slopes) ** 2), rank

    for block in moves:
        (rss, rank), leaving = refit(inside), block in inside
        inside ^= {block}
        change = (losses if leaving else gains)(span, bounds[[block]], bounds[[block + 1]])
        span = (span.drop if leaving else span.add)(np.arange(bounds[block], bounds[block + 1]))
        new_rss, new_rank = refit(inside)
        assert change.rank[0] == abs(new_rank - rank)
        assert change.moments[0, 0] == pytest.approx(abs(new_rss - rss), abs=1e-9)
        assert (span.rss, len(span.basis) + 1) == (pytest.approx(new_rss), new_rank)


@pytest.mark.parametrize("shape", [(40, 6), (6, 40)])
@pytest.mark.parametrize("least", [0.1, 1e-8])
def test_spectrum_keeps_weak_directions_and_drops_null_ones(shape, least):
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(size, 5)))[0] for size in shape)
    singular = np.geomspace(1, least, 5)
    np.testing.assert_allclose(
        Spectrum.of(left * singular @ right.T).values, singular**2, rtol=1e-6
    )
