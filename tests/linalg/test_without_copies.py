"""What spares a large design its copies and its zeros, against plain arithmetic on the arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from formulaic_select.linalg import span as span_module
from formulaic_select.linalg import views
from formulaic_select.linalg.moves import gains
from formulaic_select.linalg.problem import Problem
from formulaic_select.linalg.reflected import Reflected
from formulaic_select.linalg.shifted import Shifted, origin_for
from formulaic_select.linalg.span import Span
from formulaic_select.linalg.summarizing import summarize
from formulaic_select.linalg.thin import centred_times, is_thin
from formulaic_select.linalg.triangles import near_triangle
from formulaic_select.linalg.views import View

seeds = st.integers(0, 10_000)
TIMESTAMP = 2.0**40


def with_levels(random, rows=700, levels=130):
    """A timestamp, a constant, two numbers and a factor's dummies, and those less the timestamp."""
    numbers = [random.integers(9, size=rows), np.full(rows, 0.1), *random.normal(size=(2, rows))]
    x = np.column_stack([*numbers, np.eye(levels)[random.integers(levels, size=rows), 1:]])
    return x + TIMESTAMP * (np.arange(x.shape[1]) == 0), x


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10 * np.abs(expected).max())


@given(seeds, st.sampled_from([np.asfortranarray, sparse.csr_matrix]))
def test_shifted_columns_multiply_as_a_centred_copy_does(seed, stored):
    random = np.random.default_rng(seed)
    x, _ = with_levels(random)
    rows, columns = random.integers(700, size=600), random.permutation(133)[:120]
    origin = origin_for(x.mean(axis=0), x.std(axis=0))
    assert np.flatnonzero(origin).tolist() == [0, 1]
    shifted = Shifted(View(stored(x), rows, columns), origin[columns])
    copy = np.column_stack([np.ones(600), (x - origin)[np.ix_(rows, columns)]])
    block, weights = random.normal(size=(121, 3)), random.uniform(size=600)
    assert_close(shifted.times(block), copy @ block)
    assert_close(shifted.times(block[:, 0]), copy @ block[:, 0])
    assert_close(shifted.transposed_times(weights), weights @ copy)
    assert_close(shifted.products(weights), copy.T * weights @ copy)


@given(seeds, st.sampled_from([1.0, 1e12]))
def test_thin_rows_have_the_summary_and_the_products_of_dense_ones(seed, heavy):
    random = np.random.default_rng(seed)
    (x, plain), y = with_levels(random), random.normal(size=700)
    # A level that has nearly all the weight is all but constant.
    weights, rows = random.uniform(1, 2, 700) * heavy ** x[:, 5], random.permutation(700)[:600]
    view = View.of(sparse.csr_matrix(x))
    assert is_thin(view)
    found, both = summarize(view, y, weights, rows), np.column_stack([plain, y])[rows]
    both -= both[weights[rows].argmax()]
    both -= np.average(both, 0, weights[rows])
    np.testing.assert_allclose(found.squares, weights[rows] @ both**2, rtol=1e-9)
    assert_close(found.products, both.T * weights[rows] @ both)
    np.testing.assert_allclose(found.mean[:-1], np.average(x[rows], 0, weights[rows]), atol=1e-14)

    block, product = random.normal(size=(133, 4)), np.empty((700, 4))
    centred_times(view, x.mean(axis=0), block, out=product)
    assert_close(product, (x - x.mean(axis=0)) @ block)


@given(seeds, st.booleans())
def test_a_wide_root_that_is_read_is_the_one_that_is_held(seed, intercept):
    random = np.random.default_rng(seed)
    x, y, weights = random.normal(size=(30, 90)), random.normal(size=30), random.uniform(1, 3, 30)
    x[:, 0], x[:, 1], rows = 0.1, x[:, 1] + 1e4, random.integers(30, size=25)
    columns, held = random.permutation(90)[:70], summarize(x, y, weights, rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(views, "MOST_COPIED_CELLS", 0)
        whole = summarize(x, y, weights, rows)
        part = whole.of_columns(columns, response=5)
    assert isinstance(part.root, Reflected) and whole.squares[0] == 0
    for found, expected in (whole, held), (part, held.of_columns(columns, response=5)):
        own, copy = found.rows(intercept), expected.rows(intercept)
        left, right = random.normal(size=(3, len(copy))), random.normal(size=copy.shape[1])
        assert_close(own[:], copy)
        assert_close(own @ right, copy @ right)
        assert_close(left @ own, left @ copy)
        assert_close(left[0] @ own, left[0] @ copy)
        assert_close(Problem.of(found, intercept).squares, np.sum(copy[:, :-1] ** 2, axis=0))
        assert_close(
            found.held_out_from(found, intercept)[:], expected.held_out_from(expected, intercept)
        )


def test_a_timestamp_without_an_intercept_is_too_near_the_levels_sum_for_the_triangle():
    random = np.random.default_rng(0)
    x = np.column_stack([np.eye(120)[np.arange(600) % 120], 1.7e9 + 30 * random.normal(size=600)])
    problem = Problem.of(summarize(x, random.normal(size=600), None), intercept=False)
    assert near_triangle(problem, np.arange(120))
    assert 120 not in getattr(near_triangle(problem, np.arange(121)), "columns", [])


@given(seeds, st.booleans(), st.sampled_from([None, 0.0, 1e-6]))
def test_a_large_block_enters_by_its_triangle_as_by_gram_schmidt(seed, intercept, noise):
    random = np.random.default_rng(seed)
    x = with_levels(random)[1]
    x = np.column_stack([x, random.normal(size=(700, 3))])
    if noise is not None:  # a trait of the levels, before or after them
        x[:, random.choice([2, 134])] = x[:, 4:40].sum(axis=1) + noise * random.normal(size=700)
    y, block = x[:, 4:30].sum(axis=1) + random.normal(size=700), np.arange(4, 133)
    problem = Problem.of(summarize(x, y, None), intercept)
    first, *others = random.permutation([0, 2, 3, 133, 134, 135]).reshape(2, 3)
    start = Span.of(problem, first, growing=True)
    found, expected = start.add(block), start.extended(block)
    assert len(block) >= span_module.MANY_COLUMNS
    assert noise is not None or near_triangle(problem, block)
    assert found.basis.tolist() == expected.basis.tolist()
    assert found.aliased.tolist() == expected.aliased.tolist()
    np.testing.assert_allclose(found.axes @ found.axes.T, np.eye(len(found.basis)), atol=1e-12)
    np.testing.assert_allclose(found.unit_variances, expected.unit_variances, rtol=1e-7)
    design = np.column_stack([x[:, found.basis], np.ones((700, int(intercept)))])
    slopes, (rss,) = np.linalg.lstsq(design, y, rcond=None)[:2]
    np.testing.assert_allclose(found.slopes, slopes[: len(found.basis)], rtol=1e-5, atol=1e-9)
    assert found.rss == pytest.approx(rss, rel=1e-9)
    after = (gains(own.drop(first[:1]), others[0], others[0] + 1) for own in (found, expected))
    np.testing.assert_allclose(next(after).moments, next(after).moments, rtol=1e-5, atol=1e-9)
