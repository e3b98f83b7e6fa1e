"""The test of signal holds its level and its power, with or without a full model."""

import pickle

import numpy as np
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs
from formulaic_select.inference.signal import ask_signal
from tests import partitioned
from tests.helpers import simulated


def signal(data, formula="y ~ .", kept=(), vcov="robust", **options):
    return ask_signal(fs.glm(formula, data, **options)._design, kept, vcov)()


def test_with_ordinary_errors_it_is_the_f_test(mtcars):
    small, large = (
        smf.wls(f, mtcars, weights=mtcars.carb).fit() for f in ("mpg ~ wt", "mpg ~ wt + hp + am")
    )
    found = signal(mtcars, "mpg ~ wt + hp + am", (0,), "ordinary", weights="carb")
    assert found == pytest.approx(large.compare_f_test(small)[1])


def overdispersed(seed):
    data = simulated(seed, 80, [0, 0]).assign(time=lambda own: np.exp(own.x0))
    data["y"] = np.random.default_rng(seed).poisson(5 * data.time * np.exp(data.y / 2))
    return signal(data, "y ~ x0 + x1 + offset(log(time))", vcov="ordinary", family="poisson")


def unequal(seed):
    data = simulated(seed, 100, np.zeros(3))
    return signal(data.assign(y=data.y * np.exp(data.x0)))


def grouped(seed):
    groups = np.arange(200) % 25
    shared = simulated(seed, 25, np.zeros(3)).to_numpy()[groups]
    return signal(shared + simulated(seed + 1, 200, np.zeros(3)) / 2, groups=groups)


def beside_a_kept_term(seed):
    return signal(simulated(seed, 40, np.r_[5, np.zeros(60)], shared=0.5), kept=(0,))


def without_an_intercept(seed):
    data = simulated(seed, 60, [0]).assign(g=list("abc") * 20)
    return signal(data.assign(y=data.y + 10), "y ~ 0 + g + x0")


@pytest.mark.parametrize(
    "draw", [overdispersed, unequal, grouped, beside_a_kept_term, without_an_intercept]
)
def test_noise_has_uniform_p_values(draw):
    p_values = np.array([draw(seed) for seed in range(60)])
    assert np.mean(p_values < 0.05) <= 0.12 and 0.4 < p_values.mean() < 0.62


@pytest.mark.parametrize(
    ("rows", "slopes", "shared"),
    [
        (80, np.r_[1, np.zeros(300)], 0),  # one strong column
        (40, np.full(200, 0.01), 0.5),  # many weak ones
        (60, [10, -10, 0], 0.99),  # a direction in which the columns hardly vary
        (10, [10], 0),  # too few rows for signs
    ],
)
def test_each_kind_of_signal_is_found(rows, slopes, shared):
    assert signal(simulated(0, rows, slopes, shared)) < 0.01


def test_no_claim_is_made_from_five_groups_or_without_a_candidate():
    data = simulated(0, 50, [1, 1])
    assert np.isnan([signal(data, groups=np.arange(50) % 5), signal(data, kept=(0, 1))]).all()


def test_partitions_give_the_same_answer_from_the_pass_that_errors_take():
    data = partitioned.survey_rows().assign(y=lambda own: own.w + own.u / 50)
    fit = fs.ols("y ~ u + z", partitioned.in_partitions(data))
    asked = ask_signal(fit._design)
    _ = fit.bse
    partitioned.READS.clear()
    assert pickle.loads(pickle.dumps(asked))() == pytest.approx(signal(data, "y ~ u + z"), abs=0.05)
    assert not partitioned.READS
