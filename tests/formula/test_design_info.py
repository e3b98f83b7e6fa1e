"""A fit's DesignInfo, against patsy's own reading of the formula."""

import pickle

import numpy as np
import patsy
import pytest

import formulaic_select as fs


@pytest.mark.parametrize(
    "right",
    [
        "region * promo + price",
        "0 + region:promo + region:price",
        "C(region, Sum) + cr(price, df=4, constraints='center')",
        "cc(price, df=3) + cr(stock, df=3)",
        "te(cr(price, df=3), cc(stock, df=3), constraints='center')",
    ],
)
def test_columns_are_those_of_patsys_own_formula(shop, right):
    fit = pickle.loads(pickle.dumps(fs.ols(f"sales ~ {right}", shop)))
    (found,) = patsy.build_design_matrices([fit.design_info], shop[5:9], return_type="dataframe")
    expected = patsy.dmatrix(right, shop, return_type="dataframe")[5:9]
    assert list(found) == list(fit.params.index)
    np.testing.assert_allclose(found[list(expected)], expected, atol=1e-12)


def test_patsy_drops_a_row_with_a_gap_and_a_new_level_is_refused(shop):
    info = fs.ols("sales ~ region + cr(price, df=3)", shop).design_info
    new = shop[:3].assign(region=[None, "east", "west"], price=[1.0, np.nan, 2.0])
    assert list(patsy.dmatrix(info, new, return_type="dataframe").index) == [2]
    with pytest.raises(fs.FormulaicSelectError, match="'moon'"):
        patsy.dmatrix(info, {"region": "moon", "price": 1.0})


def test_a_column_may_be_named_like_a_term(shop):
    fit = fs.ols("sales ~ Intercept + price", shop.rename(columns={"stock": "Intercept"}))
    assert fit.design_info.term_names == ["Intercept", "`Intercept`", "price"]
