"""The summary against the numbers that it speaks of."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.evaluation.validation import Assessment, Validation
from formulaic_select.loading import build_design
from formulaic_select.render.style import Style
from formulaic_select.reports.prediction_verdict import prediction_verdict as verdict
from formulaic_select.reports.validation import error_sections
from tests.helpers import simulated
from tests.truths import broken_truths

WOBBLE = np.resize([1.0, -1.0], 10)


def summary(report):
    return " ".join(report.to_text(sections=["summary"]).split("\n\n")[-1].split())


def validated(**errors):
    """Ten splits with these errors."""
    table = pd.DataFrame(errors)
    splits = [
        Assessment({name: {"error": error} for name, error in row.items()}, {}, 10, 1 / 9, 1.0)
        for _, row in table.iterrows()
    ]
    return Validation(build_design("y ~ .", simulated(0, 20, [1])), dict.fromkeys(table), splits)


STEADY = 2 + 0.1 * WOBBLE
VERDICTS = [
    ({"ridge": 11 + WOBBLE}, "No model predicts new rows better than the mean does."),
    (
        {"ridge": 9 + 4 * WOBBLE},
        "Ridge has the least error (cross-validated R² 0.100), but does not clearly beat the mean.",
    ),
    ({"ridge": STEADY}, "Ridge predicts new rows better than the mean (cross-validated R² 0.800)."),
    (
        {"full": STEADY + 1, "mine": STEADY},
        "“mine” predicts new rows best (cross-validated R² 0.800), and clearly so.",
    ),
    (
        {"full": STEADY + 0.01 + 0.1 * WOBBLE, "ridge": STEADY},
        "Ridge predicts new rows best (cross-validated R² 0.800), but cannot be told apart from "
        "the full model.",
    ),
    (
        {"forward": STEADY, "backward": STEADY + 1e-13},
        "Forward and backward predict new rows alike (cross-validated R² 0.800).",
    ),
]


@pytest.mark.parametrize("errors, sentence", VERDICTS)
def test_the_verdict_follows_the_errors(errors, sentence):
    assert verdict(validated(null=np.full(10, 10.0), **errors), Style()) == sentence


@pytest.mark.parametrize(
    "excess",
    [np.r_[30, -0.1 * np.ones(9)], np.r_[0.5, 0.001 * np.ones(8), -0.001]],
    ids=["errs wildly", "nearly always loses"],
)
def test_a_wide_error_earns_no_tie_and_the_table_says_why(excess):
    validation = validated(null=np.full(10, 10.0), full=STEADY + excess, ridge=STEADY)
    assert (
        verdict(validation, Style()) == "Ridge predicts new rows best (cross-validated R² 0.800)."
    )
    assert "nearly every split or by far: Full." in error_sections(validation, Style())[0].notes[1]


def test_that_nothing_beats_the_mean_is_said_first():
    text = summary(fs.compare("y ~ .", simulated(1, 60, [0, 0]), criterion="bic", cv=5))
    assert text.startswith("Nothing shows that the terms are related to y") and "chance" in text
    assert text.endswith("To predict, use the mean. No single term can be relied on.")


def test_signal_that_cross_validation_cannot_confirm_is_not_called_chance():
    report = fs.compare("y ~ .", simulated(2, 40, [0.7, 0, 0]), cv=5)
    assert report.signal < 0.01 and "null" in report.cv.tied
    assert summary(report).startswith("Together, the terms are related to y (p")
    assert "does not clearly beat the mean" in summary(report) and "chance" not in summary(report)


def test_a_model_with_less_error_than_a_tied_one_is_tied():
    errors = {"full": STEADY + 0.05 + 0.1 * WOBBLE, "forward": STEADY + 0.01, "ridge": STEADY}
    assert validated(null=np.full(10, 10.0), **errors).tied == ("full", "forward")


def test_the_advice_names_the_true_terms_and_the_simplest_tied_model():
    data = simulated(0, 300, [1, 0, 0, -1, 0, 0])
    text = summary(fs.compare("y ~ .", data.assign(y=data.y - data.x3), cv=5))
    assert "Rely on x3 and x0 (significant in the full model), kept by forward and" in text
    report = fs.compare("mpg ~ .", fs.load_dataset("mtcars"))
    assert "To predict, use ridge or, to need only 3 terms, forward." in summary(report)
    assert "Rely on wt (significant only after selection)" in summary(report)


def test_kept_terms_are_not_called_chance():
    report = fs.compare("y ~ .", simulated(2, 40, [0.7, 0, 0]), keep="x0", cv=5)
    assert summary(report).startswith("Nothing shows that the terms other than x0 are related")
    assert "use the mean" not in summary(report)


def test_the_summary_tells_the_test_sets_winner():
    train, test = simulated(0, 60, [1, 1]), simulated(1, 60, [1, -1])
    report = fs.compare("y ~ .", train, models={"A": "y ~ x0", "B": "full"}, test=test, cv=3)
    score = report.cv.summary.test_r2["A"]
    assert f"On the test set, “A” has the least error (R² {score:.3f})." in summary(report)
    assert "To predict, use “B”" in summary(report)


def test_noise_is_seldom_relied_on():
    reports = (fs.compare("y ~ .", simulated(seed, 80, np.zeros(8)), cv=3) for seed in range(30))
    assert sum("Rely on" in summary(report) for report in reports) <= 3


def test_a_search_that_misses_the_best_subset_is_named(mtcars):
    text = summary(fs.compare("mpg ~ .", mtcars, models=["stepwise", "lasso"], cv=3))
    assert "Stepwise missed the best subset, which has wt, qsec and am" in text


def test_the_users_names_stand_for_the_searches(mtcars):
    models = {"Up": "forward", "Down": "backward", "Best": "best_subset"}
    text = summary(fs.compare("mpg ~ .", mtcars, models=models, cv=3))
    assert "“Up” keeps wt, cyl and hp, while “Down” keeps wt, qsec and am; “Down”'s AIC" in text
    assert "“Down” found the best subset." in text
    text = summary(fs.compare("mpg ~ .", mtcars, models=["forward", "best_subset"], cv=3))
    assert "The best subset's AIC is better by 1.36." in text


@settings(max_examples=15)
@given(
    st.integers(0, 999),
    st.sampled_from([12, 30, 120]),
    st.sampled_from([0.0, 0.3, 3.0]),
    st.sampled_from(["gaussian", "binomial", "poisson"]),
)
def test_any_report_keeps_the_rules_of_the_sweep(seed, rows, slope, family):
    data = simulated(seed, rows, [slope, slope / 3, 0], shared=0.4)
    ranks = data.y.rank()
    responses = {"gaussian": data.y, "binomial": ranks > rows / 2, "poisson": 6 * ranks // rows}
    report = fs.compare("y ~ .", data.assign(y=responses[family]), family=family, cv=3)
    assert broken_truths(report) == []


def test_an_effect_says_which_interaction_it_does_without(shop):
    report = fs.compare("promo ~ price * size", shop, family="binomial", keep="price", cv=2)
    text = " ".join(report.to_text(sections=["summary"], exponentiate=True).split())
    assert "By double selection, and without price:size, the odds ratio of price is" in text


def test_a_factor_of_the_groups_is_said_to_be_of_no_use_for_new_groups(shop):
    shop["store"] = [f"s{row % 12}" for row in range(72)]
    nested = fs.compare("sales ~ price + store", shop, groups="store", cv=3)
    crossed = fs.compare("sales ~ price + store", shop, groups="region", cv=3)
    assert "That is for new groups, where store is of no use." in summary(nested)
    assert "new groups" not in summary(crossed)


def test_terms_that_stand_in_for_each_other_matter_together():
    data = simulated(1, 100, [1, 0]).eval("twin = x0 + 0.001 * x1").drop(columns="x1")
    text = summary(fs.compare("y ~ .", data, models=["full", "ridge"], cv=5))
    assert text.endswith("The terms matter together, but no single one can be relied on.")


def test_a_row_is_not_blamed_for_an_error_of_nothing():
    data = simulated(0, 100, [1, 1], noise=np.r_[0.1, np.full(99, 0.001)])
    text = summary(fs.compare("y ~ .", data, cv=5))
    assert "held-out error" not in text and "To predict, use" in text


def test_a_term_is_relied_on_only_if_the_table_stars_it():
    starless = 0
    for seed in range(12):
        report = fs.compare("y ~ .", simulated(seed, 40, [0.4, 0.4]), cv=3)
        if not re.search(r"\nx\d +\S+\*", report.to_text(sections=["coefficients"])):
            starless += report.full.inference().p_value[1:].min() < 0.025
            assert "Rely on" not in summary(report)
    assert starless
