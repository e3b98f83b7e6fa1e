from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.linalg.centring import centre, reflect_back
from formulaic_select.linalg.merging import merge
from formulaic_select.linalg.moves import gains, losses, moments
from formulaic_select.linalg.problem import Problem
from formulaic_select.linalg.span import Span
from formulaic_select.linalg.spectrum import Spectrum
from formulaic_select.linalg.summarizing import summarize
from tests.helpers import simulated

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([(6, 20), (30, 4), (9000, 8), (90, 60), (400, 60)]), st.booleans())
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


def fitted(problem, columns):
    """The rank, coefficients and residuals of every target, by SVD."""
    block = problem.columns[:, columns]
    coefficients, _, rank, _ = np.linalg.lstsq(block, problem.targets, rcond=1e-10)
    return rank, coefficients, problem.targets - block @ coefficients


def awkward_problem(random, rows, columns, flaws):
    x = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))
    for flaw in flaws:
        first, second, third = random.choice(columns, 3, replace=False)
        x[:, first] = {
            "constant": 3.0,
            "sum": x[:, second] + x[:, third],
            "near": x[:, second] + 1e-4 * random.normal(size=rows),
        }[flaw]
    problem = Problem.of(summarize(x, x[:, 0] + random.normal(size=rows), None), True)
    others = random.normal(size=(len(problem.targets), 2))
    return replace(problem, targets=np.hstack([problem.targets, others]))


flaws = st.lists(st.sampled_from(["constant", "sum", "near"]), max_size=4)


@given(seeds, st.sampled_from([30, 150]), flaws)
def test_a_long_backward_walk_equals_refits_and_changes_no_earlier_span(seed, rows, flaws):
    random = np.random.default_rng(seed)
    problem = awkward_problem(random, rows, 45, flaws)
    order = random.permutation(45)
    spans = [Span.of(problem, np.arange(45))]
    for column in order:
        spans.append(spans[-1].drop(np.array([column])))
    for step in range(seed % 4, 45, 4):
        span, column = spans[step], order[[step]]
        rank, _, residuals = fitted(problem, order[step:])
        next_rank, _, next_residuals = fitted(problem, order[step + 1 :])
        lost = losses(span, column, column + 1)
        assert (len(span.basis), lost.rank[0]) == (rank, rank - next_rank)
        assert sorted([*span.basis, *span.aliased]) == sorted(order[step:])
        np.testing.assert_allclose(span.residuals, residuals, atol=1e-7)
        expected = moments(next_residuals - residuals).sum(axis=0)
        np.testing.assert_allclose(lost.moments[0], expected, rtol=1e-6, atol=1e-6)
        for coefficients in span.coefficients, span.inverse @ span.axes @ problem.targets:
            expected = fitted(problem, span.basis)[1]
            np.testing.assert_allclose(coefficients, expected, atol=1e-6 * np.abs(expected).max())


def assert_enters_and_leaves_as_in_a_refit(problem, small, start, stop):
    both = np.concatenate([small, np.arange(start, stop)])
    rank, _, residuals = fitted(problem, small)
    full_rank, _, full_residuals = fitted(problem, both)
    bounds = np.array([start]), np.array([stop])
    gained = gains(Span.of(problem, small, growing=True), *bounds)
    for change in gained, losses(Span.of(problem, both), *bounds):
        assert change.rank[0] == full_rank - rank
        expected = moments(residuals - full_residuals).sum(axis=0)
        np.testing.assert_allclose(change.moments[0], expected, rtol=1e-6, atol=1e-6)


@given(seeds, st.sampled_from([200, 400]), flaws, st.booleans())
def test_a_block_of_a_large_model_enters_and_leaves_as_in_a_refit(seed, rows, flaws, is_nested):
    problem = awkward_problem(np.random.default_rng(seed), rows, 240, flaws)
    if is_nested:
        problem.columns[:, 200:210] = problem.columns[:, :10]
    assert_enters_and_leaves_as_in_a_refit(problem, np.arange(180), 180, 240)


@given(seeds, st.sampled_from([40, 150]), flaws, st.integers(0, 10))
def test_a_large_block_enters_and_leaves_as_in_a_refit(seed, rows, flaws, others):
    problem = awkward_problem(np.random.default_rng(seed), rows, 70, flaws)
    assert_enters_and_leaves_as_in_a_refit(problem, np.arange(others), 10, 70)


@given(seeds, st.sampled_from([50, 300]))
def test_of_many_aliased_columns_the_first_count(seed, rows):
    random = np.random.default_rng(seed)
    # Each column mixes the sources met so far, so it counts exactly where a new source appears.
    firsts = np.sort(random.choice(200, 40, replace=False))
    met = firsts[:, None] <= np.arange(200)
    mixing = random.normal(size=(40, 200)) * met
    mixing[np.arange(40), firsts] = 5.0
    x = random.normal(size=(rows, 40)) @ mixing
    span = Span.of(Problem.of(summarize(x, x[:, -1], None), True), np.arange(200))
    assert span.basis.tolist() == firsts.tolist() and span.rss == 0
    np.testing.assert_allclose(span.axes @ span.axes.T, np.eye(40), atol=1e-13)


@pytest.mark.parametrize("column", ["y", "x0"])
def test_a_large_offset_hides_no_variation(column):
    data = simulated(0, 100, [1, 1])
    data[column] = data[column] + 2e14 - 2e14  # rounded as the offset will round it
    plain, shifted = (
        fs.ols("y ~ .", data),
        fs.ols("y ~ .", data.assign(**{column: data[column] + 2e14})),
    )
    assert shifted.rsquared == pytest.approx(plain.rsquared)
    np.testing.assert_allclose(shifted.params[1:], plain.params[1:])


@pytest.mark.parametrize(
    "formula", ["y ~ g + a + b + total + one", "y ~ 0 + g + a + b + total + one"]
)
@pytest.mark.parametrize("offset", [1e6, 1e12])
def test_rounding_at_a_large_offset_is_no_variation(formula, offset):
    random = np.random.default_rng(0)
    a, b = offset * np.array([[1], [0.3]]) + random.normal(size=(2, 600))
    groups = pd.Categorical(random.integers(0, 60, 600))
    data = pd.DataFrame({"g": groups, "a": a, "b": b, "total": a + b, "one": 0.1, "y": 0.7 * a + b})
    fit = fs.ols(formula, data)
    assert fit.params.index[fit.params.isna()].tolist() == ["total", "one"]
    assert fit.rss == 0


@pytest.mark.parametrize(("levels", "rows"), [(40, 900), (40, 5000), (300, 900)])
def test_dummies_alias_a_constant_without_an_intercept(levels, rows):
    x = np.column_stack([np.eye(levels)[np.arange(rows) % levels], np.full(rows, 2891.76)])
    problem = Problem.of(summarize(x, np.sin(np.arange(rows)), None), intercept=False)
    assert Span.of(problem, np.arange(levels + 1)).aliased.tolist() == [levels]


@pytest.mark.parametrize("shape", [(40, 6), (6, 40)])
@pytest.mark.parametrize("least", [0.1, 1e-8])
def test_spectrum_keeps_weak_directions_and_drops_null_ones(shape, least):
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(size, 5)))[0] for size in shape)
    singular = np.geomspace(1, least, 5)
    np.testing.assert_allclose(
        Spectrum.of(left * singular @ right.T).values, singular**2, rtol=1e-6
    )
