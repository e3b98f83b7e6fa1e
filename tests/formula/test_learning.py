"""What expressions see, which rows go, and what a Spec keeps."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import formulaic_select as fs
from formulaic_select.formula.design.construction import learn_spec
from formulaic_select.formula.design.new_rows import encode
from tests.helpers import simulated


@pytest.fixture
def gappy(shop):
    shop.loc[[3, 20], "sales"] = np.nan
    shop.loc[[3, 7, 8], "price"] = np.nan
    shop.loc[9, "region"] = None
    return shop


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("price.fillna(0)", lambda d: d.price.fillna(0)),
        ("price.isna()", lambda d: d.price.isna()),
        ("stock.shift(1)", lambda d: d.stock.shift(1)),
        ("log(price).diff()", lambda d: np.log(d.price).diff()),
        ("np.cumsum(stock)", lambda d: d.stock.cumsum()),
        ("np.exp(stock > 50)", lambda d: np.exp(1.0 * (d.stock > 50))),
        ("stock.map({1:5, 2:6}).fillna(stock)", lambda d: d.stock.replace({1: 5, 2: 6})),
        # These fail on a missing value, and are given the other rows.
        ("price.astype(int)", lambda d: np.trunc(d.price)),
        ("np.where(price > 3, 1, 0)", lambda d: np.sign(d.price - 3).clip(0)),
        ("region.apply(lambda s: s.count('t'))", lambda d: d.region.str.count("t")),
    ],
)
def test_an_expression_sees_the_frame_as_given(gappy, term, expected):
    values = expected(gappy).astype(float)
    used = values.notna() & gappy.sales.notna()
    learnt = learn_spec(f"sales ~ {term}", gappy)
    np.testing.assert_array_equal(learnt.sample.complete, used)
    np.testing.assert_allclose(learnt.x[:, 0], values[used], rtol=1e-14)


@pytest.mark.parametrize(
    ("term", "cause"),
    [("np.log(price - 3)", "gives nan where price is"), ("price.astype(int).cumsum()", "computed")],
)
def test_python_code_does_not_skip_rows_unasked(gappy, term, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        learn_spec(f"sales ~ {term}", gappy)


def test_gaps_count_the_rows_with_a_response_that_each_variable_costs(gappy):
    formula = "sales ~ log(price) + price + region.fillna('east') + stock.shift(5)"
    sample = learn_spec(formula, gappy, weights=np.r_[np.ones(71), np.nan]).sample
    assert sample.gaps == {"price": 2, "stock.shift(5)": 4, "weights=": 1}
    assert sample.missing == 9


def test_the_callers_warnings_are_not_touched(shop):
    def noisy(values):
        warnings.warn("mind this", UserWarning, stacklevel=1)
        return values

    with pytest.warns(UserWarning, match="mind this"):
        learn_spec("sales ~ noisy(price)", shop)


def test_a_spec_holds_no_rows_and_survives_pickling():
    formula = "y ~ scale(x0) + poly(x1, 2) + ns(x0, 3) + cut(x1, 3) + cr(x1, 3) + I(x0 > mean(x0))"
    formula += " + C(x1 > 0, Treatment(True))"
    sizes = []
    for rows in 100, 5000:
        data = simulated(0, rows, [1, 1])
        learnt = learn_spec(formula, data)
        sizes.append(len(saved := pickle.dumps(learnt.spec)))
        again = encode(pickle.loads(saved), data, learnt.spec.all_terms)
        np.testing.assert_array_equal(again.x, learnt.x)
    assert sizes[1] < sizes[0] + 50


def test_a_design_that_would_not_fit_in_memory_is_refused():
    data = simulated(0, 300_000, [1]).assign(g=np.arange(300_000) % 9900)
    with pytest.raises(fs.FormulaicSelectError, match=r"\d GB.*merge rare levels"):
        learn_spec("y ~ factor(g)", data)


@pytest.mark.parametrize(
    "stored",
    [
        lambda days: days.date,
        lambda days: pd.Series(days.date, dtype=pd.ArrowDtype(pa.date32())),
        lambda days: pd.Series(days, dtype=pd.ArrowDtype(pa.timestamp("us"))),
        lambda days: pd.Series(days, dtype=object),
        lambda days: days.tz_localize("UTC"),
    ],
)
def test_dates_of_any_storage_give_days_and_years(shop, stored):
    days = pd.date_range("1970-01-01", periods=72, freq="30D")
    x = learn_spec("sales ~ as.numeric(day) + day.dt.year", shop.assign(day=stored(days))).x
    np.testing.assert_array_equal(x.T, [30 * np.arange(72), days.year])


@pytest.mark.parametrize("levels", [["low", "mid", "high"], [30, 10, 20]])
def test_an_arrow_dictionary_is_a_factor_in_its_own_order(shop, levels):
    array = pa.DictionaryArray.from_arrays([2, 1, 0, None] * 18, levels, ordered=True)
    data = shop.assign(g=pd.arrays.ArrowExtensionArray(array))
    spec, sample, *_ = learn_spec("sales ~ g", data)
    assert spec.coding.names[1:] == [f"g[T.{level}]" for level in levels[1:]]
    assert sample.missing == 18


def test_long_ids_with_a_gap_stay_apart(shop):
    ids = [15 * 10**17 + row // 2 for row in range(71)] + [None]
    frame = pl.from_pandas(shop).with_columns(id=pl.Series(ids))
    for groups in "id", frame["id"], ids:
        found = learn_spec("sales ~ price", frame, groups=groups).sample.groups
        assert found.tolist() == ids[:71]


def test_polars_without_pyarrow_says_what_to_install(shop, monkeypatch):
    def to_pandas(self):
        raise ModuleNotFoundError("pa.Table requires 'pyarrow' module to be installed")

    monkeypatch.setattr(pl.DataFrame, "to_pandas", to_pandas)
    with pytest.raises(fs.FormulaicSelectError, match="pip install pyarrow"):
        learn_spec("sales ~ price", pl.from_pandas(shop))
