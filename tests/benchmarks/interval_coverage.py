"""How often 95% intervals from 300 rows hold a real population's slopes."""

from functools import cache, partial

import numpy as np
import pandas as pd
from populations import POPULATIONS

import formulaic_select as fs

ROWS, RUNS = 300, 100
FEWEST_SELECTIONS = 50  # for a coefficient to count as the worst
ORDINARY = "Full, ordinary"
MODELS = {
    ORDINARY: partial(fs.glm, vcov="ordinary"),
    "Full": fs.glm,
    "Forward": fs.forward,
    "Backward": fs.backward,
    "Best subset": fs.best_subset,
}


def hits(population):
    """One row for each run, model and slope."""
    data, random = population.load(), np.random.default_rng(0)

    @cache
    def truth(terms):
        formula = f"{population.response} ~ {' + '.join(terms) or 1}"
        return fs.glm(formula, data, family=population.family).params

    for _ in range(RUNS):
        sample = data[population.draw(data, ROWS, random)].sample(frac=1, random_state=random)
        for name, model in MODELS.items():
            if model is fs.best_subset and population.family != "gaussian":
                continue
            groups = None if name == ORDINARY else population.groups
            family = {} if model is fs.best_subset else {"family": population.family}
            fit = model(population.formula, sample, groups=groups, **family)
            table, target = fit.inference()[1:], truth(tuple(sorted(fit.terms)))
            for slope, lower, upper in table[["lower", "upper"]].itertuples():
                yield name, slope, lower <= target[slope] <= upper


def coverage(population):
    table = pd.DataFrame(hits(population), columns=["model", "slope", "hit"])
    cells = {}
    for model, own in table.groupby("model", sort=False):
        by_slope = own.groupby("slope")["hit"].agg(["mean", "size"])
        worst = by_slope["mean"][by_slope["size"] >= FEWEST_SELECTIONS].min()
        cells[model] = f"{own['hit'].mean():.2f} ({worst:.2f})"
    return cells


if __name__ == "__main__":
    rows = {name: coverage(population) for name, population in POPULATIONS.items()}
    print(pd.DataFrame(rows).T.to_markdown())
