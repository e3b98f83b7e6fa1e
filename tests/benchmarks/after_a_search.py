"""Intervals given the selected terms, simulated: a table in docs/methods/intervals.md."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

import formulaic_select as fs

RUNS, COLUMNS = 120, 10
SLOPES = np.array([0.5, 0, 0.5, 0, 0, 0.5, 0, 0, 0, 0])
CORRELATION = 0.5 ** np.abs(np.subtract.outer(range(COLUMNS), range(COLUMNS)))
FAMILIES = {
    "gaussian": sm.families.Gaussian(),
    "binomial": sm.families.Binomial(),
    "poisson": sm.families.Poisson(),
}


class Setting(NamedTuple):
    rows: int
    search: object = fs.forward
    family: str = "gaussian"
    is_unequal: bool = False
    groups: int = 0
    strength: float = 1.0


SETTINGS = {
    "Forward, 100 rows": Setting(100),
    "Backward, 100 rows": Setting(100, fs.backward),
    "Stepwise, 100 rows": Setting(100, fs.stepwise),
    "Forward, 32 rows": Setting(32, strength=2),
    "Unequal noise, 200 rows": Setting(200, is_unequal=True),
    "40 groups of 10": Setting(400, groups=40),
    "15 groups of 10": Setting(150, groups=15),
    "Logistic, 100 rows": Setting(100, family="binomial", strength=2),
    "Logistic, 300 rows": Setting(300, family="binomial", strength=1.4),
    "Overdispersed counts, 100 rows": Setting(100, family="poisson"),
    "Overdispersed counts, 300 rows": Setting(300, family="poisson", strength=0.6),
}


def draw(setting, slopes, random):
    """The columns, the response's mean, the response and the groups."""
    x = random.multivariate_normal(np.zeros(COLUMNS), CORRELATION, setting.rows)
    noise, groups = random.normal(size=setting.rows), None
    if setting.is_unequal:
        noise *= np.exp(0.6 * (x[:, 3] + x[:, 6])) / 1.5
    if setting.groups:  # half of the columns hardly vary within a group
        groups = np.arange(setting.rows) % setting.groups
        x[:, 5:] = 0.1 * x[:, 5:] + random.normal(size=(setting.groups, 5))[groups]
        noise = (noise + random.normal(size=setting.groups)[groups]) / np.sqrt(2)
    eta = x @ slopes
    if setting.family == "binomial":
        return x, special.expit(eta), random.binomial(1, special.expit(eta)), groups
    if setting.family == "poisson":
        mean = np.exp(1 + eta)
        return x, mean, random.poisson(mean * random.gamma(2, 1 / 2, setting.rows)), groups
    return x, eta, eta + noise, groups


def selected_slopes(setting, slopes, random):
    """One row for each method and selected slope of one simulated data set."""
    x, mean, y, groups = draw(setting, slopes, random)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y)
    options = {} if setting.family == "gaussian" else {"family": setting.family}
    found = setting.search("y ~ .", data, groups=groups, **options)
    kept = [int(term[1:]) for term in found.terms]
    if not kept:
        return
    columns = sm.add_constant(x[:, kept])
    usual = sm.GLM(y, columns, FAMILIES[setting.family]).fit(use_t=setting.family == "gaussian")
    target = sm.GLM(mean, columns, FAMILIES[setting.family]).fit(scale=1.0).params[1:]
    naive_width = np.diff(found.inference(method="naive").to_numpy()[1:, 2:])[:, 0]
    for method, (p_values, lower, upper) in {
        "usual": (usual.pvalues[1:], *usual.conf_int()[1:].T),
        "ours": found.inference().to_numpy()[1:, 1:].T,
    }.items():
        columns = {
            "method": method,
            "covered": (lower <= target) & (target <= upper),
            "significant": p_values < 0.05,
            "real": slopes[kept] != 0,
            "width": (upper - lower) / naive_width,
        }
        yield pd.DataFrame(columns)


def rates(setting, runs=RUNS):
    random = np.random.default_rng(0)

    def simulate(slopes):
        tables = [own for _ in range(runs) for own in selected_slopes(setting, slopes, random)]
        return pd.concat(tables).set_index("method")

    def both(column):
        return f"{column['ours'].mean():.2f} ({column['usual'].mean():.2f})"

    effects, noise = simulate(setting.strength * SLOPES), simulate(0 * SLOPES)
    return {
        "Noise called significant": both(noise["significant"]),
        "Coverage": both(effects["covered"]),
        "Power": both(effects["significant"][effects["real"]]),
        "Median width": f"{effects['width']['ours'].median():.2f}",
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", PerfectSeparationWarning)  # a target is fitted without noise
    table = pd.DataFrame({name: rates(setting) for name, setting in SETTINGS.items()}).T
    print(table.to_markdown(disable_numparse=True))
