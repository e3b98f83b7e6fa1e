"""The answers that errors.R recorded from clubSandwich and car."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import formulaic_select as fs
from tests.helpers import ROOT

FOLDER = ROOT / "tests" / "reference"
CASES = list(pd.read_csv(FOLDER / "errors.csv", keep_default_na=False).itertuples())
ROWS = [0, 8, 19, 30]

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: str(case.Index))


def read(name):
    data = fs.load_dataset(name).dropna()
    return data.assign(dozen=np.arange(len(data)) // 12, pair=np.arange(len(data)) // 2)


def fitted(case, vcov="robust"):
    options = {"groups": case.groups or None, "weights": case.weights or None, "vcov": vcov}
    return fs.glm(case.formula, read(case.data), family=case.family, **options)


def numbers(text):
    return np.array(text.split(), dtype=float)


def assert_recorded(values, text, rtol=1e-6):
    np.testing.assert_allclose(values, numbers(text), rtol=rtol)


@each_case
def test_errors_and_degrees_of_freedom(case):
    fit, se, df = fitted(case), numbers(case.se), numbers(case.df)
    table = fit.inference(0.9)
    assert_recorded(fit.bse, case.se)
    np.testing.assert_allclose(table.upper - table.estimate, stats.t.ppf(0.95, df) * se, rtol=1e-6)
    np.testing.assert_allclose(table.p_value, 2 * stats.t.sf(abs(fit.params) / se, df), rtol=1e-4)
    is_scaled = case.weights or (case.groups and case.family != "gaussian")
    assert_recorded(fit.bse, case.direct_se, rtol=0.025 if is_scaled else 1e-6)


@each_case
def test_tests_of_whole_terms(case):
    table = fitted(case).anova()
    assert_recorded(table.f_value, case.htz_f)
    assert_recorded(table.df_denominator, case.htz_df)
    assert_recorded(table.p_value, case.htz_p, rtol=1e-4)
    assert_recorded(fitted(case, "ordinary").anova().p_value, case.ordinary_p, rtol=1e-4)


@each_case
def test_diagnostics(case):
    fit = fitted(case)
    for name in "leverage", "studentized", "cooks_distance":
        assert_recorded(fit.diagnostics[name].iloc[ROWS], getattr(case, name))
    if case.vif:
        assert_recorded(fit.vif, case.vif)


@pytest.mark.parametrize("case", [CASES[5], CASES[11]], ids=["weighted", "poisson"])
def test_the_plots_show_the_residuals_that_r_shows(case):
    _, normal, scale, leverage = (axes.lines[0] for axes in fitted(case).plot_diagnostics().axes)
    assert_recorded(normal.get_ydata()[ROWS], case.standardized_deviance)
    assert_recorded(leverage.get_ydata()[ROWS], case.standardized_pearson)
    assert_recorded(leverage.get_xdata()[ROWS], case.leverage)
    np.testing.assert_allclose(scale.get_ydata() ** 2, abs(leverage.get_ydata()))


def test_with_a_coefficient_for_every_group_only_the_other_slopes_have_errors():
    expected = pd.read_csv(FOLDER / "errors_within_groups.csv", index_col="name")
    formula = "body_mass_g ~ bill_depth_mm + flipper_length_mm + factor(dozen)"
    table = fs.ols(formula, read("penguins"), groups="dozen").inference().dropna()
    assert list(table.index) == list(expected.index)
    margins = stats.t.ppf(0.975, expected.df) * expected.se
    np.testing.assert_allclose(table.upper - table.estimate, margins)
