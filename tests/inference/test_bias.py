import numpy as np
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs
from tests.helpers import simulated


@pytest.mark.parametrize("intercept", ["1", "0"])
def test_parts_sum_to_the_shift_on_the_same_rows(shop, intercept):
    shop.loc[:9, "stock"] = np.nan
    short, long = (
        f"sales ~ {intercept} + region + price",
        f"sales ~ {intercept} + region * price + stock + size",
    )
    weights, rows = np.linspace(1, 3, 72), slice(10, None)
    parts = fs.omitted_variable_bias(short, long, shop, weights=weights)
    fits = [
        smf.wls(formula, shop[rows], weights=weights[rows]).fit().params
        for formula in (short, long)
    ]
    assert parts.sum(axis=1).to_dict() == pytest.approx((fits[0] - fits[1]).dropna().to_dict())
    auxiliary = smf.wls(short.replace("sales", "stock"), shop[rows], weights=weights[rows]).fit()
    assert parts["stock"].to_dict() == pytest.approx(
        (auxiliary.params * fits[1]["stock"]).to_dict()
    )


def test_a_short_model_without_a_margin_is_nested_too(shop):
    parts = fs.omitted_variable_bias("sales ~ price:size", "sales ~ price * size", shop)
    assert list(parts.index) == ["Intercept", "price:size[large]", "price:size[small]"]


def test_report_has_hausmans_standard_error_and_points_out_a_flip(mtcars):
    report = fs.compare("mpg ~ disp + wt + hp + cyl", mtcars, vcov="ordinary")
    bias, full, short = report.bias.loc["forward"], report.full.results, report.forward.results
    variances = (full.normalized_cov_params - short.normalized_cov_params) * full.scale
    for name in short.params.index:
        assert bias.loc[name, "shift"] == pytest.approx(short.params[name] - full.params[name])
        assert bias.loc[name, "se"] == pytest.approx(np.sqrt(variances.loc[name, name]))
    assert set(bias.main_cause) == {"disp"} and not bias.sign_flip.any()
    flipped = fs.compare("mpg ~ .", mtcars, keep="disp", criterion="ebic")
    assert flipped.bias.sign_flip["forward", "disp"]


def test_a_coefficient_that_is_aliased_in_the_full_model_has_no_shift(shop):
    data = shop.assign(
        total=shop.price + shop.stock, sales=shop.sales + 5 * (shop.price + shop.stock)
    )
    bias = fs.compare("sales ~ price + stock + total", data, cv=3).bias
    assert bias.loc["forward"].loc["total", ["full", "shift", "se"]].isna().all()


def test_the_shift_is_there_at_every_step(mtcars):
    found = fs.forward("mpg ~ .", mtcars)
    expected = (
        found.coefficient_path - fs.ols("mpg ~ .", mtcars).params[found.coefficient_path.columns]
    )
    np.testing.assert_allclose(found.shift_path, expected)


@pytest.mark.parametrize(
    ("short", "cause"),
    [("mpg ~ qsec", "lacks qsec"), ("log(mpg) ~ wt", "responses"), ("mpg ~ 0 + wt", "intercept")],
)
def test_models_that_are_not_nested_are_refused(mtcars, short, cause):
    with pytest.raises(fs.FormulaicSelectError, match=f"nested.*{cause}"):
        fs.omitted_variable_bias(short, "mpg ~ wt + hp", mtcars)


@pytest.mark.parametrize(("response", "family"), [("sales", None), ("I(sales > 8)", "binomial")])
def test_a_coefficient_that_only_aliasing_moves_has_no_shift(shop, response, family):
    shop["rent"] = shop["region"].map({"east": 1.0, "north": 5.0, "west": 2.0})
    models = {"short": f"{response} ~ price + region", "full": "full"}
    formula = f"{response} ~ rent + price + stock + region"
    shifts = fs.compare(formula, shop, models=models, family=family, cv=3).bias.loc[
        "short", "shift"
    ]
    plain = fs.compare(formula.replace("rent +", ""), shop, models=models, family=family, cv=3)
    assert shifts.dropna().to_dict() == pytest.approx(
        {"price": plain.bias.loc[("short", "price"), "shift"]}
    )


def test_a_logistic_shift_has_its_cause():
    data = simulated(0, 400, [1, 1, 1])
    data = data.assign(x2=data.x2 + data.x0, y=data.y + data.x0 > 0)
    models = {"short": "y ~ x0", "full": "full"}
    bias = fs.compare("y ~ .", data, family="binomial", models=models, cv=3).bias
    assert bias.loc[("short", "x0"), "main_cause"] == "x2"
