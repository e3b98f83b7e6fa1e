import numpy as np
import pandas as pd
import patsy
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.loading import build_design
from tests.helpers import simulated


def matrix(formula, data):
    design = build_design(formula, data)
    names = design.spec.coding.names[design.spec.layout.intercept :]
    return pd.DataFrame(design.spec.coding.apply(design.rows.x), columns=names)


@pytest.mark.parametrize(
    "right",
    [
        "price + stock",
        "region * size * promo",
        "0 + region + size",
        "region:size + price",
        "price:region + price:size",
        "0 + region:size:price + promo",
        "region / price",
        "C(region, Sum) * bs(price, df=4)",
        "C(region, Treatment('north')) + C(size, levels=['small', 'large'])",
        "0 + C(region, Helmert):size + C(promo, Poly)",
        "cr(price, df=3) + center(stock) + standardize(price) + np.log(stock)",
        "cr(price, df=4, constraints='center') + cc(stock, df=4)",
        "cr(price, knots=[3, 5], lower_bound=2) + cc(stock, df=3, constraints='center')",
        "te(cr(price, df=3), cc(stock, df=4), constraints='center') + te(price, cr(stock, 3))",
        "standardize(price, center=False, ddof=1) + bs(stock, df=5, include_intercept=True)",
    ],
)
def test_columns_and_their_names_are_patsys(shop, right):
    expected = patsy.dmatrix(right, shop, return_type="dataframe")
    expected = expected.drop(columns="Intercept", errors="ignore")
    pd.testing.assert_frame_equal(matrix(f"sales ~ {right}", shop), expected, check_like=True)


@given(
    st.lists(st.sets(st.sampled_from("abcx"), min_size=1), min_size=1, max_size=4), st.booleans()
)
def test_any_set_of_terms_is_coded_as_patsy_codes_it(terms, intercept):
    random = np.random.default_rng(0)
    data = simulated(0, 40, [1]).rename(columns={"x0": "x"})
    data = data.assign(**{name: random.choice(["p", "q", "r"], 40) for name in "abc"})
    right = " + ".join([str(int(intercept)), *(":".join(sorted(term)) for term in terms)])
    expected = patsy.dmatrix(right, data, return_type="dataframe")
    expected = expected.drop(columns="Intercept", errors="ignore")
    pd.testing.assert_frame_equal(matrix(f"y ~ {right}", data), expected, check_like=True)


def test_plain_columns_give_the_same_design_as_expressions():
    data = simulated(0, 20, np.ones(5)).astype({"x1": "float32", "x3": "Float64"})
    through = " + ".join(f"I(x{j})" for j in range(5))
    np.testing.assert_array_equal(matrix("y ~ .", data), matrix(f"y ~ {through}", data))


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        (". - stock - size", "price region promo"),
        ("(price + stock + promo)^2 - price:promo", "price stock promo price:stock stock:promo"),
        ("price:stock + stock:price + price:price", "price price:stock"),
        ("log(price) + log( price ) + Q('stock') + `stock`", "log(price) stock"),
        ("price +  # the main effect\n  stock", "price stock"),
        ("-1 + price - -stock", "price stock"),
    ],
)
def test_term_algebra(shop, right, terms):
    assert fs.ols(f"sales ~ {right}", shop).terms == tuple(terms.split())


@given(st.text(min_size=1, max_size=12))
@example("Intercept")
@settings(max_examples=100)
def test_any_name_survives_the_printed_formula(name):
    data = simulated(0, 30, [5, 0]).set_axis([name, "other column", "the response"], axis=1)
    found = fs.forward("`the response` ~ .", data, criterion="bic")
    assert found.terms[0] == ("`Intercept`" if name == "Intercept" else name)
    assert fs.ols(found.formula, data).rss == pytest.approx(found.rss)


def test_a_column_named_like_another_coefficient_stays_apart(shop):
    data = shop.rename(columns={"stock": "Intercept"}).assign(**{"log(price)": shop.stock**2})
    names = fs.ols("sales ~ Intercept + `log(price)` + log(price)", data).params.index
    assert list(names) == ["Intercept", "`Intercept`", "`log(price)`", "log(price)"]


def test_the_callers_own_function_hides_ours_but_a_variable_does_not(shop):
    def scale(values):
        values *= 10
        return values

    log, knots = "a logger", [3, 6]
    fit = fs.ols("sales ~ scale(price) + log(stock) + bs(price, knots=knots)", shop)
    before = fit.predict(shop)
    knots[0] = 5
    assert log and "log(stock)" in fit.terms
    slopes = [fs.ols(f"sales ~ {term}", shop).params[term] for term in ("scale(price)", "price")]
    assert 10 * slopes[0] == pytest.approx(slopes[1])
    pd.testing.assert_series_equal(fit.predict(shop), before)


def test_a_number_in_relevel_is_a_position_as_in_r(shop):
    names = fs.ols("sales ~ relevel(region, 3)", shop).params.index[1:]
    assert [name.partition("[")[2] for name in names] == ["T.east]", "T.north]"]


def test_the_callers_values_hide_our_constants(shop):
    T, pi = 5, 2
    found = fs.ols("sales ~ I(price > T) + I(stock * pi)", shop)
    expected = fs.ols("sales ~ a + b", shop.assign(a=shop.price > T, b=shop.stock * pi))
    np.testing.assert_allclose(found.params, expected.params)


WORDS = [
    *"~+-*/:^().,`'\"[]{}!&|<=%\\ \n019", "**", "%in%", "%%", "x0", "x1", "y", "g", "1e9", "np.",
    "I(", "log(", "poly(", "C(", "bs(", "factor(", "offset(", "Q(", "cut(", "c(", "lambda",
]  # fmt: skip


@given(
    st.one_of(st.text(), st.lists(st.sampled_from(WORDS), max_size=9).map("".join)), st.booleans()
)
@settings(max_examples=1500)
def test_any_string_gives_a_design_or_the_packages_error(text, with_response):
    data = simulated(0, 12, [1, 1]).assign(g=list("abc") * 4)
    try:
        design = build_design("y ~ " * with_response + text, data)
    except fs.FormulaicSelectError as error:
        assert str(error).strip()
    else:
        assert np.isfinite(design.rows.x).all() and len(design.rows.x) == 12


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("Price", "'Price'.*mean 'price'"),
        (". - stok", "'stok'.*mean 'stock'"),
        ("log(prise)", "'prise'.*mean 'price'"),
        ("lgo(price)", "'lgo'.*mean 'log'"),
        ("price + log(sales)", "holds the response"),
        ("price^2", r"I\(price\^2\)"),
        ("log(price)**0.5", r"I\("),
        ("2*price", r"I\(\)"),
        ("price/1", r"I\(\)"),
        ("unit price", "Join terms with"),
        ("price +", "ends too soon"),
        ("log(stock - 1000)", r"log\(stock - 1000\) gives nan where stock is \d+"),
        ("I(1 / (promo - 1))", "gives inf where promo is True"),
        ("cut(price, c(2, 4))", "no value where price is"),
        ("log(region)", "'region' holds text"),
        ("I(price + 9^9^9^9)", "gives inf"),
        ("price - lgo(price)", "'lgo'"),
        ("I(log(price - 3) > 0)", "no value where price is 2.8"),
        ("scale(log(promo))", "infinite in some rows"),
        ("I(stock == '4')", "text with numbers"),
        ("I(price * shop.stock)", "'shop' is not a column"),
        ("shop$price", "write x, not"),
        ("is.nan(price)", "'is.nan' is neither.*mean 'is.na'"),
        ("C(region, 'sum')", "contrast"),
        ("relevel(factor(stock %/% 30), 2)", "position or the level"),
        ("mean(price)", "one value for each"),
        ("poly(promo, 2)", "degree"),
        ("bs(price, df=10^9)", "1,000 columns"),
        ("cr(price, knots=seq(2, 8, 0.001))", "1,000 columns"),
        ("te(cr(price, 40), cr(stock, 40))", "1,000 columns"),
        ("poly(price, stock, degree=50)", "1,000 columns"),
        ("C(region, contr.sum(4))", "3 levels, not 4"),
        ("I(factor(stock) > 4)", "only an ordered factor"),
        ("I(ordered(region) > 'south')", "not one of its levels"),
        ("I(price > quantile(price)[2])", "count from 1"),
        ("price - offset(stock)", r"offset\(-z\)"),
        ("prise + stok", "(?s)'prise'.*'price'.*'stok'.*'stock'"),
        ("(1 | region)", "groups="),
        ("I(max(price, stock))", "pmax"),
        ("zzz", "columns are 'price', 'stock'"),
        ("relevel(region, 'south')", "no level 'south'"),
        ("factor(region, levels=c('east', 'west'))", "'north'"),
        ("offset(price):stock", "interaction"),
        ("(" * 60 + "price" + ")" * 60, "nest"),
    ],
)
def test_refusal_names_the_cause(shop, right, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.ols(f"sales ~ {right}", shop)


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        (".^4", "200,000 terms"),
        (".:.:.", "200,000 terms"),
        ("*".join(f"x{j}" for j in range(40)), "more than 10 variables"),
        ("factor(x0):factor(x1):factor(x2):factor(x3)", "limits are"),
    ],
)
def test_too_large_a_design_is_refused(right, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.ols(f"y ~ {right}", simulated(0, 100, np.ones(100)))
