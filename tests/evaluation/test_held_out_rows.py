"""Held-out predictions, their calibration, and the rows that make most of the error."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit

import formulaic_select as fs
from tests.helpers import simulated


def summary(report):
    return " ".join(report.to_text(sections=["summary"]).split())


def test_predictions_are_the_refits_averaged_over_the_repeats(mtcars):
    formula, scheme = "mpg ~ wt + offset(-hp / 30)", fs.KFold(4, repeats=2, seed=1)
    expected = 0 * mtcars.mpg
    for train, test in scheme.split(mtcars):
        predicted = fs.ols(formula, mtcars.iloc[train]).predict(mtcars.iloc[test])
        expected = expected.add(predicted / 2, fill_value=0)
    found = fs.cross_validate(formula, mtcars, models=["full"], cv=scheme)
    np.testing.assert_allclose(found.predictions["full"], expected[mtcars.index])
    drawn = found.plot_calibration().axes[0].lines[0].get_xydata()
    np.testing.assert_allclose(drawn, np.c_[expected[mtcars.index], mtcars.mpg])


def test_a_row_that_is_never_held_out_has_no_prediction(mtcars):
    found = fs.cross_validate("mpg ~ wt", mtcars, models=["full"], cv=TimeSeriesSplit(3))
    assert found.predictions["full"].isna().tolist() == [True] * 8 + [False] * 24


def test_calibration_and_its_curves_are_those_of_the_predictions():
    pima = fs.load_dataset("pima")
    found, y = fs.cross_validate("type ~ .", pima, models=["full"], cv=7), pima["type"] == "Yes"
    chances, row = found.predictions["full"], found.summary.loc["full"]
    refit = sm.Logit(y, sm.add_constant(special.logit(chances))).fit(disp=0)
    assert row.calibration_slope == pytest.approx(refit.params["full"])
    assert row.brier == pytest.approx(brier_score_loss(y, chances))
    calibration, roc = (axes.lines[0].get_xydata() for axes in found.plot_calibration().axes)
    observed, predicted = calibration_curve(y, chances, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(calibration, np.c_[predicted, observed])
    area = np.diff(roc[:, 0]) @ (roc[1:, 1] + roc[:-1, 1]) / 2
    assert area == pytest.approx(roc_auc_score(y, chances))


@pytest.mark.parametrize("column", ["x1", "y"])
def test_a_mistyped_row_is_named_and_no_advice_rests_on_it(column):
    data = simulated(0, 200, [0.5, 0.5]).rename(index="id{}".format)
    clean = summary(fs.compare("y ~ .", data, cv=5))
    assert "To predict" in clean and "held-out error" not in clean
    data.loc["id77", column] = 4000
    text = summary(fs.compare("y ~ .", data, cv=5))
    assert "Row id77 makes most of the held-out error" in text
    assert "To predict" not in text and "rows would" not in text


def test_small_clean_samples_seldom_have_a_dominant_row():
    reports = (
        fs.cross_validate("y ~ .", simulated(s, 20, [1]), models=["full"], cv=4) for s in range(40)
    )
    assert sum("held-out error" in summary(report) for report in reports) <= 1
