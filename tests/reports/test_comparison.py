import pickle

import numpy as np
import pytest

import formulaic_select as fs
from tests.helpers import needs_latex, pdf_text, simulated


def prose(result):
    return " ".join(str(result).split())


def test_mtcars_report_says_how_the_searches_disagree(mtcars):
    report = fs.compare("mpg ~ .", mtcars)
    gap = report.forward.aic - report.backward.aic
    assert "forward keeps wt, cyl and hp, while backward keeps wt, qsec and am" in prose(report)
    assert f"backward's AIC is better by only {gap:.2f}" in prose(report)
    row = report.disagreement.loc["hp"]
    assert (row.selected_by, row.stand_in) == ("forward", "qsec")
    assert row.correlation == pytest.approx(mtcars.hp.corr(mtcars.qsec))


def test_its_parts_are_what_the_separate_calls_give(shop):
    options = {"weights": "stock", "seed": 3}
    report = fs.compare("sales ~ .", shop, **options)
    for name in "forward", "backward", "ridge":
        assert str(getattr(report, name)) == str(getattr(fs, name)("sales ~ .", shop, **options))
    assert str(report.cv) == str(fs.cross_validate("sales ~ .", shop, **options))
    alone = fs.learnability("sales ~ .", shop, **options)
    assert report.learnability.estimate == alone.estimate
    assert report.statistics.loc["aic", "forward"] == report.forward.aic


def test_wide_data_has_no_full_model_and_counts_what_it_leaves_off():
    data = simulated(0, 40, np.r_[4, np.zeros(299)]).assign(twin=lambda own: -own.x0)
    report = fs.compare("y ~ .", data, cv=3)
    assert report.full is report.bias is None and "There is no full model" in prose(report)
    assert report.coefficients.count().tolist() == [0, 2, 2, 302]
    assert "what a ridge leaves" in prose(report) and "300 more coefficients" in prose(report)
    assert "identical to others, which would do as well: x0 to twin" in prose(report)


def test_what_more_rows_buy_is_not_confused_by_weights_or_a_missing_intercept():
    data = simulated(0, 100, [1], noise=np.tile([1, 0.1], 50))
    weighted = fs.compare("y ~ .", data, weights=np.tile([1, 100], 50), cv=fs.LeaveOneOut())
    assert "too uneven" in prose(weighted) and "would add" not in prose(weighted)
    assert "would add" in prose(fs.compare("y ~ .", data, weights=np.tile([1, 2], 50)))
    assert "more rows would" not in prose(fs.compare("y ~ 0 + .", data.assign(y=data.y + 9)))


def test_groups_get_clustered_stars_and_never_ordinary_ones(shop):
    options = {"groups": np.arange(72) // 3, "cv": 3}
    text = prose(fs.compare("sales ~ .", shop, **options))
    assert "***" in text and "in 24 groups" in text and "cluster-robust (CR2)" in text
    text = prose(fs.compare("sales ~ .", shop, vcov="ordinary", **options))
    assert "*" not in text and "not independent" in text


CORNERS = {
    "no intercept": ("y ~ 0 + .", simulated(0, 20, [1, 0]), {"cv": fs.LeaveOneOut()}),
    "noise": ("y ~ .", simulated(1, 60, [0, 0]), {"criterion": "bic"}),
    "perfect": ("y ~ .", simulated(0, 20, [1, 0], noise=0), {"criterion": "cp"}),
    "aliased": ("y ~ . + I(x0 + x1)", simulated(0, 20, [1, 1]), {"criterion": "p_value"}),
    "five rows": ("y ~ .", simulated(0, 5, [1, 0]), {"criterion": "aicc"}),
    "wide": ("y ~ .", simulated(0, 12, np.ones(30)), {"cv": fs.Bootstrap(4)}),
    "one split": (
        "y ~ .",
        simulated(0, 30, [1, 0]),
        {"cv": fs.MonteCarlo(repeats=1), "criterion": "cv"},
    ),
    "tiny units": ("y ~ .", simulated(0, 30, [1, 0]) * 1e-60, {"criterion": "adj_r2"}),
}


@pytest.mark.parametrize("corner", CORNERS)
def test_every_part_prints_plots_and_pickles_in_every_corner(corner):
    formula, data, options = CORNERS[corner]
    report = fs.compare(formula, data, **options)
    for result in filter(
        None, [report, report.backward, report.ridge, report.cv, report.learnability]
    ):
        text = str(result)
        assert max(map(len, text.splitlines())) <= 100 and "nan" not in text
        assert str(pickle.loads(pickle.dumps(result))) == text
        assert "<table" in result._repr_html_() and "|" in result.to_markdown()
        result.plot().draw_without_rendering()


@needs_latex
def test_every_kind_of_result_compiles(mtcars, tmp_path):
    results = [
        fs.compare("mpg ~ .", mtcars, test=mtcars),
        fs.ridge("mpg ~ .", mtcars, rule="1se"),
        fs.learnability("am ~ .", mtcars, metric="accuracy"),
        fs.selection_study(coefficients=[1, 0.2, 0], runs=3),
        fs.resampling_study("mpg ~ .", mtcars, runs=2),
    ]
    for result in results:
        assert str(result).splitlines()[0] in pdf_text(result.to_latex(standalone=True), tmp_path)
        assert result.plot().axes[0].has_data()
