from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import formulaic_select as fs
from formulaic_select.data.rows import Rows
from formulaic_select.evaluation.ceiling import accuracy, kong_valiant
from formulaic_select.evaluation.ceiling.components import Components
from tests.helpers import arrays, simulated


def half_signal(seed, rows, columns):
    """Uncorrelated columns, whose best R² is exactly 0.5."""
    slopes = np.random.default_rng([seed, 1]).normal(size=columns)
    return simulated(seed, rows, slopes / np.linalg.norm(slopes))


def test_classical_is_adjusted_r2_with_factors_weights_and_missing_rows():
    data, formula = fs.load_dataset("penguins"), "body_mass_g ~ species * island + sex"
    result = fs.learnability(formula, data, weights="bill_depth_mm")
    assert result.method == "classical"
    assert result.estimate == pytest.approx(
        fs.ols(formula, data, weights="bill_depth_mm").results.rsquared_adj
    )


@pytest.mark.parametrize("columns", [12, 50])
def test_reml_maximises_the_likelihood_of_the_random_effects_model(columns):
    data = simulated(2, 30, np.full(columns, columns**-0.5), shared=0.2)
    contrasts = np.linalg.svd(np.ones((1, 30)))[2][1:]
    x, y = (contrasts @ stats.zscore(part, ddof=1) for part in arrays(data))
    fits = []
    for share in np.linspace(0, 0.999, 1000):
        covariance = (1 - share) * np.eye(29) + share * x @ x.T / columns
        scale = y @ np.linalg.solve(covariance, y) / 29
        fits.append((np.linalg.slogdet(scale * covariance)[1], 1 - scale * (1 - share)))
    assert fs.learnability("y ~ .", data, method="reml").unclipped == pytest.approx(
        min(fits)[1], abs=2e-3
    )


@pytest.mark.parametrize("columns", [4, 30])
def test_closed_form_jackknife_equals_deleting_each_row(columns):
    x, y = arrays(simulated(0, 15, np.ones(columns)))
    penalties = np.array([0.5, 3.0])
    found = Components.of(Rows(x, y, None, np.arange(15))).unexplained(penalties)
    x = stats.zscore(x, ddof=1)

    def unexplained(x, y, penalty):
        x, y, centring = x - x.mean(axis=0), y - y.mean(), np.eye(len(y)) - 1 / len(y)
        residual_maker = centring @ np.linalg.inv(np.eye(len(y)) + x @ x.T / (penalty * columns))
        return y @ residual_maker @ y / np.trace(residual_maker) / y.var(ddof=1)

    assert found.shares == pytest.approx([unexplained(x, y, penalty) for penalty in penalties])
    without = [
        [unexplained(np.delete(x, row, 0), np.delete(y, row), penalty) for row in range(15)]
        for penalty in penalties
    ]
    np.testing.assert_allclose(found.covariance, 14 * np.cov(without, ddof=0))


def test_identity_covariance_gives_the_mean_over_pairs_of_rows():
    data = half_signal(0, 400, 30)
    x, y = (stats.zscore(part, ddof=1) for part in arrays(data))
    products = x @ x.T * np.outer(y, y)
    expected = (products.sum() - products.trace()) / (399 * 398)
    found = fs.learnability("y ~ .", data, method="kong_valiant", covariance="identity")
    assert found.unclipped == pytest.approx(expected, abs=0.002)
    assert fs.learnability("y ~ .", data, covariance="identity").estimate == pytest.approx(
        sm.OLS(y, sm.add_constant(x)).fit().rsquared_adj
    )


def test_a_labelled_covariance_is_read_by_name_and_whitens_the_columns():
    data, names = half_signal(0, 400, 3), ["x0", "x1", "x2"]
    white, y = arrays(data)
    mixing = np.array([[1, 2, 0], [0, 1, -3], [0, 0, 5.0]])
    data[names] = white @ mixing
    labelled = pd.DataFrame(mixing.T @ mixing, names, names).iloc[[2, 0, 1], [1, 2, 0]]
    white, y = white - white.mean(axis=0), stats.zscore(y, ddof=1)
    products = white @ white.T * np.outer(y, y)
    found = fs.learnability("y ~ .", data, method="kong_valiant", covariance=labelled)
    assert found.unclipped == pytest.approx(
        (products.sum() - products.trace()) / (399 * 398), abs=0.002
    )
    with pytest.raises(fs.FormulaicSelectError, match="no row and column for x2"):
        fs.learnability("y ~ .", data, covariance=labelled.drop(index="x2"))


def test_a_given_order_removes_the_bias_of_correlated_columns():
    """The eigenvalues are 1.5 and 0.5, and β lies along the first: one moment sees 1.5 R²."""
    data = simulated(0, 20_000, [3**-0.5, 3**-0.5], shared=0.5)

    def estimate(order, extremes):
        options = {"method": "kong_valiant", "order": order, "eigenvalue_range": extremes}
        return fs.learnability("y ~ .", data, **options).unclipped

    assert estimate(1, (1, 1)) == pytest.approx(0.75, abs=0.03)
    assert estimate(5, (0.5, 1.5)) == pytest.approx(0.5, abs=0.03)


def test_adjusted_r2_overrules_reml_only_where_they_disagree():
    """With 40 spare rows of 140, and the signal in the difference of two near twins."""
    data = simulated(0, 140, np.full(99, 0.1), shared=0.5)
    assert fs.learnability("y ~ .", data).method == "reml"
    random = np.random.default_rng(1)
    gap = random.normal(size=140)
    hidden = data.assign(x1=data.x0 + 1e-3 * gap, y=gap + 0.6 * random.normal(size=140))
    x, y = arrays(hidden)
    found = fs.learnability("y ~ .", hidden)
    assert found.method == "classical"
    assert found.estimate == pytest.approx(sm.OLS(y, sm.add_constant(x)).fit().rsquared_adj)


def test_fifteen_rows_with_a_curved_signal_and_skewed_noise_are_covered():
    random = np.random.default_rng(0)
    x = random.lognormal(sigma=0.5, size=(50_000, 5))
    y = np.log(x).sum(axis=1) + random.lognormal(sigma=0.7, size=len(x))
    truth = sm.OLS(y, sm.add_constant(x)).fit().rsquared
    data = pd.DataFrame(x).assign(y=y)
    ends = np.array([fs.learnability("y ~ .", data[i::3333][:15]).interval for i in range(200)])
    assert np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])) >= 0.93


def test_moments_are_means_over_chains_of_distinct_rows():
    x, y = arrays(simulated(0, 8, np.ones(3)))
    y = y / np.sqrt(np.mean(y**2))

    def mean_over_chains(rows, links):
        chains = [list(chain) for chain in combinations(rows, links + 1)]
        values = [
            y[c[0]] * y[c[-1]] * np.prod(np.sum(x[c[:-1]] * x[c[1:]], axis=1)) for c in chains
        ]
        return np.mean(values) / np.mean(y[rows] ** 2)

    moments, without = kong_valiant._moments(x, y, 3)
    np.testing.assert_allclose(moments, [mean_over_chains([*range(8)], j) for j in (1, 2, 3)])
    np.testing.assert_allclose(
        without[2], [mean_over_chains([0, 1, *range(3, 8)], j) for j in (1, 2, 3)]
    )


@pytest.mark.parametrize("method", ["auto", "reml", "kong_valiant"])
@pytest.mark.parametrize("knowledge", ["none", "covariance", "unlabeled"])
def test_estimates_centre_on_a_known_truth_and_intervals_cover_it(method, knowledge):
    mixing, results = np.eye(100) + 0.3 * np.eye(100, k=1), []
    for seed in range(40):
        data = half_signal(seed, 500, 100)
        data.iloc[:, :-1] = arrays(data)[0] @ mixing
        options = {
            "none": {},
            "covariance": {"covariance": mixing.T @ mixing},
            "unlabeled": {"unlabeled": data[90:]},
        }
        results.append(fs.learnability("y ~ .", data[:90], method=method, **options[knowledge]))
    table = pd.concat(result.summary for result in results)
    assert np.mean([result.unclipped for result in results]) == pytest.approx(0.5, abs=0.1)
    assert ((table.lower <= 0.5) & (table.upper >= 0.5)).mean() >= 0.9
    assert (table[["at_least", "lower", "estimate", "upper"]].diff(axis=1).iloc[:, 1:] >= 0).all(
        axis=None
    )


def test_interval_allows_for_unusual_rows_being_the_noisy_ones():
    covered = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        odd = random.random((120, 1)) < 0.2
        x = np.hstack([random.normal(size=(120, 1)), odd * random.normal(size=(120, 15))])
        y = 2 * x[:, 0] + np.where(odd[:, 0], 2, 0.5) * random.normal(size=120)
        covered.append(fs.learnability("y ~ .", pd.DataFrame(x).assign(y=y)).interval[0] <= 0.8)
    assert np.mean(covered) >= 0.9


def test_a_weak_signal_is_covered():
    highs = [
        fs.learnability("y ~ .", simulated(seed, 100, [0.2])).interval[1] for seed in range(200)
    ]
    assert np.mean(np.array(highs) < 0.04 / 1.04) < 0.05


def test_accuracy_is_checked_against_the_rows_where_they_are_plenty():
    random = np.random.default_rng(0)
    flag, score = random.integers(2, size=2000), random.normal(size=2000)
    hopeless = fs.learnability(
        "y ~ flag", pd.DataFrame({"flag": flag, "y": random.random(2000) < 0.4 * flag})
    )
    assert hopeless.at_least < 0.8 and hopeless.estimate == pytest.approx(0.8, abs=0.03)
    assert (
        fs.learnability("y ~ z", pd.DataFrame({"z": np.exp(2 * score), "y": score > 0})).estimate
        > 0.99
    )


def test_an_upper_end_that_the_residuals_refute_is_raised():
    data = simulated(0, 300, [30, -30, 0, 0], shared=0.999)
    truth = 1.8 / 2.8
    assert fs.learnability("y ~ .", data, method="kong_valiant").interval[1] > truth


def test_accuracy_maps_match_simulated_classes():
    random = np.random.default_rng(0)
    label = random.random(400_000) < 0.2
    score = random.normal(size=len(label)) + 2 * label
    best = np.mean((score > 1 + np.log(4) / 2) == label)
    assert accuracy.discriminant_accuracy(
        np.corrcoef(score, label)[0, 1] ** 2, 0.2
    ) == pytest.approx(best, abs=0.002)
    score = random.normal(size=len(label))
    label = random.logistic(size=len(label)) < 2 * score - 1
    found = accuracy.logistic_accuracy(np.corrcoef(score, label)[0, 1] ** 2, label.mean())
    assert found == pytest.approx(np.mean((score > 0.5) == label), abs=0.003)


def test_two_classes_give_accuracy_in_any_form():
    data = simulated(0, 200, [2, 1])
    label = data.y > 1
    forms = label, label.map({True: "no", False: "yes"}), label.astype("category")
    results = [fs.learnability("y ~ .", data.assign(y=form)) for form in forms]
    results.append(fs.learnability("y ~ .", data.assign(y=1 * label), metric="accuracy"))
    for result in results:
        assert (result.metric, result.baseline) == ("accuracy", pytest.approx(1 - label.mean()))
        assert result.estimate == pytest.approx(results[0].estimate) and result.estimate > 0.8
    assert fs.compare("y ~ .", data.assign(y=label)).learnability.metric == "r2"


def test_perfect_fit_and_no_columns():
    data = simulated(0, 20, [1, 2], noise=0)
    assert fs.learnability("y ~ .", data).interval == (1, 1)
    assert fs.learnability("y ~ 1", data).interval == (0, 0)


@pytest.mark.parametrize("columns", [3, 30])
def test_repeating_each_row_as_a_group_adds_nothing(columns):
    data = half_signal(0, 40, columns)
    repeated = fs.learnability("y ~ .", data.loc[data.index.repeat(5)], groups=data.index.repeat(5))
    once = fs.learnability("y ~ .", data)
    assert repeated.estimate == pytest.approx(once.estimate, abs=0.01)
    assert repeated.interval == pytest.approx(once.interval, abs=0.1)


def test_long_groups_give_a_narrow_interval_that_covers():
    """Twelve rows, one from each group, could tell nothing."""
    groups, ends = np.repeat(np.arange(12), 100), []
    for seed in range(60):
        data = simulated(seed, 1200, np.full(4, 0.5), noise=0.9**0.5)
        data["y"] += 0.1**0.5 * np.random.default_rng([seed, 1]).normal(size=12)[groups]
        ends.append(fs.learnability("y ~ .", data, groups=groups).interval)
    low, high = np.transpose(ends)
    assert np.mean((low <= 0.5) & (high >= 0.5)) >= 0.9 and np.mean(high - low) < 0.15


@pytest.mark.parametrize("method", ["auto", "reml"])
def test_a_long_panel_without_groups_still_has_a_ceiling(method):
    person = np.repeat(np.arange(150), 8)
    lasting, passing = half_signal(0, 150, 1).iloc[person], half_signal(0, 1200, 1)[::-1]
    result = fs.learnability("y ~ .", lasting + 0.5 * passing.to_numpy(), method=method)
    low, high = result.interval
    assert "Neighbouring rows" in str(result) and 0.25 < low < 0.5 < high < 0.7


def test_a_random_walk_has_no_ceiling():
    walks = simulated(0, 200, np.zeros(4)).cumsum()
    with pytest.raises(fs.FormulaicSelectError, match="random walk"):
        fs.learnability("y ~ .", walks)
    assert fs.compare("y ~ .", walks, models=["full"]).learnability is None
    assert fs.learnability("y.diff() ~ x0.diff()", walks).interval[1] < 0.1


def test_learning_curve_rises_toward_the_ceiling():
    result = fs.learnability("y ~ .", half_signal(0, 300, 40))
    curve = result.learning_curve["r2"]
    assert curve.index[-1] == 270 and curve.iloc[0] + 0.1 < curve.iloc[-1] < result.estimate


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (9, {}, "at least 10 complete rows"),
        (12, {"method": "classical"}, "more rows than coefficients"),
        (30, {"covariance": np.eye(3)}, "shape 20 × 20"),
        (30, {"covariance": np.ones((20, 20))}, "positive definite"),
        (30, {"covariance": "diagonal"}, "'identity'"),
        (12, {"unlabeled": half_signal(1, 5, 20)}, "must be more"),
        (30, {"metric": "accuracy"}, "two classes"),
        (30, {"order": 3}, "kong_valiant"),
        (30, {"method": "kong_valiant", "eigenvalue_range": (3, 1)}, "least ≤ 1"),
    ],
)
def test_bad_options_are_refused(rows, options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.learnability("y ~ .", half_signal(0, rows, 20), **options)


@pytest.mark.parametrize(
    ("labels", "cause"), [(["a"], "has 1: a"), (["a", "b", "c"], "has 3: a, b and c")]
)
def test_other_numbers_of_classes_are_refused(labels, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.learnability("y ~ .", half_signal(0, 30, 2).assign(y=np.resize(labels, 30)))
