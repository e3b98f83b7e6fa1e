"""The answers that expressions.R recorded."""

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from tests.helpers import ROOT

FOLDER = ROOT / "tests" / "reference"
ANSWERS = pd.read_csv(FOLDER / "expressions.csv", keep_default_na=False)


def cases(*kinds):
    chosen = ANSWERS[ANSWERS.kind.isin(kinds)]
    return [pytest.param(case, id=case.right) for case in chosen.itertuples()]


def numbers(text):
    return np.array(text.replace("NA", "nan").split(), dtype=float)


@pytest.fixture(scope="module")
def rows():
    kinds = {
        "size": pd.CategoricalDtype(["small", "medium", "large"]),
        "rank": pd.CategoricalDtype(["low", "mid", "high"], ordered=True),
    }
    return pd.read_csv(FOLDER / "expression_rows.csv", dtype=kinds, parse_dates=["day"])


@pytest.mark.parametrize("case", cases("carried", "remembered"))
def test_expression_means_what_it_does_in_r(case, rows):
    with np.errstate(all="raise"):
        fit = fs.ols(f"y ~ {case.right}", rows[6:] if case.kind == "carried" else rows)
        together = fit.predict(rows[:6])
        # A row alone has one level, its categories are text, and a gap is all of a column.
        alone = [fit.predict(pd.DataFrame([rows.loc[j].to_dict()])).iloc[0] for j in (1, 2, 3)]
    assert (fit.nobs, fit.rss) == (case.nobs, pytest.approx(case.rss, rel=1e-8))
    np.testing.assert_allclose(fit.params, numbers(case.coefficients), rtol=1e-7, atol=1e-9)
    np.testing.assert_allclose(together, numbers(case.predicted), rtol=1e-7)
    np.testing.assert_allclose(alone, numbers(case.predicted)[1:4], rtol=1e-7)


@pytest.mark.parametrize("case", cases("refused"))
def test_what_is_not_imitated_is_refused(case, rows):
    with pytest.raises(fs.FormulaicSelectError) as refusal:
        fs.ols(f"y ~ {case.right}", rows)
    assert "backticks" not in str(refusal.value)
