"""Rows in order become blocks, and rows that are merely sorted are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.model_selection import KFold, TimeSeriesSplit

import formulaic_select as fs
from formulaic_select.loading import build_design


def series(seed, rows=200, predictors=3, correlation=0.7):
    """Unrelated, and random walks at a correlation of 1."""
    shocks = np.random.default_rng(seed).normal(size=(rows + 50, predictors + 1))
    values = lfilter([1], [1, -correlation], shocks, axis=0)[50:]
    return pd.DataFrame(values[:, 1:]).add_prefix("x").assign(y=values[:, 0])


def verdict(data, formula="y ~ .", **options):
    design = build_design(formula, data, **options)
    return "walk" if design.is_near_random_walk else design.source.unit_kind


@pytest.mark.parametrize(
    ("rows", "predictors", "correlation", "expected"),
    [
        (200, 3, 0, "rows"),
        (60, 200, 0, "rows"),
        (15, 1, 1, "rows"),
        (200, 3, 0.7, "blocks"),
        (150, 200, 0.65, "blocks"),
        (2000, 3, 0.9, "blocks"),
        (200, 1, 1, "walk"),
        (200, 20, 1, "walk"),
        (60, 200, 1, "walk"),
    ],
)
def test_verdicts_on_unrelated_series(rows, predictors, correlation, expected):
    found = [verdict(series(seed, rows, predictors, correlation)) for seed in range(10)]
    assert found.count(expected) >= 9


def test_blocks_give_the_errors_and_folds_of_the_same_groups():
    data, blocks = series(0), np.arange(200) // 20
    found, expected = (fs.ols("y ~ .", data, groups=groups) for groups in (None, blocks))
    pd.testing.assert_frame_equal(found.inference(), expected.inference())
    assert "in 10 blocks of consecutive rows" in " ".join(str(found).split())
    assert "groups=" in found.checks["order"] and expected.checks.empty
    for cv, groups_cv in (None, 10), (5, 5):
        found = fs.cross_validate("y ~ .", data, cv=cv, models="full")
        expected = fs.cross_validate("y ~ .", data, cv=groups_cv, models="full", groups=blocks)
        pd.testing.assert_frame_equal(found.errors, expected.errors)


@pytest.mark.filterwarnings("ignore:The groups parameter")
@pytest.mark.parametrize("cv", [fs.KFold(5), fs.MonteCarlo(repeats=3), KFold(3), 25])
def test_the_users_cv_stands(cv):
    found, expected = (
        fs.cross_validate("y ~ .", series(0), cv=cv, models="full", groups=groups).errors
        for groups in (None, range(200))
    )
    pd.testing.assert_frame_equal(found, expected)


def test_a_random_walk_is_pointed_to_differences():
    data = series(0, correlation=1)
    assert "diff()" in fs.ols("y ~ .", data).checks["order"]
    assert "cannot be trusted" in fs.ols("y ~ .", data, vcov="ordinary").checks["order"]
    assert verdict(data.diff()) == "rows" and verdict(data, groups=range(200)) == "groups"


@pytest.mark.parametrize("correlation", [0.7, 1])
def test_a_time_splitter_is_not_advised_to_one_who_gave_it(correlation):
    data, schemes = series(0, correlation=correlation), (TimeSeriesSplit(), fs.KFold(3))
    forward, mixed = (fs.compare("y ~ .", data, cv=cv).checks["order"] for cv in schemes)
    assert "too kind" not in forward and "TimeSeriesSplit" not in forward
    assert "too kind" in mixed and "TimeSeriesSplit" in mixed


def test_a_short_panel_of_two_classes_is_in_order():
    random, person = np.random.default_rng(0), np.arange(2000) // 4
    proneness = 3 * random.normal(size=500)[person]
    data = pd.DataFrame({"y": proneness > random.logistic(size=2000), "smokes": person < 200})
    assert verdict(data, family="binomial") == "blocks"


def test_a_strong_independent_predictor_does_not_hide_a_series():
    data = series(0).assign(z=np.random.default_rng(1).normal(size=200))
    assert verdict(data.assign(y=data.y + data.z)) == "blocks"


def test_a_panel_gets_more_blocks_when_it_is_longer():
    random, person = np.random.default_rng(0), np.arange(16_000) // 8
    values = 2 * random.normal(size=(2000, 2))[person] + random.normal(size=(16_000, 2))
    data = pd.DataFrame(values, columns=["x", "y"])
    assert [build_design("y ~ x", data[:n]).source.unit_count for n in (800, 16_000)] == [10, 40]


def test_a_copy_stays_in_the_block_of_its_original():
    units = build_design("y ~ .", pd.concat([series(0)] * 2)).rows.units
    assert units.tolist() == (np.arange(200) // 20).tolist() * 2


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_other_families_are_judged_by_their_own_residuals(family):
    data, random = series(0, 600, 2, 0.9), np.random.default_rng(0)

    def drawn(eta):
        y = eta > random.logistic(size=600) if family == "binomial" else random.poisson(np.exp(eta))
        return data.assign(y=1 * y)

    assert verdict(drawn(data.x0), family=family) == "rows"
    with_hidden_series = drawn(data.x0 / 5 + 2 * data.y)
    assert verdict(with_hidden_series, family=family) == "blocks"
    found, expected = (
        fs.glm("y ~ .", with_hidden_series, family=family, groups=groups).bse
        for groups in (None, np.arange(600) // 60)
    )
    pd.testing.assert_series_equal(found, expected)


SORTINGS = {
    "by the response": lambda data: data.sort_values("y", ascending=False),
    "by a skewed response": lambda data: data.assign(y=np.exp(data.y)).sort_values("y"),
    "by the response within groups": lambda data: data.sort_values(["g", "y"]),
    "by class": lambda data: data.assign(y=1 * (data.y > 0)).sort_values(["y", "x1"]),
    "by a predictor with a curve": lambda data: data.assign(y=data.y + 3 * data.x0**2).sort_values(
        "x0"
    ),
    "a table written out": lambda data: (data > 0).astype(int).sort_values([*data.columns]),
}


@pytest.mark.parametrize("sorting", SORTINGS)
@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([100, 400, 3000]), st.sampled_from([0.3, 1.0]))
def test_independent_rows_that_are_sorted_are_left_alone(sorting, seed, rows, slope):
    data = series(seed, rows, correlation=0)
    data.insert(0, "g", np.arange(rows) % 3)
    assert verdict(SORTINGS[sorting](data.assign(y=data.y + slope * data.x0))) == "rows"


def test_cases_that_are_sorted_within_small_cells_are_left_alone():
    random, cell = np.random.default_rng(0), np.arange(600) // 6
    data = pd.DataFrame({"x": cell % 7, "z": cell // 7 % 2, "y": random.poisson(20, 600)})
    assert (
        verdict(data.iloc[np.lexsort([data.y, cell])].assign(y=lambda d: d.y + cell % 3 * 3))
        == "rows"
    )


def test_wide_data_that_is_sorted_by_its_response_is_left_alone():
    data = series(0, 60, 200, correlation=0)
    assert verdict(data.assign(x0=data.y + data.x0 / 5).sort_values("y")) == "rows"


def test_few_groups_are_pointed_out_where_errors_rest_on_them():
    data = series(0, correlation=0)
    assert "only 4 groups" in fs.ols("y ~ .", data, groups=np.arange(200) % 4).checks["few_groups"]
    assert fs.ols("y ~ .", data, groups=np.arange(200) % 10).checks.empty


def test_a_few_rows_of_many_trials_are_pointed_to_counts():
    table = pd.DataFrame({"dose": range(6), "dead": [9, 20, 38, 61, 77, 92]})
    fit = fs.glm("cbind(dead, 100 - dead) ~ dose", table)
    assert "Each of the 6 rows" in fit.checks["few_groups"]
