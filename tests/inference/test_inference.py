from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import formulaic_select as fs
from formulaic_select.inference import conditional, truncation
from formulaic_select.inference.pivot import TruncatedEstimates
from tests.helpers import simulated

FACTORS = "sales ~ price * region + size * promo + stock"
CASES = {
    "aic": (FACTORS, {}),
    "bic, keep and weights": (FACTORS, {"criterion": "bic", "keep": "stock", "weights": "stock"}),
    "cp and max_terms": (FACTORS, {"criterion": "cp", "max_terms": 3}),
    "no intercept": ("sales ~ 0 + size + region + price:promo", {"criterion": "adj_r2"}),
    "p-values": ("sales ~ price * promo + size * stock", {"criterion": fs.PValue(0.2, 0.3)}),
}


@pytest.mark.parametrize("direction", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize("case", CASES)
def test_truncation_sets_equal_searching_again_on_a_grid(shop, monkeypatch, case, direction):
    monkeypatch.setattr(truncation, "MOST_HOLES", 1)
    shop["sales"] += 2 * np.random.default_rng(1).normal(size=72)
    formula, options = CASES[case]
    found = getattr(fs, direction)(formula, shop, **options)
    design, fitted = found._design, found._fitted
    model, search, choices = (
        fitted.regression.solution,
        fitted.model.search,
        fitted.model.run.choices,
    )
    selected, extents = np.isin(design.spec.all_terms, fitted.terms), np.full(model.rank, 12.0)
    directions = (
        2.0
        * model.from_axes(model.coefficient_map).T
        / np.linalg.norm(model.coefficient_map, axis=1)
    )
    sets = conditional.truncation_sets(search, choices, selected, model, directions, extents)
    assert found.inference().attrs["method"] == "set"
    roots = np.sqrt(shop.stock.to_numpy(float)) if "weights" in options else np.ones(72)
    outcomes = set()
    for estimator, intervals in zip(np.linalg.pinv(found.results.model.wexog), sets, strict=True):
        for distance in np.linspace(-11.3, 11.3, 24):
            y = design.rows.y + distance * 2.0 * estimator / np.linalg.norm(estimator) / roots
            again = fitted.procedure.fit(replace(design, source=replace(design.rows, y=y)))
            same = set(again.terms) == set(fitted.terms)
            assert same == any(low < distance < high for low, high in intervals)
            outcomes.add(same)
    assert outcomes == {True, False}


@pytest.mark.parametrize("df", [3, 20, 500])
def test_pivot_is_students_t_truncated(df):
    sets = [np.array([[-1e4, 1e4]]), np.array([[-1e4, -4.0], [-1.0, 1e4]])]
    both = TruncatedEstimates(np.array([2.5, 2.5]), sets, df)
    expected = stats.t.sf(2.5, df) / np.array([0.5, stats.t.sf(1.5, df)])
    assert both.p_values() == pytest.approx(expected, rel=1e-3)
    assert both.intervals(0.9, 1, 9)[:, 0] == pytest.approx(
        stats.t.interval(0.9, df, 2.5), rel=1e-3
    )
    assert both.intervals(0.9, 0.5, 1)[:, 0] == pytest.approx([1.5, 3.5])


def test_a_set_far_in_the_tail_does_not_underflow():
    estimate = TruncatedEstimates(np.array([300.0]), [np.array([[-0.01, 50.0]])], 10**8)
    assert estimate.p_values() == pytest.approx(2 * np.exp(-3), rel=0.01)


def test_a_search_with_no_choice_costs_only_scheffes_tenth_of_the_error_rate(mtcars):
    table = fs.forward("mpg ~ wt + hp", mtcars, keep=".", vcov="ordinary").inference(0.9)
    expected = smf.ols("mpg ~ wt + hp", mtcars).fit()
    np.testing.assert_allclose(table[["lower", "upper"]], expected.conf_int(0.09), rtol=1e-4)
    assert table.p_value["hp"] == pytest.approx(expected.pvalues["hp"] / 0.9, rel=1e-3)


@pytest.mark.parametrize("method", ["exact", "split"])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_selected_noise_is_significant_one_time_in_twenty_even_with_few_rows(direction, method):
    rows = 24 if method == "exact" else 48
    searches = [
        getattr(fs, direction)("y ~ .", simulated(seed, rows, np.zeros(8))) for seed in range(200)
    ]
    table = pd.concat(search.inference(method=method) for search in searches).drop("Intercept")
    naive = pd.concat(search.inference(method="naive") for search in searches).drop("Intercept")
    assert 0.02 < (table.p_value < 0.05).mean() < 0.085 < 0.25 < (naive.p_value < 0.05).mean()
    assert ((table.p_value < 0.05) == ((table.lower > 0) | (table.upper < 0))).all()


def test_signal_that_a_small_model_leaves_out_counts_as_noise():
    data = simulated(0, 200, np.r_[3, 3, np.ones(8)])
    table = fs.forward("y ~ .", data, max_terms=2).inference()
    naive = fs.ols("y ~ x0 + x1", data).inference()
    assert ((table.upper - table.lower) / (naive.upper - naive.lower)).min() > 1


def test_no_interval_passes_scheffes_at_a_tenth_of_the_error_rate(mtcars):
    found, full = fs.forward("mpg ~ .", mtcars, vcov="ordinary"), fs.ols("mpg ~ .", mtcars)
    errors = found.bse * np.sqrt(full.rss / full.df_resid / (found.rss / found.df_resid))
    table, radius = found.inference(), np.sqrt(11 * stats.f.isf(0.005, 11, 21))
    reach = np.maximum(table.estimate - table.lower, table.upper - table.estimate)
    assert (reach / errors).max() == pytest.approx(radius)


def test_stars_follow_the_adjusted_p_values(mtcars):
    found = fs.backward("mpg ~ .", mtcars, vcov="ordinary")
    assert found.inference(method="naive").p_value["am"] < 0.05 < found.inference().p_value["am"]
    assert "naive" in str(found.inference(method="naive"))
    starred = [line.split()[0] for line in str(found).splitlines() if line.rstrip().endswith("*")]
    assert starred == ["wt"]


def test_ordinary_errors_give_no_stars_to_groups(mtcars):
    found = fs.forward("mpg ~ wt + hp", mtcars, groups="carb", vcov="ordinary")
    reason = "not independent"
    assert "*" not in str(found) and reason in " ".join(str(found).split())
    with pytest.raises(fs.FormulaicSelectError, match=reason):
        found.inference()


def test_a_near_tie_in_the_search_leaves_no_estimate_at_the_end_of_its_interval():
    """factor(year) is kept by 0.01 of AIC, which puts every estimate at the edge of its set."""
    formula, penguins = "body_mass_g ~ . - year + factor(year)", fs.load_dataset("penguins")
    found = fs.forward(formula, penguins, keep="sex")
    table = found.inference()
    nearest = np.minimum(table.estimate - table.lower, table.upper - table.estimate) / found.bse
    assert 0.9 < nearest.min() < 1.1
