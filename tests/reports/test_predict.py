import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from tests.helpers import ROOT


@pytest.mark.parametrize(
    "term",
    ["scale(price)", "poly(price, 3)", "ns(price, 3)", "bs(price, df=5)", "cut(price, 3)",
     "I((price - mean(price)) / sd(price))", "I(price > median(price))", "relevel(region, 'west')",
     "factor(size, labels=c('L', 'S'))", "region:size:center(price)"],
)  # fmt: skip
def test_one_row_alone_gets_its_fitted_value(shop, term):
    fit = fs.ols(f"sales ~ {term}", shop)
    assert fit.predict(shop[5:6])[5] == pytest.approx(fit.results.fittedvalues[5])


@pytest.mark.parametrize(
    "term",
    ["I(price - price.mean())", "I(price / np.max(price))", "price.rank()", "np.cumsum(price)",
     "I(price > np.median(price))", "pd.qcut(price, 3)", "price.groupby(region).transform('mean')"],
)  # fmt: skip
def test_a_term_that_depends_on_other_rows_is_refused(shop, term):
    with pytest.raises(fs.FormulaicSelectError, match="depends on the other rows"):
        fs.ols(f"sales ~ {term}", shop).predict(shop.nsmallest(6, "price"))


def test_a_function_that_has_changed_since_the_fit_is_refused(shop):
    def hinge(values):
        return np.maximum(values, knot)

    knot = 3
    fit = fs.ols("sales ~ hinge(price)", shop)
    knot = 5
    with pytest.raises(fs.FormulaicSelectError, match="changed since the fit"):
        fit.predict(shop)


def test_text_takes_the_order_of_the_training_categories(shop):
    ordered = shop.astype({"region": pd.CategoricalDtype(["west", "north", "east"], ordered=True)})
    fit = fs.ols("sales ~ I(region > 'north')", ordered)
    np.testing.assert_allclose(fit.predict(shop), fit.results.fittedvalues)


def test_rows_keep_their_place_and_missing_values_give_nan(shop):
    fit = fs.forward("sales ~ .", shop, criterion="bic")
    new = shop.loc[[9, 9, 2], list(fit.terms)].assign(region=["east", None, "west"])
    predicted = fit.predict(new)
    assert list(predicted.index) == [9, 9, 2] and list(predicted.isna()) == [False, True, False]
    assert fit.predict(new.assign(price=None)).isna().all() and fit.predict(new[:0]).empty


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda d: d.assign(region="North"), "level 'North'.*mean 'north'"),
        (lambda d: d.drop(columns="price"), "lacks the column 'price'"),
        (lambda d: d.assign(price="cheap"), "'price' was numeric.*'cheap'"),
        (lambda d: d.assign(price=np.inf), "'price' holds inf"),
        (lambda d: d.astype({"stock": str}), "'stock' was numeric"),
        (lambda d: d.assign(stock=0), r"log\(stock\) gives -inf"),
    ],
)
def test_bad_new_rows_are_refused(shop, spoil, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.ols("sales ~ price + region + log(stock)", shop).predict(spoil(shop))


def test_nothing_that_the_caller_does_changes_a_result(shop):
    shop = shop.astype({"stock": float, "size": "category"})
    before, weights = shop.copy(), np.linspace(1, 2, 72)
    formula = "sales ~ price + scale(stock) + size + promo"
    expected = fs.compare(formula, before, weights=weights.copy())
    report = fs.compare(formula, shop, weights=weights)
    pd.testing.assert_frame_equal(shop, before)
    shop.iloc[:36], weights[:] = shop.iloc[36:].to_numpy(), 1.0
    for table in (
        report.coefficients,
        report.full.params,
        report.cv.errors,
        report.forward.inference(),
    ):
        table.iloc[:] = 0.0
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.forward.params = None
    assert str(report) == str(expected)
    pd.testing.assert_series_equal(report.full.predict(before), expected.full.predict(before))


def test_a_pickle_carries_local_functions_into_another_process(shop):
    def halved(values):
        return values / 2

    report = fs.compare("sales ~ halved(price) + bs(stock, df=3) + C(region, Sum)", shop)
    assert report.full.results.nobs == 72
    code = (
        "import pickle, sys; r, d = pickle.load(sys.stdin.buffer); print(r.ridge.predict(d).sum())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps((report, shop)), cwd=ROOT
    )
    assert float(printed) == pytest.approx(report.ridge.predict(shop).sum())


def test_intervals_with_a_factor_of_the_groups_are_for_rows_of_those_groups():
    random, site = np.random.default_rng(0), np.arange(1200) % 20
    y = 10 * random.normal(size=20)[site] + random.normal(size=1200)
    data = pd.DataFrame({"y": y, "site": site})
    band = fs.ols("y ~ factor(site)", data[:600], groups="site").predict_interval(data[600:])
    assert data.y[600:].between(band.lower, band.upper).mean() == pytest.approx(0.95, abs=0.03)
    assert (band.upper - band.lower).mean() == pytest.approx(2 * 1.96, rel=0.15)
