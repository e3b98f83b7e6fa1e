"""What the default report shows, and what it leaves for `sections=`."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs
from tests.helpers import needs_latex, pdf_text, simulated


def prose(result, *sections, **options):
    return " ".join(result.to_text(sections=sections or None, **options).split())


@pytest.fixture(scope="module")
def report():
    return fs.compare("mpg ~ .", fs.load_dataset("mtcars"))


def test_the_default_is_short_and_all_has_every_section(report):
    assert len(str(report).splitlines()) < 100
    assert report.to_text(sections="all") == report.to_text(sections=report.section_names)
    for title in "Forward steps", "Backward path", "Where the searches disagree":
        assert title in report.to_text(sections="all") and title not in str(report)


def test_paths_stand_side_by_side_with_each_searchs_own_share(report):
    shares, up, down = report.cv.selection_frequency, report.forward.path, report.backward.path
    assert (
        f"add cyl {up.criterion[2]:.2f} {shares.forward.cyl:.0%} "
        f"drop vs {down.criterion[2]:.2f} {shares.backward.vs:.0%}"
    ) in prose(report, "paths")
    assert "hp and qsec (r = -0.71)" in prose(report, "paths")


def test_a_run_of_aliased_drops_is_one_line():
    data = simulated(0, 40, [1, 1]).eval("a = x0 + x1\nb = x0 - x1\nc = 2 * x0")
    assert re.search(r" 0 start .* 3 drop 3 aliased terms 3 ", prose(fs.backward("y ~ .", data)))
    assert "drop a (aliased)" in prose(fs.backward("y ~ . - b - c", data))


def test_a_long_path_counts_the_steps_that_it_skips():
    data = simulated(0, 300, np.ones(20))
    text = prose(fs.compare("y ~ .", data, models=["forward"], cv=2), "paths")
    assert text.count("add x") + int(re.search(r"\((\d+) more steps\)", text)[1]) == 20


def test_steps_are_the_regressions_on_the_terms_so_far(mtcars):
    formulas = ["mpg ~ wt", "mpg ~ wt + cyl", "mpg ~ wt + cyl + hp"]
    slopes = " ".join(f"{smf.ols(own, mtcars).fit().params.wt:.2f}" for own in formulas)
    search = fs.forward("mpg ~ .", mtcars)
    assert f" wt {slopes} cyl" in prose(search, "steps") and "*" not in prose(search, "steps")
    assert "(3) add hp" in search.to_html(sections=["steps"])


def test_a_shared_column_has_the_more_cautious_interval():
    data = simulated(4, 60, [1, 0.3], shared=0.5)
    found = fs.compare("y ~ x0 + x1", data, cv=2)
    tests = [found.models[name].inference().loc["x1"] for name in ("full", "forward", "backward")]
    assert tests[0].p_value < 0.05 < tests[1].p_value  # or the test would show nothing
    lower, upper = min(own.lower for own in tests), max(own.upper for own in tests)
    text = prose(found, "coefficients", digits=2)
    assert "Full, forward and backward Ridge" in text
    (ends,) = re.findall(r"x1 [\d.]+ [\d.]+ \[(\S+), (\S+)\]", text)  # and no star
    assert list(map(float, ends)) == pytest.approx([lower, upper], rel=0.05)
    legend = found.plot().axes[0].get_legend().get_texts()
    assert [own.get_text() for own in legend] == ["Full, forward and backward", "Ridge"]


def test_extra_rows_go_by_model_where_columns_are_shared():
    found = fs.compare("y ~ .", simulated(0, 200, [1, 1, 0]), criterion="bic", cv=2)
    text = prose(found, "coefficients", extra_rows={"By": ["none", "BIC", "BIC", "CV"]})
    assert "By none BIC CV" in text


@needs_latex
def test_four_models_of_awkward_numbers_stand_in_one_panel(mtcars, tmp_path):
    data = mtcars.assign(hp=mtcars.hp * 1e3, disp=mtcars.disp * 50)
    found = fs.compare("mpg ~ .", data.rename(columns={"drat": "rear axle ratio, as built"}), cv=2)
    assert found.to_text(sections=["coefficients"]).count("Intercept") == 1
    assert found.to_latex(sections=["coefficients"]).count("Intercept") == 1
    document = found.to_latex(standalone=True, sections="all")
    assert "Forward steps" in pdf_text(document, tmp_path)


def test_only_shifts_of_a_standard_error_are_told(report):
    text = prose(report, "bias")
    for (model, name), row in report.bias.drop("Intercept", level="coefficient").iterrows():
        is_large = abs(row["shift"]) >= report.models[model].bse[name]
        assert (f"In {model}, {name} moves" in text) == is_large
    assert "cyl moves from the full model's -0.111 to -0.942, mostly for want of qsec" in text
    plain = fs.compare("y ~ .", simulated(0, 200, [1, 1, 0]), criterion="bic", cv=2)
    assert "In forward and backward, no slope is as much as one" in prose(plain, "bias")


def test_a_sign_flips_only_between_clear_estimates():
    def told(slope):
        data = simulated(0, 300, [slope, 2], shared=0.7)
        return prose(fs.compare("y ~ .", data, models={"A": "y ~ x0"}, cv=2), "bias")

    assert "x0 flips its sign" in told(-0.6) and "x0 moves" in told(0.05)


def test_a_factor_of_the_groups_is_folded(shop):
    shop["store"] = [f"s{row % 12}" for row in range(72)]
    fit = fs.ols("sales ~ price + store", shop, groups="store")
    assert "store Yes" in prose(fit) and "Groups 12" in prose(fit)
    assert " s7 " not in prose(fit) and " s7 " in prose(fit, rows=["store"])


def test_a_journals_options(mtcars):
    fits = {"A": fs.ols("mpg ~ wt + am", mtcars), "B": fs.ols("mpg ~ wt + qsec + am", mtcars)}
    options = {"statistics": ["R2", "n"], "extra_rows": {"Sample": "All"}, "beneath": "p"}
    text = prose(fs.table(fits), stars=[0.01, 0.1, 0.05], **options)
    p_value = fits["B"].inference().p_value["am"]
    assert 0.05 < p_value < 0.1 and re.search(rf"2\.94\* \(\S+\) \({p_value:.3f}\)", text)
    assert re.search(r"- R² 0.753 0.850 n 32 32 Sample All All -", text)
    assert "* p < 0.1, ** p < 0.05, *** p < 0.01." in text


@pytest.mark.parametrize(
    "options, words",
    [
        ({"digts": 2}, "'digts'. Did you mean 'digits'"),
        ({"statistics": ["AICC"]}, "Did you mean 'AIC'"),
        ({"extra_rows": {"Sample": ["a", "b"]}}, "one for each model"),
        ({"stars": [5]}, "between 0 and 1"),
        ({"stars": 0.05}, "list of levels"),
    ],
)
def test_a_wrong_option_is_named(mtcars, options, words):
    with pytest.raises(fs.FormulaicSelectError, match=words):
        fs.ols("mpg ~ wt", mtcars).to_text(**options)


def test_a_respelt_row_keeps_its_error(mtcars):
    fits = {"A": fs.ols("mpg ~ wt * hp", mtcars), "B": fs.ols("mpg ~ hp * wt", mtcars)}
    assert prose(fs.table(fits)).count(f"({fits['A'].bse['wt:hp']:.5f})") == 2


def test_ratios_spare_least_squares_unless_its_response_is_a_logarithm(mtcars):
    fits = {"Level": fs.ols("hp ~ wt", mtcars), "Log": fs.ols("log(hp) ~ wt", mtcars)}
    level, log = (fit.params["wt"] for fit in fits.values())
    text = prose(fs.table(fits), exponentiate=True, stars=False)
    assert f"wt {level:.1f} {np.exp(log):.2f}" in text and "Plain coefficients: Level." in text


def test_a_name_that_starts_with_an_underscore_is_in_every_legend(mtcars):
    figure = fs.compare("mpg ~ .", mtcars, models={"_up": "forward", "B": "ridge"}, cv=2).plot()
    for axes in figure.axes[:2]:
        assert axes.get_legend().get_texts()[0].get_text() == "_up"


@needs_latex
def test_a_long_table_starts_on_the_summarys_page(tmp_path):
    found = fs.compare("y ~ .", simulated(0, 200, np.ones(22)), models=["full"], cv=2)
    preamble = r"\documentclass{article}\usepackage{booktabs, longtable}\begin{document}"
    first_page = pdf_text(preamble + found.to_latex() + r"\end{document}", tmp_path).split("\f")[0]
    assert "What this shows" in first_page and "Intercept" in first_page
