"""Large designs get the same answers, and what could not fit in memory is refused."""

import tracemalloc
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from formulaic_select import limits
from formulaic_select.formula.design import construction
from formulaic_select.linalg import exact_net
from formulaic_select.procedures import fold_fits, ridge
from formulaic_select.procedures.unseen_levels import Averaging
from tests.helpers import arrays, ridge_by_least_squares, simulated


def copies_held(work, data):
    tracemalloc.start()
    str(work(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / data.memory_usage().sum()


@pytest.fixture
def plots():
    """Sites within regions, some with one plot, a copied row, a gap and a wild value."""
    random = np.random.default_rng(3)
    data, site = simulated(3, 300, [1, 0.3, 0.1, 0]), np.r_[0:14, random.integers(2, 14, 286)]
    data = data.assign(site=[f"s{s:02}" for s in site], region=np.where(site < 7, "north", "south"))
    data["y"] += site % 3
    data.loc[20, "x2"], data.loc[30, "x3"] = np.nan, 1e4
    return pd.concat([data, data[40:50]], ignore_index=True)


@pytest.mark.parametrize("search", [fs.forward, fs.backward, fs.stepwise])
@pytest.mark.parametrize("cv", [None, fs.Bootstrap(4), fs.KFold(15)])
def test_a_search_is_the_same_with_its_folds_fitted_anew(monkeypatch, plots, search, cv):
    """Some folds lack a site, so which of two aliases counts depends on the order of entry."""
    plots = plots.assign(first=1.0 * (plots["site"] == "s00") + (plots["site"] == "s05"))
    expected = search("y ~ . + x0:region", plots, criterion="cv", cv=cv).path
    monkeypatch.setattr(fold_fits, "MOST_KEPT_CELLS", 0)
    found = search("y ~ . + x0:region", plots, criterion="cv", cv=cv).path
    pd.testing.assert_frame_equal(found, expected, rtol=1e-8)


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ . + x0:site + x1:region", "y ~ 0 + ."])
@pytest.mark.parametrize("cv", [fs.Bootstrap(4), fs.KFold(5)])
def test_drops_scored_together_are_as_if_each_were_refitted(monkeypatch, plots, formula, cv):
    plots = plots.assign(kind=np.r_[list("uvw"), np.resize(list("abc"), len(plots) - 3)])
    found = fs.backward(formula, plots, criterion="cv", cv=cv).path
    monkeypatch.setattr(Averaging, "leaves_alone", lambda self, span, columns: columns < 0)
    expected = fs.backward(formula, plots, criterion="cv", cv=cv).path
    pd.testing.assert_frame_equal(found, expected, rtol=1e-8)


def test_nested_tuning_on_many_columns_equals_refitting():
    data, cv = simulated(0, 1250, np.full(260, 0.05)), fs.KFold(5)
    (x, y), tests = arrays(data), [test for _, test in cv.split(data)]
    errors = fs.cross_validate("y ~ .", data, models=["ridge", "full"], cv=cv).errors.iloc[0]

    def error(left_out, test, penalty):
        train = np.setdiff1d(np.arange(1250), np.concatenate([*left_out, test]))
        intercept, *slopes = ridge_by_least_squares(x[train], y[train], penalty)
        return np.mean((y[test] - intercept - x[test] @ slopes) ** 2)

    penalties = 10 ** (np.arange(26, 31) / ridge.PENALTIES_PER_DECADE)
    inner = [sum(error(tests[:1], test, own) for test in tests[1:]) for own in penalties]
    assert 0 < np.argmin(inner) < 4
    assert errors["ridge"] == pytest.approx(error([], tests[0], penalties[np.argmin(inner)]))
    assert errors["full"] == pytest.approx(error([], tests[0], 0.0))


def test_ridge_on_many_columns_has_the_hat_matrixs_trace_and_its_gcv():
    data, penalties = simulated(0, 1500, np.full(210, 0.05)), [10.0, 500.0]
    (x, y), curve = arrays(data), fs.ridge("y ~ .", data, penalty=penalties, cv="gcv").curve
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    for penalty in penalties:
        coefficient_map = np.linalg.solve(x.T @ x + penalty * np.eye(210), x.T)
        df = 1 + np.trace(coefficient_map @ x)
        errors = ((y - y.mean() - x @ (coefficient_map @ y)) / (1 - df / 1500)) ** 2
        se = errors.std(ddof=1) * np.sqrt(1 / 1500 + 1 / 1499)
        assert curve.loc[penalty].to_dict() == pytest.approx(
            {"mse": errors.mean(), "se": se, "df": df}
        )


@pytest.mark.parametrize("cv", [10, fs.KFold(5, repeats=2)])
def test_a_wide_reports_ridge_is_ridge_tuned_on_its_own(cv):
    data = simulated(0, 30, np.full(2100, 0.05), shared=0.3)
    found, expected = fs.compare("y ~ .", data, cv=cv).ridge, fs.ridge("y ~ .", data, cv=cv)
    pd.testing.assert_frame_equal(found.curve, expected.curve, rtol=1e-9)


@pytest.mark.parametrize(
    ("shape", "work"),
    [
        ((150_000, 20), lambda data: fs.backward("y ~ .", data)),
        ((200, 3000), lambda data: fs.ridge("y ~ .", data, cv=3)),
    ],
)
def test_the_count_of_memory_covers_what_is_held(shape, work):
    data = simulated(0, shape[0], np.full(shape[1], 0.1))
    assert copies_held(work, data) * data.memory_usage().sum() < limits.bytes_needed(*shape)


def test_a_wide_net_far_from_zero_holds_no_square_of_its_columns():
    data = simulated(0, 100, np.full(3000, 0.1)) + np.r_[np.full(3000, 1e6), 0]
    fs.lasso("y ~ x0", data, cv=2)  # loads the libraries
    net = partial(fs.lasso, "y ~ 0 + .", penalty=0.1, l1_ratio=0.001)
    assert copies_held(net, data) < 15  # the square would be 30


def test_a_wide_lasso_with_next_to_no_penalty_is_refused_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(exact_net, "MOST_EXACT_COLUMNS", 0)
    with pytest.raises(fs.FormulaicSelectError, match=r"rounding error would choose.*use ridge"):
        fs.lasso("y ~ .", simulated(0, 20, np.ones(500)), penalty=1e-20)
    with pytest.raises(fs.FormulaicSelectError, match="no single solution"):
        fs.lasso("y ~ .", simulated(0, 20, np.ones(500)), penalty=0)


def test_a_glm_is_refused_sooner_than_least_squares(monkeypatch):
    data = simulated(0, 1000, np.ones(30))
    monkeypatch.setattr(limits, "MOST_BYTES", limits.bytes_needed(1100, 31))
    assert fs.ols("y ~ .", data).df_resid == 969
    for work in fs.glm, fs.forward, fs.ridge, fs.lasso:
        with pytest.raises(fs.FormulaicSelectError, match=r"could need.*sample of the rows\.$"):
            work("I(y > 0) ~ .", data, family="binomial")


def test_wide_interactions_are_refused_before_they_are_computed(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 3.2e7)
    monkeypatch.delattr(construction, "assemble")
    with pytest.raises(fs.FormulaicSelectError, match="4,095 columns could need"):
        fs.forward("y ~ .^2", simulated(0, 250, np.ones(90)))


def test_many_bases_are_refused_before_they_are_all_computed(monkeypatch):
    data, calls = simulated(0, 1000, np.ones(20)), []

    def noted(x):
        calls.append(1)
        return x

    monkeypatch.setattr(limits, "MOST_BYTES", limits.bytes_needed(1000, 125))
    with pytest.raises(fs.FormulaicSelectError, match="could need"):
        fs.ols("y ~ " + " + ".join(f"bs(noted(x{j}), df=50)" for j in range(20)), data)
    assert len(calls) == 3


def test_a_refusal_names_what_is_too_large_and_a_way_out_that_is_open(monkeypatch):
    tall = simulated(0, 9000, [1, 1]).assign(g=np.arange(9000) % 20, h=np.arange(9000) % 400)
    fit = fs.ols("y ~ factor(g):x0 + bs(x1, df=20)", tall[:1000])
    plain = fs.ols("y ~ poly(x0, 6):poly(x1, 6)", tall[:1000])
    monkeypatch.setattr(limits, "MOST_BYTES", limits.bytes_needed(5000, 20))

    def refusal(work, *arguments, **options):
        with pytest.raises(fs.FormulaicSelectError, match="could need") as caught:
            work(*arguments, **options)
        return str(caught.value)

    assert "For least squares, a Dask" in refusal(fs.ols, "y ~ factor(g)", tall)
    assert "Dask" not in refusal(fs.ols, "y ~ factor(h)", tall)
    assert "term factor(h) makes 399 of the" in refusal(fs.ols, "y ~ x0 + factor(h)", tall)
    assert "The term" not in refusal(fs.ols, "y ~ factor(g) * x0", tall)
    few, many = dd.from_pandas(tall, npartitions=1), dd.from_pandas(tall, npartitions=6)
    assert refusal(fs.ols, "y ~ factor(g)", few).startswith("A partition of 9,000 rows and 19 col")
    assert fs.ols("y ~ factor(g)", many).nobs == 9000
    for own in fit, plain:
        assert refusal(own.predict, tall).endswith("Pass fewer rows at a time.")
