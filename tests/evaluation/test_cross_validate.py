import io
import sys

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from formulaic_select import progress
from formulaic_select.data.folds import split
from formulaic_select.data.rows import Rows
from tests.helpers import ridges_tuned_on_the_other_folds, simulated

FORMULA = "sales ~ price * region + size + promo + offset(stock / 100)"


@pytest.mark.parametrize("cv", [fs.KFold(6), fs.MonteCarlo(repeats=3), fs.Bootstrap(3)])
@pytest.mark.parametrize("criterion", ["bic", "cp"])
def test_errors_equal_redoing_the_search_on_each_training_set(shop, cv, criterion):
    options = {"criterion": criterion, "keep": "size", "weights": "stock"}
    result = fs.cross_validate(
        FORMULA, shop, models=["full", "backward", "stepwise"], cv=cv, **options
    )
    for number, (train, test) in enumerate(cv.split(shop)):
        train, test = shop.iloc[train], shop.iloc[test]
        fits = {
            "null": fs.ols("sales ~ offset(stock / 100)", train, weights="stock"),
            "full": fs.ols(FORMULA, train, weights="stock"),
            "backward": fs.backward(FORMULA, train, **options),
            "stepwise": fs.stepwise(FORMULA, train, **options),
        }
        errors = {
            n: np.average((f.predict(test) - test.sales) ** 2, weights=test.stock)
            for n, f in fits.items()
        }
        assert result.errors.loc[number].to_dict() == pytest.approx(errors)


def test_ridge_is_tuned_on_the_other_folds_alone():
    data, cv = simulated(0, 40, np.full(12, 0.3), shared=0.3), fs.KFold(5)
    errors = fs.cross_validate("y ~ .", data, models="ridge", cv=cv).errors["ridge"]
    for number, (_, error) in enumerate(ridges_tuned_on_the_other_folds(data, cv)):
        assert errors[number] == pytest.approx(error)


@pytest.mark.parametrize("units", [np.arange(40), np.arange(40) // 2])
def test_inner_folds_never_part_copies_or_groups(units):
    # Each unit has a column of its own, so a summary's mean shows which units it holds.
    rows = Rows(np.eye(40)[units], np.arange(40.0), None, units)
    for scheme in fs.Bootstrap(3), fs.KFold(3), fs.KFold(10):
        for outer in split(rows, scheme, 0):
            for inner in outer.train.folds:
                sides = [
                    own.summary.mean[:-1] > 1e-9 for own in (inner.train, inner.test, outer.test)
                ]
                assert np.sum(sides, axis=0).max() == 1
                assert inner.train.count + inner.test.count == outer.train.count


def test_standard_errors_are_nadeau_and_bengios(mtcars):
    result = fs.cross_validate("mpg ~ .", mtcars, cv=fs.MonteCarlo(repeats=20))
    factor, errors, table = np.sqrt(1 / 20 + 8 / 24), result.errors, result.summary
    np.testing.assert_allclose(table.se, errors.std() * factor)
    gaps = errors.sub(errors[result.best], axis=0)
    np.testing.assert_allclose(
        table[["difference", "difference_se"]].T, [gaps.mean(), gaps.std() * factor]
    )
    assert "null" not in result.tied and "forward" in result.tied


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_standard_errors_follow_the_units(unit):
    usual, scaled = (fs.cross_validate("y ~ .", simulated(0, 30, [1]) * u, cv=3) for u in (1, unit))
    np.testing.assert_allclose(scaled.summary.se / unit**2, usual.summary.se)


@pytest.mark.parametrize("lacking", ["east", "west"])
def test_a_level_that_the_training_set_lacks_is_at_the_training_average(shop, lacking):
    train, test = (np.flatnonzero((shop.region == lacking) == side) for side in (False, True))
    train = train[:37]  # so that the other two levels differ in size
    result = fs.cross_validate("sales ~ price + region", shop, cv=[(train, test)])
    fit = fs.ols("sales ~ price + region", shop.iloc[train])
    shares = shop.region.iloc[train].value_counts(normalize=True)
    predicted = sum(
        own * fit.predict(shop.iloc[test].assign(region=level)) for level, own in shares.items()
    )
    assert result.summary.mse["full"] == pytest.approx(np.mean((predicted - shop.sales[test]) ** 2))


def test_a_held_out_frame_is_scored_by_the_models_of_all_the_rows(shop):
    train, test = shop[:50], shop[50:].copy()
    test.loc[50, "sales"] = np.nan
    report = fs.compare(FORMULA, train, test=test, weights="stock")
    for name in "full", "forward", "backward", "ridge":
        miss = (getattr(report, name).predict(test) - test.sales).dropna()
        assert report.cv.summary.test_mse[name] == pytest.approx(
            np.average(miss**2, weights=test.stock[miss.index])
        )
    assert "Test MSE" in str(report) and "21 complete rows" in str(report)


def test_models_that_a_training_set_cannot_support_are_left_out_or_refused():
    data = simulated(0, 30, np.ones(27))
    result = fs.cross_validate("y ~ .", data)
    assert list(result.summary.index) == ["null", "forward", "backward", "ridge"]
    assert "too few rows: full." in str(result)
    with pytest.raises(fs.FormulaicSelectError, match="full cannot be cross-validated"):
        fs.cross_validate("y ~ .", data, models=["full"])


def test_frequencies_count_the_splits(mtcars):
    cv = fs.KFold(4)
    chosen = pd.Series(
        [
            t
            for train, _ in cv.split(mtcars)
            for t in fs.forward("mpg ~ .", mtcars.iloc[train]).terms
        ]
    )
    shares = fs.cross_validate("mpg ~ .", mtcars, cv=cv).selection_frequency["forward"]
    assert shares[shares > 0].to_dict() == (chosen.value_counts() / 4).to_dict()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_in_a_terminal_only(mtcars, monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    fs.cross_validate("mpg ~ wt", mtcars, cv=3)
    assert ("cross-validating" in stream.getvalue()) == terminal == bool(stream.getvalue())
