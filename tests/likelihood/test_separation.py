import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import null_space
from scipy.optimize import linprog

from formulaic_select.families import BINOMIAL, POISSON, TRIALS
from formulaic_select.likelihood import separation
from formulaic_select.likelihood.optimum import Likelihood
from tests.likelihood.driver import draw


def separation_of(x, y, family, intercept=True):
    with np.errstate(all="raise"):
        optimum = Likelihood(x, y, None, None, intercept, family).fit(np.arange(x.shape[1]))
        return optimum, separation.find_separation(optimum)


def by_one_program(design, y, family):
    """The rows that can be given a margin of 1, all at once."""
    sides, (rows, columns) = family.open_sides(y), design.shape
    found = linprog(
        np.r_[np.zeros(columns), -np.ones(rows)],
        A_ub=np.c_[-sides[:, None] * design, np.eye(rows)],
        b_ub=np.zeros(rows),
        A_eq=np.c_[(sides == 0)[:, None] * design, np.zeros((rows, rows))],
        b_eq=np.zeros(rows),
        bounds=[(None, None)] * columns + [(0, 1)] * rows,
    )
    return found.x[columns:] > 0.5


@given(st.integers(0, 10**6), st.sampled_from([BINOMIAL, POISSON, TRIALS]), st.booleans())
def test_rows_and_coefficients_are_those_of_a_plain_program(seed, family, intercept):
    random = np.random.default_rng(seed)
    x = random.choice([-1.0, 0, 0, 0, 1, 2], size=(random.integers(6, 30), 4))
    y = 1.0 * (x[:, 0] + x[:, 1] + random.choice([0, 1]) * random.normal(size=len(x)) > 1)
    if family is TRIALS:
        y[random.random(len(y)) < 0.1] = 0.4
    optimum, found = separation_of(x * [1e-6, 1, 1e6, 1], y, family, intercept)
    design = np.c_[np.ones(len(y)), x[:, optimum.basis]] if intercept else x[:, optimum.basis]
    rows = by_one_program(design, y, family)
    infinite = np.abs(null_space(design * ~rows[:, None])).max(axis=1, initial=0) > 1e-9
    assert found.rows.tolist() == rows.tolist()
    assert [found.intercept, *found.slopes] == ([] if intercept else [False]) + infinite.tolist()


@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
def test_a_reference_level_of_zeros_takes_the_intercept_with_it(family):
    x, y, _, _ = draw(0, family, columns=3)
    y[:5] = 0
    _, found = separation_of(np.c_[x, np.arange(len(y)) >= 5], y, family)
    assert np.flatnonzero(found.rows).tolist() == [0, 1, 2, 3, 4]
    assert found.intercept and found.slopes.tolist() == [False, False, False, True]


def test_one_swapped_pair_is_no_separation_and_needs_no_program(monkeypatch):
    monkeypatch.delattr(separation, "linprog")
    x, y = np.linspace(-1, 1, 1000)[:, None], np.repeat([0.0, 1, 0, 1], [499, 1, 1, 499])
    optimum, found = separation_of(x, y, BINOMIAL)
    assert optimum.slopes[0] > 500
    assert not (found.rows.any() or found.intercept or found.slopes.any())


def test_a_column_seen_only_in_far_rows_is_finite_if_they_pull_both_ways():
    x, y, _, _ = draw(1, BINOMIAL, columns=3)
    x[:2], y[:2] = 60, 1
    for signs, count in ([1, -1], 0), ([1, 1], 2):
        _, found = separation_of(np.c_[x, np.r_[signs, np.zeros(len(y) - 2)]], y, BINOMIAL)
        assert found.rows.sum() == count and found.slopes.tolist() == [0, 0, 0, count > 0]


def test_program_finds_a_thin_wedge_among_many_rows_without_a_hint():
    normals = np.random.default_rng(2).normal(size=(3000, 4))
    normals[:20, 0] = 0
    normals[:, 0] = np.abs(normals[:, 0])
    assert separation._separable(normals, np.zeros(4)).tolist() == [False] * 20 + [True] * 2980


def test_many_levels_without_an_event_need_no_program(monkeypatch):
    random = np.random.default_rng(0)
    level, x = random.integers(60, size=3000), random.normal(size=(3000, 2))
    y = 1.0 * (random.random(3000) < 0.02) * (level % 3 == 1)
    columns = np.column_stack([np.eye(60)[level, 1:], x])
    monkeypatch.delattr(separation, "linprog")
    optimum = Likelihood(columns, y, None, None, True, BINOMIAL).fit(np.arange(61))
    has_no_event = np.bincount(level, y)[level] == 0
    assert (separation.find_separation(optimum).rows == has_no_event).all()
