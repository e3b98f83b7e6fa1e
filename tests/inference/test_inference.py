from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import formulaic_select as fs
from formulaic_select.inference import selective
from formulaic_select.inference.pivot import TruncatedEstimate
from tests.helpers import arrays, simulated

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
@pytest.mark.parametrize("given", ["set", "order"])
def test_truncation_sets_equal_searching_again_on_a_grid(shop, monkeypatch, case, direction, given):
    if given == "order":
        monkeypatch.setattr(selective, "MOST_WALK_WORK", 0)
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
    sets = selective.truncation_sets(search, choices, selected, model, directions, extents)
    method = found.inference().attrs["method"]
    assert method == ("set" if direction == "backward" else given)
    roots = np.sqrt(shop.stock.to_numpy(float)) if "weights" in options else np.ones(72)
    outcomes = set()
    for estimator, intervals in zip(np.linalg.pinv(found.results.model.wexog), sets, strict=True):
        for distance in np.linspace(-11.3, 11.3, 24):
            y = design.rows.y + distance * 2.0 * estimator / np.linalg.norm(estimator) / roots
            again = fitted.procedure.fit(replace(design, source=replace(design.rows, y=y)))
            same = (
                again.run.choices == choices
                if method == "order"
                else set(again.terms) == set(fitted.terms)
            )
            assert same == any(low < distance < high for low, high in intervals)
            outcomes.add(same)
    assert outcomes == {True, False}


@pytest.mark.parametrize("df", [3, 20, 500])
def test_pivot_is_students_t_truncated(df):
    whole = TruncatedEstimate(2.5, np.array([[-1e4, 1e4]]), df)
    assert whole.p_value() == pytest.approx(2 * stats.t.sf(2.5, df), rel=1e-3)
    assert whole.interval(0.9) == pytest.approx(stats.t.interval(0.9, df, 2.5), rel=1e-3)
    tails = TruncatedEstimate(2.5, np.array([[-1e4, -4.0], [-1.0, 1e4]]), df)
    assert tails.p_value() == pytest.approx(stats.t.sf(2.5, df) / stats.t.sf(1.5, df), rel=1e-3)


def test_a_set_far_in_the_tail_does_not_underflow():
    estimate = TruncatedEstimate(300.0, np.array([[-0.01, 50.0]]), 10**8)
    assert estimate.p_value() == pytest.approx(2 * np.exp(-3), rel=0.01)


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


def test_the_fallback_for_many_terms_covers_and_says_so(monkeypatch):
    monkeypatch.setattr(selective, "MOST_WALK_WORK", 0)
    slopes, covered = np.array([3, 3, 0.3, 0.3, 0, 0]), []
    for seed in range(100):
        data = simulated(seed, 60, slopes, shared=0.4)
        found = fs.forward("y ~ .", data)
        table, target = (
            found.inference(),
            fs.ols(found.formula, data.assign(y=arrays(data)[0] @ slopes)).params,
        )
        covered += list((table.lower < target) & (target < table.upper))
        assert (table.p_value[["x0", "x1"]] < 0.001).all()
    assert 0.93 < np.mean(covered) < 0.99
    assert table.attrs["method"] == "order"


def test_stars_follow_the_adjusted_p_values(mtcars):
    found = fs.backward("mpg ~ .", mtcars, vcov="ordinary")
    assert found.inference(method="naive").p_value["am"] < 0.05 < found.inference().p_value["am"]
    assert "naive" in str(found.inference(method="naive"))
    starred = [line.split()[0] for line in str(found).splitlines() if line.rstrip().endswith("*")]
    assert starred == ["wt"]


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("mpg ~ .^2", {}, "no full model"),
        ("mpg ~ .", {"criterion": "cv"}, "cross-validation"),
        ("mpg ~ wt + factor(cyl)", {"criterion": "p_value"}, "several columns"),
        ("mpg ~ wt + hp", {"groups": "carb", "vcov": "ordinary"}, "not independent"),
    ],
)
def test_without_an_exact_adjustment_there_are_no_stars(mtcars, formula, options, reason):
    found = fs.forward(formula, mtcars, **options)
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
