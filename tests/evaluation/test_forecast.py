import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.render.style import Style
from formulaic_select.reports.forecast import forecast_verdict
from tests.helpers import arrays, simulated

SLOPES = np.full(40, 40**-0.5)  # on uncorrelated columns, the best R² is 0.5


def mean_forecast(frames, rows, **options):
    return pd.concat(
        fs.learnability("y ~ .", own, **options).forecast(rows) for own in frames
    ).mean()


def best_ridge(rows, slopes, shared):
    """The mean R² of ridge at its best penalty, from the known covariance."""
    covariance, scores = shared + (1 - shared) * np.eye(len(slopes)), []
    for seed in range(30):
        x, y = (own - own.mean(axis=0) for own in arrays(simulated(seed, rows, slopes, shared)))
        u, singular, turned = np.linalg.svd(x, full_matrices=False)
        shrunk = singular / (singular**2 + np.geomspace(1, 1e4, 30)[:, None]) * (y @ u)
        misses = shrunk @ turned - slopes
        scores.append(np.min(np.sum(misses @ covariance * misses, axis=1)))
    return 1 - (1 + np.mean(scores)) * (1 + 1 / rows) / (1 + slopes @ covariance @ slopes)


@pytest.mark.parametrize(
    ("rows", "slopes", "shared"),
    [(100, SLOPES, 0), (100, np.full(120, 0.15), 0), (60, np.full(100, 0.02), 0.5)],
)
def test_forecast_is_what_ridge_then_reaches(rows, slopes, shared):
    now, then = (best_ridge(own, slopes, shared) for own in (rows, 5 * rows))
    found = mean_forecast((simulated(seed, rows, slopes, shared) for seed in range(25)), 5 * rows)
    assert found.gain == pytest.approx(then - now, rel=0.3, abs=0.025)
    assert found.lower < then - now < found.upper


def test_spectra_are_learnt_from_few_rows():
    """Their columns vary in a dozen directions, and hardly at all in the other ninety."""
    meat, formula = fs.load_dataset("tecator").drop_duplicates(), "fat ~ . - water - protein"
    pilot = meat.sample(60, random_state=0)
    rest = meat.drop(pilot.index)
    reached = (
        1 - np.mean((fs.ridge(formula, pilot, cv=5).predict(rest) - rest.fat) ** 2) / rest.fat.var()
    )
    table = fs.learnability(formula, pilot).forecast([60, 300])
    assert table.score[60] == pytest.approx(reached, abs=0.06) and table.gain[300] < 0.05


def test_with_plenty_of_rows_the_gain_is_that_of_least_squares():
    found = fs.learnability("y ~ .", simulated(0, 4000, SLOPES))
    expected = (1 - found.estimate) * 41 * (1 / 4000 - 1 / 8000)
    assert found.forecast(10**9).score.iloc[0] == pytest.approx(found.estimate, abs=0.002)
    assert found.forecast().gain[8000] == pytest.approx(expected, rel=0.05)


def test_a_classifiers_gain_is_in_accuracy():
    def classes(seed, rows):
        data = simulated(seed, rows, 2 * SLOPES)
        return data.assign(y=data.y > 0)

    def accuracy(seed, rows):
        """Of the difference of the class means, which suits uncorrelated columns."""
        x, y = arrays(classes(seed, rows))
        direction = x[y].mean(axis=0) - x[~y].mean(axis=0)
        return 1 - np.arccos(0.8**0.5 * SLOPES @ direction / np.linalg.norm(direction)) / np.pi

    truth = np.mean([accuracy(seed, 750) - accuracy(seed, 150) for seed in range(20)])
    found = mean_forecast((classes(seed, 150) for seed in range(10)), 750)
    assert found.gain == pytest.approx(truth, abs=0.02)


def test_groups_count_for_the_rows_that_they_are_worth():
    data, groups = simulated(0, 100, SLOPES[:10] * 2), np.repeat(np.arange(100), 4)
    alone = fs.learnability("y ~ .", data).forecast().gain
    repeated = fs.learnability("y ~ .", data.iloc[groups], groups=groups).forecast().gain
    labelled = fs.learnability("y ~ .", data, groups=np.arange(100) // 5).forecast().gain
    assert list(repeated.index) == [800, 2000, 4000]
    np.testing.assert_allclose([repeated, labelled], [alone, alone], rtol=0.25)


def test_levels_of_one_row_are_not_promised():
    data = simulated(0, 200, [1, 1])
    rare = data.assign(g=np.minimum(np.arange(200), 40))
    common = data.assign(g=np.arange(200) % 41)
    gains = [
        fs.learnability("y ~ x0 + x1 + C(g)", own).forecast(1000).gain[1000]
        for own in (rare, common)
    ]
    assert gains[0] < 0.01 and gains[1] > 0.04


def test_noise_is_promised_nothing():
    results = [fs.learnability("y ~ .", simulated(seed, 80, np.zeros(20))) for seed in range(20)]
    table = pd.concat(result.forecast(400) for result in results)
    assert table.gain.median() < 0.01 and (table.lower < 0.01).mean() >= 0.9
    assert np.mean(["no gain is forecast" in str(result) for result in results]) >= 0.85


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(12, 90), st.integers(0, 60), st.sampled_from([0, 0.05, 1, 1e4]), st.booleans())
def test_forecast_rises_from_today_and_stays_under_the_ceiling(rows, columns, slope, has_classes):
    data = simulated(rows, rows, np.full(columns, slope), shared=0.3)
    result = fs.learnability(
        "y ~ .", data.assign(y=data.y > data.y.median()) if has_classes else data
    )
    table = result.forecast([rows, 2 * rows, 7 * rows, 10**14])
    assert (table.iloc[0, 1:] == 0).all() and (table.diff()[1:] >= -1e-12).all(axis=None)
    assert table.eval("0 <= lower <= gain <= upper").all()
    assert result.baseline <= table.score.min() and table.score.max() <= result.estimate + 1e-12
    assert (table.score.iloc[0] + table.upper <= result.interval[1] + 1e-12).all()
    if (gain := table.gain[7 * rows]) > table.gain[2 * rows] + 1e-9:
        assert result.rows_for(gain) == 7 * rows
    assert result.rows_for(table.gain.iloc[-1] + 1e-3) is None and result.rows_for(0) == rows


@pytest.mark.parametrize(
    ("method", "argument", "cause"),
    [("forecast", 20, "32 or more"), ("forecast", [64.5], "whole"), ("rows_for", 5, "from 0 to 1")],
)
def test_bad_arguments_are_refused(mtcars, method, argument, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        getattr(fs.learnability("mpg ~ wt", mtcars), method)(argument)


def test_plot_goes_on_into_the_forecast():
    result = pickle.loads(pickle.dumps(fs.learnability("y ~ .", simulated(0, 40, [1, 1, 1]))))
    axes, last = result.plot().axes[0], result.forecast().loc[400]
    (line,) = (own for own in axes.lines if own.get_linestyle() == ":")
    np.testing.assert_allclose(line.get_xydata()[-1], [400, last.score])
    corners = axes.collections[0].get_paths()[0].vertices
    heights = corners[np.isclose(corners[:, 0], 400), 1] - (last.score - last.gain)
    np.testing.assert_allclose([heights.min(), heights.max()], [last.lower, last.upper])


def sentence(report):
    return forecast_verdict(report._lineup, Style())


@pytest.mark.parametrize("models", [["ridge"], ["full"]])
def test_sentence_table_and_forecast_agree(models):
    report = fs.compare("y ~ .", simulated(0, 150, SLOPES), models=models, cv=5)
    ceiling, reached = report.learnability, report.cv.summary.r2.max()
    _, gain, lower, upper = ceiling.forecast().loc[750]
    most = ceiling.interval[1] - reached
    assert sentence(report) == (
        f"Five times the rows would add about {gain:.3f} to R², of at most {most:.3f}."
    )
    row = f"{reached:.3f} {gain:.3f} [{lower:.3f}, {upper:.3f}] {ceiling.estimate:.3f}"
    assert row in " ".join(report.to_text(sections=["learnability"]).split())
    assert reached + gain <= ceiling.estimate and upper <= most


@pytest.mark.parametrize(
    ("formula", "data", "options", "words"),
    [
        ("y ~ .", simulated(0, 80, np.zeros(9)), {}, "More rows might add nothing to R²"),
        ("y ~ 0 + .", simulated(0, 80, [1]), {}, "no intercept"),
        ("y ~ .", simulated(0, 40, [1]), {"weights": np.r_[1e3, np.ones(39)]}, "too uneven"),
        ("y ~ .", simulated(0, 40, [1, 2], noise=0), {}, "leave a linear model's R² at 1.000"),
        ("y ~ .", simulated(0, 80, [1, 1]), {"models": {"A": "y ~ x0"}}, "More rows and terms"),
        ("y ~ .", simulated(0, 80, [1, 0, 0]), {"keep": "x0"}, "Five times the rows"),
        ("y ~ .", simulated(0, 120, SLOPES[:9] * 2), {"groups": np.arange(120) // 3}, "the groups"),
        ("y ~ .", simulated(0, 40, np.full(60, 0.025), shared=0.5), {}, "We cannot tell yet"),
    ],
)
def test_sentence_promises_only_what_it_can(formula, data, options, words):
    found = sentence(fs.compare(formula, data, **{"models": ["ridge"], "cv": 5, **options}))
    assert words in found and not re.search(r"\. [A-Z]", found)


def test_a_lucky_score_keeps_the_gain_out_of_the_report_but_not_the_forecast():
    meat, formula = fs.load_dataset("tecator").drop_duplicates()[:60], "fat ~ . - water - protein"
    report = fs.compare(formula, meat, models=["ridge"], cv=fs.LeaveOneOut())
    assert report.learnability.estimate == report.cv.summary.r2["ridge"]
    assert "Five times" not in sentence(report) and "Gain" not in str(report)
    table = report.learnability.forecast()
    assert (table.gain.diff()[1:] > 0).all() and table.gain[300] > 0.005 and table.score[600] < 0.99


def test_section_and_sentence_are_left_out_where_they_say_nothing():
    data = simulated(0, 14, np.zeros(200))
    counts = simulated(0, 50, [1]).assign(y=lambda own: np.exp(own.y).round())
    for report in (
        fs.compare("y ~ .", data, models=["ridge"], cv=3),
        fs.compare("y ~ .", counts, models=["full"], family="poisson", cv=3),
    ):
        assert "Learnability" not in str(report) and not sentence(report)
