from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formulaic_select.linalg import subsets
from formulaic_select.linalg.subset_tree import TooMuchWork
from formulaic_select.linalg.subsets import CHEAP_BUDGET, Subsets
from formulaic_select.linalg.summarizing import summarize
from tests.helpers import arrays, simulated

NO_MARGINS = np.empty((2, 0), dtype=int)


def plain(x, y, max_terms=None):
    terms = x.shape[1]
    bounds, keep = np.arange(terms + 1), np.zeros(terms, dtype=bool)
    return Subsets(summarize(x, y, None), True, bounds, NO_MARGINS, keep, max_terms or terms)


def information(rows, penalty):
    return np.exp(penalty * np.arange(rows) / rows), np.zeros(rows)


def awkward(seed, rows):
    """Seven terms, by chance with factors, margins, aliases, wild scales or a perfect fit."""
    random = np.random.default_rng(seed)
    bounds = np.cumsum([0, *random.choice([1, 1, 1, 2, 3], 7)])
    width = bounds[-1]
    x = random.normal(size=(rows, width)) + random.choice([0, 2]) * random.normal(size=(rows, 1))
    for _ in range(random.choice([0, 0, 1, 3])):
        a, b, c = random.choice(width, 3, replace=False)
        x[:, a] = [x[:, b], x[:, b] - x[:, c], 0.0, 1.0][random.integers(4)]
    y = x @ (random.normal(size=width) * (random.random(width) < 0.4))
    y += random.choice([0, 0.1, 1, 3]) * random.normal(size=rows)
    a, b, c, ab, ac, abc, _ = random.permutation(7)
    pairs = [(a, ab), (b, ab), (a, ac), (c, ac), *((inner, abc) for inner in (a, b, c, ab, ac))]
    margins = np.array(pairs[: random.choice([0, 0, 2, 4, 9])], dtype=int).reshape(-1, 2).T
    keep = (np.arange(7) == a) & (random.random() < 0.3)
    intercept, max_terms = bool(random.random() < 0.7), int(random.choice([1, 2, 4, 7, 7]))
    summary = summarize(x * 10.0 ** random.integers(-6, 7, width), y, None)
    return x, y, Subsets(summary, intercept, bounds, margins, keep, max_terms)


def every_model(x, y, space):
    """The terms, RSS and rank of each, with fewer and then earlier terms first."""
    owners = np.arange(len(space.keep)).repeat(np.diff(space.bounds))
    for size in range(space.max_terms + 1):
        for terms in combinations(range(len(space.keep)), size):
            needed = {inner for inner, outer in space.margins.T if outer in terms}
            if needed.union(np.flatnonzero(space.keep)) <= set(terms):
                design = np.c_[np.full(len(y), space.intercept), x[:, np.isin(owners, terms)]]
                slopes, _, rank, _ = np.linalg.lstsq(design, y, rcond=1e-10)
                rss = np.sum((y - design @ slopes) ** 2)
                if rank < len(y):
                    yield terms, rss * (rss > 1e-18), rank


def first_best(models, cost):
    least = min(cost(*model[1:]) for model in models)
    return next(model for model in models if cost(*model[1:]) <= least * (1 + 1e-10))


@settings(max_examples=120)
@given(st.integers(0, 10**6), st.sampled_from([7, 24, 100]), st.booleans())
def test_both_searches_equal_brute_force(seed, rows, bounds_only):
    x, y, space = awkward(seed, rows)
    models = list(every_model(x, y, space))
    sizes = sorted({len(terms) for terms, _, _ in models})
    mallows = np.ones(rows), 2.0 * np.arange(rows)
    with pytest.MonkeyPatch.context() as patch:
        if bounds_only:  # problems this small would often be listed
            patch.setattr(subsets, "_bound_or_list", lambda t, k, a, _: t.branch_and_bound(k, a))
        for scale, shift in information(rows, 2), information(rows, 6), mallows:
            expected = first_best(models, lambda rss, r, a=scale, b=shift: a[r] * rss + b[r])[0]
            assert space.best(scale, shift) == expected
            assert space.best(scale, shift, seeds=[models[-1][0], expected]) == expected
        for size, found in zip(sizes, space.best_by_size(), strict=True):
            rivals = [model for model in models if len(model[0]) == size]
            terms, rss, rank = first_best(rivals, lambda rss, _: rss)
            assert found == (terms, pytest.approx(rss), rank)


@pytest.mark.parametrize("shared", [0.0, 0.8])
def test_bounds_lose_nothing_among_many_weak_terms(shared):
    x, y = arrays(simulated(1, 200, np.full(11, 0.1), shared))
    space = plain(x, y)
    models, (scale, shift) = list(every_model(x, y, space)), information(200, 2)
    assert space.best(scale, shift) == first_best(models, lambda rss, r: scale[r] * rss)[0]
    least = [min(rss for terms, rss, _ in models if len(terms) == size) for size in range(12)]
    assert [found.rss for found in space.best_by_size()] == pytest.approx(least)


def test_cheap_budget_is_enough_for_fifty_clear_terms():
    x, y = arrays(simulated(0, 5000, [0.3] * 10 + [0] * 40, shared=0.2))
    with np.errstate(all="raise"):
        assert plain(x, y).best(*information(5000, np.log(5000)), CHEAP_BUDGET) == tuple(range(10))


def test_pair_that_only_works_together_is_found_among_more_columns_than_rows():
    x = np.random.default_rng(0).normal(size=(30, 80))
    y = np.random.default_rng(1).normal(size=30)
    x[:, 70] = x[:, 11] + 0.01 * y
    assert plain(x, y, max_terms=2).best(*information(30, 2)) == (11, 70)


def test_ties_of_a_perfect_fit_are_not_all_visited():
    x, _ = arrays(simulated(0, 100, np.zeros(30)))
    found = plain(x, x[:, 5] + x[:, 20]).best_by_size(CHEAP_BUDGET)
    assert found[4] == ((0, 1, 5, 20), 0.0, 5)


@pytest.mark.parametrize("shape", [(1000, 100), (1000, 300), (50, 300)])
def test_hopeless_search_is_given_up(shape):
    rows, width = shape
    with pytest.raises(TooMuchWork):
        plain(*arrays(simulated(0, rows, np.full(width, 0.05)))).best(
            *information(rows, 2), CHEAP_BUDGET
        )


@pytest.mark.parametrize(
    ("terms", "kept", "max_terms"), [(0, 0, 0), (3, 0, 0), (3, 3, 3), (3, 1, 1), (1, 0, 9)]
)
def test_little_or_nothing_to_choose(terms, kept, max_terms):
    x, y = arrays(simulated(0, 20, [5.0] * terms))
    keep = np.arange(terms) < kept
    space = Subsets(summarize(x, y, None), True, np.arange(terms + 1), NO_MARGINS, keep, max_terms)
    expected = tuple(range(min(terms, max_terms)))
    assert space.best(*information(20, 2)) == space.best_by_size()[-1].terms == expected
