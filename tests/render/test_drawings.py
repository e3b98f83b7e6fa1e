"""What each plot draws, against the numbers that its result gives."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.text import Annotation
from numpy.testing import assert_allclose

import formulaic_select as fs
from tests.helpers import simulated

CARS = fs.load_dataset("mtcars")
UNITS = CARS.std().drop("mpg") / CARS.mpg.std()


@pytest.fixture(scope="module")
def report():
    return fs.compare("mpg ~ .", CARS, cv=5)


def panel(figure, title):
    (axes,) = [axes for axes in figure.axes if axes.get_title("left").startswith(title)]
    return axes


def texts(artists):
    return [artist.get_text() for artist in artists]


def dots(axes):
    """The rows' names, and for each series an array of rows by (estimate, lower, upper)."""
    points = [line for line in axes.lines if line.get_linestyle() == "None"]
    bars = [found for found in axes.collections if isinstance(found, LineCollection)]
    series = []
    for line, bar in zip(points, bars, strict=True):
        assert np.round(line.get_ydata()).tolist() == list(axes.get_yticks())
        ends = [ends[:, 0] if len(ends) == 2 else [np.nan] * 2 for ends in bar.get_segments()]
        series.append(np.column_stack([line.get_xdata(), ends]))
    return texts(axes.get_yticklabels()), series


def around(estimates, half_widths):
    return np.column_stack([estimates, estimates - half_widths, estimates + half_widths])


def line_styled(axes, style):
    (line,) = [line for line in axes.lines if line.get_linestyle() == style]
    return line


def has_line(axes, x, y):
    wanted = np.column_stack([x, y])
    drawn = [line.get_xydata() for line in axes.lines]
    return any(line.shape == wanted.shape and np.allclose(line, wanted) for line in drawn)


def intervals(fit):
    return fit.inference()[["lower", "upper"]]


def assert_coefficients(axes, fits):
    names, series = dots(axes)
    low, high = axes.get_xlim()
    for drawn, fit in zip(series, fits, strict=True):
        estimates = (fit.params * UNITS).reindex(names)
        assert_allclose(drawn[:, 0], estimates)
        assert estimates.dropna().between(low, high).all()
        if hasattr(fit, "penalty"):
            assert np.isnan(drawn[:, 1:]).all()
        else:  # a very long interval is cut, but only out of sight
            ends = intervals(fit).mul(UNITS, axis=0).reindex(names)
            assert_allclose(drawn[:, 1:].clip(low, high), ends.clip(low, high))


def assert_ceiling(axes, learnability):
    assert_allclose(line_styled(axes, "--").get_ydata(), learnability.estimate)
    (band,) = axes.patches
    heights = band.get_patch_transform().transform(band.get_path().vertices)[:, 1]
    assert_allclose([heights.min(), heights.max()], learnability.interval)


def test_a_fit_draws_its_coefficients_and_intervals(report):
    assert_coefficients(report.full.plot().axes[0], [report.full])


def test_a_table_draws_each_fit_under_its_own_name(report):
    fits = {"Mine": fs.ols("mpg ~ qsec + wt", CARS), "Found": report.backward, "L2": report.ridge}
    axes = fs.table(fits).plot().axes[0]
    assert_coefficients(axes, fits.values())
    legend = axes.get_legend()
    assert texts(legend.get_texts()) == list(fits)
    colours = [line.get_color() for line in legend.get_lines()]
    assert colours == [line.get_color() for line in axes.lines[:3]] and len(set(colours)) == 3


def test_the_comparison_draws_coefficients_paths_and_scores(report):
    figure = report.plot()
    axes = panel(figure, "Coefficients")
    names = texts(axes.get_legend().get_texts())
    assert_coefficients(axes, [getattr(report, name.lower()) for name in names])

    axes = panel(figure, "The searches")
    for path in report.forward.path, report.backward.path:
        assert has_line(axes, path.df, path.criterion)
        assert has_line(axes, path.df[-1:], path.criterion[-1:])

    axes, table = panel(figure, "Prediction"), report.cv.summary
    labels = [label.split("\n") for label in texts(axes.get_xticklabels())]
    assert len(labels) == len(table) - 1
    for position, ((name, printed), bar) in enumerate(zip(labels, axes.containers, strict=True)):
        row, (point, _, (stem,)) = table.loc[name.lower()], bar
        assert float(printed) == pytest.approx(row.r2, abs=1e-3)
        assert_allclose(point.get_xydata(), [[position, row.r2]])
        error = row.se / table.mse["null"]
        assert_allclose(stem.get_segments()[0][:, 1], [row.r2 - error, row.r2 + error])
    assert_ceiling(axes, report.learnability)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_search_draws_and_names_each_coefficients_path(report, direction):
    search = getattr(report, direction)
    axes = search.plot().axes[0]
    paths = search.coefficient_path.drop(columns="Intercept").fillna(0.0)
    labelled = {label.get_text(): label.xy[1] for label in axes.findobj(Annotation)}
    for name in paths:
        path = paths[name] * UNITS[name]
        assert has_line(axes, path.index, path)
        assert labelled[name] == pytest.approx(path.iloc[-1] or path.iloc[0])


def test_ridge_draws_its_curve_its_paths_and_the_chosen_penalty(report):
    ridge, figure = report.ridge, report.ridge.plot()
    for axes in figure.axes:
        assert_allclose(line_styled(axes, ":").get_xdata(), ridge.penalty)
    axes, curve = panel(figure, "Error"), ridge.curve[ridge.curve.index > 0]
    assert has_line(axes, curve.index, curve.mse)
    (band,) = axes.findobj(PolyCollection)
    x, y = band.get_paths()[0].vertices.T
    edges = [(y[x == penalty].min(), y[x == penalty].max()) for penalty in curve.index]
    assert_allclose(edges, around(curve.mse, curve.se)[:, 1:])
    paths = ridge.coefficient_path.loc[curve.index[::-1]]
    for name, unit in UNITS.items():
        assert has_line(panel(figure, "Shrinkage"), paths.index, paths[name] * unit)


def test_learnability_draws_the_curve_under_the_ceiling(report):
    axes, curve = report.learnability.plot().axes[0], report.learnability.learning_curve
    assert has_line(axes, curve.index, curve.r2)
    assert_ceiling(axes, report.learnability)


def test_cross_validation_draws_errors_and_frequencies():
    result = fs.cross_validate("mpg ~ wt + hp + qsec + am", CARS[:26], cv=5, test=CARS[26:])
    figure = result.plot()
    names, (resampled, tested) = dots(panel(figure, "Error"))
    table = result.summary.loc[[name.lower() for name in names]]
    assert_allclose(resampled, around(table.mse, table.se))
    assert_allclose(tested[:, 0], table.test_mse)
    names, series = dots(panel(figure, "How often"))
    assert_allclose(np.array(series)[:, :, 0].T, result.selection_frequency.loc[names])


def test_the_selection_study_draws_bias_spread_and_selection():
    study = fs.selection_study(coefficients=[1, 0.2, 0], rows=40, correlation=0.5, runs=6)
    figure, table = study.plot(), study.coefficients
    axes = panel(figure, "Bias")
    names, series = dots(axes)
    unit = np.sqrt(table.loc["full"].variance[names])
    for model, drawn in zip(texts(axes.get_legend().get_texts()), series, strict=True):
        own = table.loc[model.lower()].loc[names]
        assert_allclose(drawn, around(own.bias / unit, np.sqrt(own.variance) / unit))
    names, series = dots(panel(figure, "Selection"))
    for model, drawn in zip(["forward", "backward"], series, strict=True):
        assert_allclose(drawn[:, 0], table.loc[model].selected[names])


def test_the_resampling_study_draws_regrets_in_percent():
    study = fs.resampling_study("y ~ .", simulated(0, 50, [0.5, 0.2]), runs=2)
    names, (drawn,) = dots(study.plot().axes[0])
    table = 100 * study.summary.loc[names]
    assert_allclose(drawn, around(table.regret, 1.96 * table.regret_se))


def test_a_separated_coefficient_is_not_drawn(shop):
    sold = shop.assign(promo=shop.promo | (shop.region == "west"))
    axes = fs.glm("promo ~ price + region", sold, family="binomial").plot().axes[0]
    names, (drawn,) = dots(axes)
    assert [name for name, row in zip(names, drawn, strict=True) if np.isnan(row[0])] == [
        "region: west"
    ]
    assert "Infinite ones are left out" in axes.get_xlabel()


def test_long_names_of_models_do_not_overlap_and_absent_intervals_are_not_claimed():
    models = {f"A rather long name for model {j}": "ridge" for j in range(5)}
    figure = fs.compare("mpg ~ wt + hp", CARS, models=models, cv=3).plot()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in panel(figure, "Prediction").get_xticklabels()]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
    assert panel(figure, "Coefficients").get_xlabel() == "In standard units"


def test_two_classes_draw_accuracy_above_the_null_models(shop):
    report = fs.compare("promo ~ sales + price", shop, family="binomial", models=["full"], cv=3)
    axes, accuracy = panel(report.plot(), "Prediction"), report.cv.summary.accuracy
    assert_allclose(axes.containers[0][0].get_xydata()[0, 1], accuracy["full"])
    assert has_line(axes, [0, 1], [accuracy["null"]] * 2)
    assert texts(axes.get_legend().get_texts())[0] == "Null model"
    assert_ceiling(axes, report.learnability)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_penalty_that_is_a_power_of_ten_is_marked(mtcars):
    for axes in fs.ridge("mpg ~ .", mtcars, penalty=100).plot().axes:
        (mark,) = (line for line in axes.lines if line.get_linestyle() == ":")
        assert list(mark.get_xdata()) == [100, 100] and axes.xaxis_inverted()


def test_a_factor_of_many_levels_does_not_crowd_out_a_number():
    random, site = np.random.default_rng(0), np.arange(300) % 30
    data = pd.DataFrame({"x": random.normal(size=300), "site": site})
    data["y"] = 0.01 * data.x + 10 * random.normal(size=30)[site] + 0.01 * random.normal(size=300)
    (axes,) = fs.ols("y ~ factor(site) + x", data).plot().axes
    assert "x" in [label.get_text() for label in axes.get_yticklabels()]
