from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs


@pytest.mark.parametrize(
    "right", ["price * region + promo", "0 + region + price", "0 + price + stock", "1"]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_everything_agrees_with_statsmodels(shop, right, weighted):
    weights = shop.stock if weighted else None
    fit = fs.ols(f"sales ~ {right}", shop, weights=weights, vcov="ordinary")
    expected = smf.wls(f"sales ~ {right}", shop, weights=1.0 if weights is None else weights).fit()
    for name in "params", "bse", "pvalues", "HC3_se", "resid":
        found = pd.Series(getattr(fit.results, name))
        assert found.to_dict() == pytest.approx(pd.Series(getattr(expected, name)).to_dict())
    assert fit.bse.to_dict() == pytest.approx(expected.bse.to_dict())
    assert fit.rss == pytest.approx(expected.ssr)
    for name in "rsquared", "rsquared_adj", "aic", "bic", "df_resid", "nobs":
        assert getattr(fit, name) == pytest.approx(getattr(expected, name), abs=1e-9)
        assert getattr(fit.results, name) == pytest.approx(getattr(expected, name), abs=1e-9)
    assert "sales" in str(fit.results.summary())


def exact_least_squares(x, y):
    """By elimination on the normal equations, in rational arithmetic."""
    rows = np.vectorize(Fraction, otypes=[object])(np.column_stack([np.ones(len(y)), x, y]))
    system = rows[:, :-1].T @ rows
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system = system - np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1].astype(float)


def test_ill_conditioned_columns_keep_their_digits():
    longley, t = fs.load_dataset("longley").astype(float), np.linspace(-9, -3, 80)
    powers = pd.DataFrame(t[:, None] ** np.arange(1, 10)).assign(TOTEMP=np.sin(3 * t))
    for data, digits in (longley, 11), (powers, 7):
        expected = exact_least_squares(data.drop(columns="TOTEMP"), data.TOTEMP)
        np.testing.assert_allclose(fs.ols("TOTEMP ~ .", data).params, expected, rtol=10.0**-digits)


def test_a_sum_of_timestamps_is_aliased_despite_its_rounding(shop):
    start = 1.7e12 + 1e3 * shop.stock
    fit = fs.ols("sales ~ start + price + end", shop.assign(start=start, end=start + shop.price))
    assert list(fit.params.isna()) == [False, False, False, True]


def test_more_columns_than_rows_is_a_result_without_standard_errors(mtcars):
    fit = fs.ols("mpg ~ .", mtcars[:6])
    assert (fit.rss, fit.df_resid, fit.params.count(), fit.bse.count()) == (0, 0, 6, 0)
    assert "no residual degree of freedom" in str(fit)


def test_table_puts_two_spellings_of_an_interaction_in_one_row(mtcars):
    table = fs.table({right: fs.ols(f"mpg ~ {right}", mtcars) for right in ("wt * hp", "hp * wt")})
    assert list(table.coefficients.dropna().index) == ["Intercept", "wt", "hp", "wt:hp"]


def test_table_sets_any_fits_side_by_side(mtcars):
    fits = {
        "BIC": fs.forward("mpg ~ .", mtcars, criterion="bic"),
        "Log": fs.ols("log(mpg) ~ hp", mtcars),
    }
    table = fs.table(fits)
    assert table.coefficients["Log"].dropna().to_dict() == fits["Log"].params.to_dict()
    assert "BIC. Response: mpg" in str(table) and "Log. Response: log(mpg)" in str(table)
    with pytest.raises(fs.FormulaicSelectError, match="'all' is of type Comparison"):
        fs.table({"all": fs.compare("mpg ~ wt", mtcars)})
