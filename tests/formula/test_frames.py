import datetime
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formulaic_select as fs
from tests.helpers import simulated

FORMS = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda d: d.astype(object),
    "sparse": lambda d: d.astype(
        {"stock": "Sparse[int]", "price": "Sparse[float]", "promo": "Sparse[bool]"}
    ),
    "narrow": lambda d: d.astype({"stock": "uint8"}),
    "decimals": lambda d: d.assign(price=[Decimal(str(price)) for price in d.price]),
    "categories": lambda d: d.astype(
        {"region": pd.CategoricalDtype(["b", "east", "north", "west"])}
    ),
    "polars": lambda d: pl.from_pandas(d).with_columns(pl.col("region").cast(pl.Categorical)),
    "two-level index": lambda d: d.set_index([d.region.to_numpy(), d.promo.to_numpy()]),
    "empty rows": lambda d: d.reindex(range(-20, 80)),
    "blank rows": lambda d: d.astype(object).reindex(range(75), fill_value=" "),
    "notes column": lambda d: d.assign(notes=pd.Series({3: "checked"}), blank="", year=2024),
}


@pytest.mark.parametrize("form", FORMS)
def test_another_form_of_the_data_gives_the_same_fit(shop, form):
    formula = "sales ~ . + I(stock^2) + I(-stock):promo + factor(stock %/% 50)"
    expected, found = fs.ols(formula, shop), fs.ols(formula, FORMS[form](shop))
    pd.testing.assert_series_equal(found.params, expected.params)
    np.testing.assert_allclose(expected.predict(FORMS[form](shop)).dropna(), expected.predict(shop))


@given(st.integers(0, 10_000), st.sampled_from(["forward", "backward", "stepwise"]), st.data())
def test_order_units_and_dtype_do_not_change_the_selection(seed, direction, draw):
    data = simulated(seed, 40, [1, 0.5, 0.3, 0, 0], shared=0.5)
    units = draw.draw(st.lists(st.integers(-30, 30), min_size=6, max_size=6))
    other = ((data + 1000) * 10.0 ** np.array(units)).sample(frac=1, random_state=seed)
    other = other[draw.draw(st.permutations(data.columns.tolist()))]
    other = other.astype(draw.draw(st.sampled_from([float, object, "Float64", "double[pyarrow]"])))
    search = getattr(fs, direction)
    assert list(search("y ~ .", other).path.term[1:]) == list(search("y ~ .", data).path.term[1:])


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]"])
def test_a_sum_of_narrow_floats_is_still_aliased(dtype):
    data = simulated(0, 50, [1, 1]).assign(total=lambda d: d.x0 + d.x1)
    expected, found = fs.ols("y ~ .", data), fs.ols("y ~ .", data.astype("float32").astype(dtype))
    pd.testing.assert_series_equal(found.params, expected.params, rtol=1e-5)


def test_dates_as_numbers_count_days_in_any_unit(shop):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(shop.stock, "D")
    for unit in "s", "ns":
        fit = fs.ols("sales ~ as.numeric(day)", shop.assign(day=days.dt.as_unit(unit)))
        assert fit.params.iloc[1] == pytest.approx(fs.ols("sales ~ stock", shop).params["stock"])


def test_intervals_are_levels_in_their_own_order(shop):
    fit = fs.ols("sales ~ band", shop.assign(band=pd.cut(shop.stock, [0, 9, 50, 100, 200])))
    assert list(fit.params.index) == ["Intercept", "band[T.(9, 50]]", "band[T.(50, 100]]"]


def test_the_report_says_what_was_left_out(shop):
    shop.loc[:4, "price"] = np.nan
    data = shop.assign(empty=np.nan, almost=np.arange(72) < 3, twice=2 * shop.stock)
    fit = fs.ols("sales ~ .", data, weights=np.arange(72) != 70)
    assert "66 used, 5 dropped for missing values, 1 dropped for zero weight" in str(fit)
    assert "empty or constant: empty and almost" in str(fit)
    assert "left out: twice" in str(fit) and np.isnan(fit.params["twice"])
    assert list(data.index[~fit.used]) == [0, 1, 2, 3, 4, 70]


def test_a_column_of_ones_stays_where_it_stands_in_for_the_intercept(shop):
    found = fs.ols("sales ~ 0 + .", shop[["sales", "price"]].assign(one=1))
    assert found.params["one"] == pytest.approx(fs.ols("sales ~ price", shop).params["Intercept"])


DAYS = pd.date_range("2024-01-01", periods=6).repeat(12)
AMBIGUOUS = {
    "n/a": (["n/a", *map(str, range(71))], "mostly numbers.*'n/a'"),
    "commas": (["1,5", "2,5"] * 36, "mostly numbers.*'1,5'"),
    "money": (["$1,200", "$900"] * 36, r"mostly numbers.*\$"),
    "percent": (["12%", "15%"] * 36, "mostly numbers.*12%"),
    "units": ([f"{n % 20} kg" for n in range(72)], "mostly numbers.*kg"),
    "speeds": ([f"{n % 20} km/h" for n in range(72)], "mostly numbers.*km/h"),
    "dollars": ([f"US${n % 20}" for n in range(72)], "mostly numbers.*US"),
    "quarters": (["2020Q1", "2020Q2"] * 36, "dates.*2020Q1"),
    "digits": (["1", "2", "3"] * 24, "holds numbers as text, such as '1'.*pd.to_numeric"),
    "mixed": ([1.5, 2.5, "?"] * 24, r"mostly numbers.*'\?'"),
    "dates": (DAYS, "dates.*2024-01-01"),
    "date objects": (DAYS.date, "dates"),
    "periods": (DAYS.to_period("D"), "dates"),
    "durations": (DAYS - datetime.datetime(2024, 1, 1), "dates or times"),
    "typed dates": (DAYS.strftime("%d/%m/%Y"), "dates.*01/01/2024"),
    "spelt dates": (DAYS.strftime("%d %b %Y"), "dates.*Jan"),
    "labels": ([f"shop {chr(65 + n // 9)}{n % 9}" for n in range(72)], "row labels"),
    "stop": (["north.", "north", "south"] * 24, "'north' and 'north.'"),
    "accents": (["Zu\u0308rich", "Zürich", "Bern"] * 24, r"'Zu\\u0308rich' and 'Z\\xfcrich'"),
    "unseen space": (["no\u200brth", "north", "south"] * 24, "two ways"),
    "tab": (["no\trth", "north", "south"] * 24, "two ways"),
    "mark": (["NA", "north", "south"] * 24, "'NA', which looks like a missing value"),
    "months": (["2020 Jan", "2020 Feb"] * 36, "dates.*pd.to_datetime"),
    "case": (["North", "north", "south"] * 24, "'North' and 'north'"),
    "spaces": (["north ", "north", "south"] * 24, "'north' and 'north '"),
}


@pytest.mark.parametrize("kind", AMBIGUOUS)
def test_ambiguous_column_is_refused_until_it_is_called_a_factor(shop, kind):
    values, cause = AMBIGUOUS[kind]
    shop["odd"] = values
    with pytest.raises(fs.FormulaicSelectError, match=f"'odd'.*{cause}"):
        fs.ols("sales ~ . + odd" if re.match("dates|row labels", cause) else "sales ~ .", shop)
    assert len(fs.ols("sales ~ . + factor(odd)", shop).params) == shop["odd"].nunique() + 6
    assert len(fs.ols("sales ~ factor(odd)", shop).params) == shop["odd"].nunique()


@pytest.mark.parametrize(
    "levels",
    [
        ["1st", "2nd", "3rd"],
        ["18-24", "25-34", "35+"],
        ["May", "June", "July"],
        ["Market 1", "Market 2", "Market 3"],
        ["<=60", ">60", "60-70"],
        ["<5", ">5", "None"],
        ["A+", "A-", "A"],
        ["Jan 1 - Jan 28", "Jan 29 - Feb 25", "Feb 26 - Mar 25"],
        ["1:10", "1:20", "1:50"],
    ],
)
def test_ordinary_levels_with_digits_or_months_are_not_refused(shop, levels):
    assert len(fs.ols("sales ~ kind", shop.assign(kind=levels * 24)).params) == 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda d: d.assign(price=[np.inf, *d.price[1:]]), "'price' holds inf"),
        (lambda d: d.assign(price=d.price * 1e200), "'price' holds"),
        (lambda d: d.assign(price=d.price * 1e-200), "'price' is too small"),
        (lambda d: d.assign(price=d.price * 1j), "neither numbers nor levels"),
        (lambda d: d.assign(price=[[n] for n in range(72)]), "'price' holds values"),
        (lambda d: d.assign(sales=d.region), "response 'sales' is not numeric"),
        (lambda d: d.assign(sales=3), "constant"),
        (lambda d: d.rename(columns={"stock": "price"}), "More than one column.*'price'"),
        (lambda d: d[:0], "at least 2 complete rows"),
        (lambda d: d.to_numpy(), "DataFrame, not a ndarray"),
    ],
)
def test_bad_data_is_refused(shop, spoil, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.ols("sales ~ .", spoil(shop))


def test_weights_in_a_series_follow_its_index(shop):
    expected = fs.ols("sales ~ price", shop, weights="stock").rss
    assert fs.ols("sales ~ price", shop, weights=shop.stock[::-1]).rss == pytest.approx(expected)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ("Stock", "mean 'stock'"),
        ("region", "numbers"),
        ([1, 2], "72 rows"),
        (-np.ones(72), "not -1"),
    ],
)
def test_bad_weights_are_refused(shop, weights, cause):
    with pytest.raises(fs.FormulaicSelectError, match=f"weights.*{cause}"):
        fs.ols("sales ~ price", shop, weights=weights)


def test_integers_that_no_float_or_frame_can_hold_are_refused(mtcars):
    huge = mtcars.assign(hp=pd.Series([10**400, *range(31)], mtcars.index, dtype=object))
    with pytest.raises(fs.FormulaicSelectError, match=r"'hp' holds a number beyond"):
        fs.ols("mpg ~ hp", huge)
    wide = pl.from_pandas(mtcars).with_columns(pl.col("hp").cast(pl.Int128))
    with pytest.raises(fs.FormulaicSelectError, match="Cast that column to Float64"):
        fs.ols("mpg ~ hp", wide)
