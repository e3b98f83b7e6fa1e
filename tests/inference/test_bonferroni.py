"""Intervals after best subset, after large searches, and without a full model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import formulaic_select as fs
from tests.helpers import simulated


def stars(found):
    table = found.inference().drop("Intercept")
    assert (table.p_value < 0.05).equals((table.lower > 0) | (table.upper < 0))
    return set(table.index[table.p_value < 0.05])


def test_they_are_t_intervals_at_a_fifth_of_the_rate_a_column_on_the_larger_scale():
    data = simulated(0, 80, [2, 2, 0.7, 0.7, 0, 0])
    found = fs.best_subset("y ~ .", data, max_terms=2, vcov="ordinary")
    own, table = smf.ols("y ~ x0 + x1", data).fit(), found.inference(0.9)
    widening = stats.t.ppf(0.95, own.df_resid) / stats.t.ppf(0.95, 73)
    margins = stats.t.isf(0.1 / (2 * 5 * 6), 73) * own.bse * widening
    np.testing.assert_allclose(table.upper - table.estimate, margins)
    assert table.attrs["method"] == "bonferroni"


def test_a_large_forward_search_stars_its_strong_slopes_and_no_noise():
    found = fs.forward("y ~ .", simulated(0, 300, np.r_[np.full(30, 0.5), np.zeros(30)]))
    assert len(found.terms) > 30 and stars(found) == {f"x{j}" for j in range(30)}


@pytest.mark.parametrize("search", [fs.forward, fs.backward])
def test_without_a_full_model_true_terms_have_stars(search):
    found = search("y ~ .", simulated(0, 60, np.r_[1.5, 1.5, np.zeros(100)]))
    assert stars(found) == {"x0", "x1"}


def test_a_lax_criterion_that_fits_away_the_noise_stars_none_of_it():
    data = simulated(0, 50, np.r_[5, np.zeros(150)])
    found = fs.forward("y ~ .", data, criterion="aic", max_terms=15)
    assert (found.inference(method="naive").p_value < 1e-4).sum() > 3 and stars(found) == {"x0"}


def test_a_flag_that_is_selected_for_one_wild_row_has_no_star():
    data = simulated(0, 60, np.r_[2, np.zeros(80)]).assign(flag=np.arange(60) == 7)
    data.loc[7, "y"] += 12
    found = fs.forward("y ~ .", data)
    assert "flag" in found.terms and stars(found) == {"x0"}


@pytest.mark.parametrize("criterion", ["cv", "p_value"])
def test_criteria_without_an_exact_method_have_these(mtcars, criterion):
    found = fs.forward("mpg ~ wt + factor(cyl)", mtcars, criterion=criterion)
    assert found.inference().attrs["method"] == "bonferroni" and "wt" in stars(found)


def test_selected_noise_is_covered():
    fits = [fs.best_subset("y ~ .", simulated(seed, 40, np.zeros(8), 0.8)) for seed in range(60)]
    table = pd.concat(fit.inference() for fit in fits).drop("Intercept")
    assert len(table) > 50 and (table.p_value < 0.05).mean() < 0.05
