"""How often 95% intervals from 300 rows hold a real population's slopes: docs/inference.md."""

from functools import cache

import numpy as np
import pandas as pd
from populations import POPULATIONS

import formulaic_select as fs

ROWS, RUNS = 300, 200
FEWEST_SELECTIONS = 50  # for a coefficient to count as the worst
MODELS = {"Full": fs.glm, "Forward": fs.forward, "Backward": fs.backward}


def hits(population):
    """One row for each run, model, kind of error and slope."""
    data, random = population.load(), np.random.default_rng(0)

    @cache
    def truth(terms):
        formula = f"{population.response} ~ {' + '.join(terms) or 1}"
        return fs.glm(formula, data, family=population.family).params

    for _ in range(RUNS):
        sample = data[population.draw(data, ROWS, random)]
        for vcov, groups in ("robust", population.groups), ("ordinary", None):
            for name, model in MODELS.items():
                options = {"family": population.family, "groups": groups, "vcov": vcov}
                fit = model(population.formula, sample, **options)
                table, target = fit.inference()[1:], truth(tuple(sorted(fit.terms)))
                for slope, lower, upper in table[["lower", "upper"]].itertuples():
                    yield name, vcov, slope, lower <= target[slope] <= upper


def coverage(population):
    table = pd.DataFrame(hits(population), columns=["model", "vcov", "slope", "hit"])
    cells = {}
    for (vcov, model), own in table.groupby(["vcov", "model"], sort=False):
        by_slope = own.groupby("slope")["hit"].agg(["mean", "size"])
        worst = by_slope["mean"][by_slope["size"] >= FEWEST_SELECTIONS].min()
        cells[f"{model}, {vcov}"] = f"{own['hit'].mean():.2f} ({worst:.2f})"
    return cells


if __name__ == "__main__":
    rows = {name: coverage(population) for name, population in POPULATIONS.items()}
    print(pd.DataFrame(rows).T.to_markdown())
