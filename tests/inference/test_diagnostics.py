"""The four plots. tests/reference/test_errors.py checks the numbers against R."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from matplotlib.text import Text
from scipy import special, stats

import formulaic_select as fs


def test_a_quasi_family_scales_the_diagnostics_as_r_does(mtcars):
    """rstudent and cooks.distance of glm(hp ~ wt, quasipoisson, mtcars)."""
    row = fs.glm("hp ~ wt", mtcars, family="quasipoisson").diagnostics.loc["Maserati Bora"]
    assert row[["studentized", "cooks_distance"]].tolist() == pytest.approx(
        [3.478406, 0.1799152], rel=1e-4
    )


def test_the_worst_rows_are_labelled_and_no_label_covers_another(mtcars):
    figure = fs.ols("mpg ~ wt + hp", mtcars).plot_diagnostics()
    figure.canvas.draw()
    theirs = smf.ols("mpg ~ wt + hp", mtcars).fit()
    distances = theirs.get_influence().summary_frame().cooks_d
    residuals, normal, _, leverage = figure.axes
    for axes, badness in (residuals, theirs.resid.abs()), (leverage, distances):
        assert {label.get_text() for label in axes.texts} == set(badness.nlargest(3).index)
    for label in residuals.texts:
        row = label.get_text()
        assert label.xy == pytest.approx((theirs.fittedvalues[row], theirs.resid[row]))
    for axes in figure.axes:
        boxes = [Text.get_window_extent(label) for label in axes.texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    quantiles = stats.norm.ppf((np.arange(32) + 0.5) / 32)
    np.testing.assert_allclose(
        normal.lines[0].get_xdata()[np.argsort(normal.lines[0].get_ydata())], quantiles
    )


def test_the_contours_are_where_cooks_distance_has_their_value(mtcars):
    lines = fs.ols("mpg ~ wt + hp", mtcars).plot_diagnostics().axes[3].lines[1:]
    for line, distance in zip(lines, [0.5, 0.5, 1, 1], strict=True):
        leverage, residual = line.get_data()
        np.testing.assert_allclose(residual**2 * leverage / (3 * (1 - leverage)), distance)


def test_a_right_logistic_model_has_a_flat_trend():
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 1000)
    data = pd.DataFrame({"x": x, "y": random.binomial(1, special.expit(x - 1))})
    axes = fs.glm("y ~ x", data, family="binomial").plot_diagnostics().axes[0]
    theirs = smf.glm("y ~ x", data, family=sm.families.Binomial()).fit()
    points, trend = axes.lines[:2]
    np.testing.assert_allclose(points.get_xdata(), special.logit(theirs.fittedvalues), atol=1e-6)
    np.testing.assert_allclose(points.get_ydata(), theirs.resid_pearson, atol=1e-6)
    assert np.abs(trend.get_ydata()).max() < 0.2
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Linear predictor", "Pearson residual")


def test_a_row_that_the_fit_passes_through_has_no_distance(mtcars):
    fit = fs.ols("mpg ~ wt + factor(carb) + offset(qsec)", mtcars)
    table = fit.diagnostics
    assert set(table.index[table.cooks_distance.isna()]) == {"Ferrari Dino", "Maserati Bora"}
    np.testing.assert_allclose(table.fitted + table.residual, mtcars.mpg)
    assert len(fit.plot_diagnostics().axes[3].lines[0].get_xdata()) == 30


def test_a_perfect_fit_has_no_worst_row(mtcars):
    fit = fs.ols("y ~ wt", mtcars.assign(y=0.1 + 3 * mtcars.wt))
    assert fit.diagnostics[["studentized", "cooks_distance"]].isna().all(axis=None)
    assert "influence" not in fit.checks and not fit.plot_diagnostics().axes[3].texts


def test_copies_share_a_label_and_long_labels_stay_apart(mtcars):
    data = pd.concat({"first of two batches": mtcars, "second": mtcars})
    figure = fs.ols("mpg ~ wt + hp", data).plot_diagnostics()
    figure.canvas.draw()
    worst = smf.ols("mpg ~ wt + hp", mtcars).fit().resid.abs().nlargest(3).index
    found = {" ".join(label.get_text().split()) for label in figure.axes[0].texts}
    assert {label.split(", ")[1] for label in found} == set(worst)
    for axes in figure.axes:
        boxes = [Text.get_window_extent(label) for label in axes.texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_many_rows_leave_readable_leverages_and_no_negative_root():
    random = np.random.default_rng(0)
    x = random.exponential(size=50_000)
    data = pd.DataFrame({"x": x, "y": random.binomial(1, special.expit(6 * x - 4))})
    figure = fs.glm("y ~ x", data, family="binomial").plot_diagnostics()
    figure.canvas.draw()
    assert figure.axes[2].lines[1].get_ydata().min() >= 0
    ticks = [label.get_window_extent().padded(3) for label in figure.axes[3].get_xticklabels()]
    assert not any(one.overlaps(other) for one, other in combinations(ticks, 2))
