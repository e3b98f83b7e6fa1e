import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from statsmodels.tools import eval_measures

import formulaic_select as fs
from tests.helpers import simulated

TERMS = ["price", "stock", "region", "size", "promo", "price:region", "size:promo"]
FOLDS = list(fs.KFold(3).split(np.zeros(72)))


def fitted(terms, data):
    return smf.wls(f"sales ~ {' + '.join(['1', *terms])}", data, weights=data.w).fit()


def score(criterion, terms, data):
    """Lower is better."""
    if criterion == "cv":
        errors = []
        for train, test in FOLDS:
            rows = data.iloc[test]
            miss = np.asarray(fitted(terms, data.iloc[train]).predict(rows)) - rows.sales
            errors.append(np.average(miss**2, weights=rows.w))
        return np.mean(errors)
    fit = fitted(terms, data)
    rank = fit.df_model + 1
    if criterion == "cp":
        return fit.ssr / fitted(TERMS, data).scale - 72 + 2 * rank
    return {
        "aic": fit.aic,
        "aicc": eval_measures.aicc(fit.llf, 72, rank),
        "bic": fit.bic,
        "ebic": fit.bic + 2 * rank * np.log(9),
        "adj_r2": -fit.rsquared_adj,
    }[criterion]


def neighbours(terms, direction):
    def within(inner, outer):
        return set(inner.split(":")) < set(outer.split(":"))

    drops = [t for t in terms if not any(within(t, other) for other in terms)]
    adds = [t for t in TERMS if t not in terms and all(m in terms for m in TERMS if within(m, t))]
    return drops * (direction != "forward"), adds * (direction != "backward")


@pytest.fixture
def noisy(shop):
    random = np.random.default_rng(3)
    return shop.assign(sales=shop.sales + 2 * random.normal(size=72), w=random.uniform(0.5, 2, 72))


@pytest.mark.parametrize("direction", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize("criterion", ["aic", "aicc", "bic", "ebic", "cp", "adj_r2", "cv"])
def test_path_and_criterion_equal_refitting_every_candidate(noisy, criterion, direction):
    terms = set(TERMS) if direction == "backward" else set()
    moves, values = [], [score(criterion, terms, noisy)]
    while options := {
        t: score(criterion, terms ^ {t}, noisy) for own in neighbours(terms, direction) for t in own
    }:
        if options[best := min(options, key=options.get)] >= values[-1]:
            break
        terms ^= {best}
        moves.append(best)
        values.append(options[best])
    cv = {"cv": FOLDS} if criterion == "cv" else {}
    found = getattr(fs, direction)(
        f"sales ~ {' + '.join(TERMS)}", noisy, criterion=criterion, weights="w", **cv
    )
    assert list(found.path.term[1:]) == moves
    sign = -1 if criterion == "adj_r2" else 1
    np.testing.assert_allclose(sign * found.path.criterion, values, atol=1e-9)


@pytest.mark.parametrize("direction", ["forward", "backward", "stepwise"])
def test_p_value_criterion_equals_partial_f_tests(noisy, direction):
    def p_value(small, large):
        return fitted(large, noisy).compare_f_test(fitted(small, noisy))[1]

    start = {"forward": set(), "backward": set(TERMS), "stepwise": {"stock", "size"}}[direction]
    terms, steps = set(start), []
    while True:
        drops, adds = neighbours(terms, direction)
        worst = max([(p_value(terms - {t}, terms), t) for t in drops], default=(0, ""))
        best = min([(p_value(terms, terms | {t}), t) for t in adds], default=(1, ""))
        if worst[0] <= 0.2 and best[0] >= 0.15:
            break
        steps.append(worst if worst[0] > 0.2 else best)
        terms ^= {steps[-1][1]}
    options = {"criterion": fs.PValue(0.15, 0.2), "weights": "w"} | (
        {"start": start} if direction == "stepwise" else {}
    )
    path = getattr(fs, direction)(f"sales ~ {' + '.join(TERMS)}", noisy, **options).path[1:]
    assert list(path.term) == [term for _, term in steps]
    np.testing.assert_allclose(path.criterion, [p for p, _ in steps])


def test_p_values_that_underflow_still_rank_the_terms():
    found = fs.forward("y ~ .", simulated(0, 20_000, [1, 3, 2]), criterion="p_value")
    assert found.terms == ("x1", "x2", "x0")


PIECES = ["price", "stock", "region", "size", "promo", "price:region", "price:size", "region:size",
          "size:promo", "promo:region:size", "poly(stock, 2):size"]  # fmt: skip


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5),
    st.sampled_from("01"),
    st.sampled_from(["forward", "backward", "stepwise"]),
)
@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_every_model_on_a_path_is_what_its_formula_means(shop, pieces, intercept, direction):
    found = getattr(fs, direction)(f"sales ~ {' + '.join([intercept, *pieces])}", shop)
    again = fs.ols(found.formula, shop)
    pd.testing.assert_series_equal(found.params, again.params)
    pd.testing.assert_series_equal(found.predict(shop), again.predict(shop))
    assert found.path.rss.iloc[-1] == pytest.approx(again.rss)
    assert found.coefficient_path.iloc[-1].dropna().to_dict() == pytest.approx(
        again.params.dropna().to_dict()
    )
    assert ((shop.sales - found.predict(shop)) ** 2).sum() == pytest.approx(found.rss)


def test_start_can_be_all_terms_but_some(mtcars):
    found = fs.stepwise("mpg ~ log(hp) + wt + qsec", mtcars, start=". - qsec")
    assert list(found.coefficient_path.iloc[0].dropna().index) == ["Intercept", "log(hp)", "wt"]


def test_adjusted_r2_rises_along_a_path_without_an_intercept(shop):
    assert fs.forward(
        "sales ~ 0 + .", shop, criterion="adj_r2"
    ).path.criterion.is_monotonic_increasing


def test_keep_brings_margins_and_takes_any_spelling(shop):
    found = fs.backward("sales ~ stock * size + price", shop, keep="size : stock", criterion="bic")
    assert found.terms == ("stock", "size", "price", "stock:size")


@pytest.mark.parametrize(
    ("direction", "terms"), [("forward", ("wt", "cyl")), ("backward", ("wt", "qsec"))]
)
def test_max_terms_holds_in_both_directions(mtcars, direction, terms):
    assert getattr(fs, direction)("mpg ~ .", mtcars, max_terms=2).terms == terms


def test_of_two_copies_the_first_is_kept_in_any_units():
    data = simulated(0, 50, [2, 0]).assign(copy=lambda d: d.x0 * 1e3 / 7)
    assert fs.forward("y ~ .", data, criterion="bic").terms == ("x0",)
    assert fs.backward("y ~ .", data, criterion="bic").terms == ("x0",)


@pytest.mark.parametrize("criterion", ["aic", "aicc", "cp", "adj_r2", "p_value", "cv"])
@pytest.mark.parametrize("direction", ["forward", "backward", "stepwise"])
def test_a_perfect_fit_ends_the_search(direction, criterion):
    found = getattr(fs, direction)(
        "y ~ .", simulated(1, 40, [0, 3, 0, 2], noise=0), criterion=criterion
    )
    assert set(found.terms) == {"x1", "x3"} and found.rss == 0
    assert "no stars" in str(found).lower()


def test_a_huge_effect_does_not_pass_for_a_perfect_fit():
    assert fs.forward("y ~ .", simulated(0, 80, [1e9, 1, 0]), criterion="bic").terms == ("x0", "x1")


def test_forward_leaves_a_residual_degree_of_freedom():
    assert fs.forward("y ~ .", simulated(0, 8, np.zeros(30)), criterion="aic").df_resid == 1


@pytest.mark.parametrize(("rows", "criterion"), [(20, "AIC"), (19, "EBIC")])
def test_default_criterion_follows_the_rows_per_column(rows, criterion):
    assert fs.forward("y ~ .", simulated(0, rows, np.ones(10))).criterion == criterion


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"criterion": "aci"}, "one of 'aic'"),
        ({"criterion": "cp"}, "Cp needs the full model"),
        ({"keep": ["x1", "X2"]}, "keep names 'X2'.*mean 'x2'"),
        ({"keep": "x1 + x2", "max_terms": 1}, "max_terms=1"),
        ({"max_terms": 1.5}, "whole number"),
        ({"start": "."}, "no residual degree"),
        ({"cv": 5}, "criterion='cv'"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.stepwise("y ~ .", simulated(0, 10, np.ones(12)), **options)
