"""How often intervals cover when gaps are imputed, on real data: docs/methods/gaps.md.

Every predictor but one loses a fifth of its values, more often where that one is high.
"""

import numpy as np
import pandas as pd
from populations import POPULATIONS
from scipy.special import expit

import formulaic_select as fs

ROWS, RUNS, SHARE, PREDICTED_RUNS, NEW_ROWS = 400, 100, 0.2, 20, 1000
# The population, the predictor that drives the gaps, and any further terms.
CASES = {
    "Computer prices": ("Computer prices", "trend", ""),
    "Ames house prices": ("Ames house prices", "Year_Built", ""),
    "Weekly wages": ("Weekly wages", "experience", ""),
    "Birth weights": ("Birth weights", "mage", ""),
    "Net financial assets": ("Net financial assets", "age", ""),
    "Weekly wages, with an interaction": ("Weekly wages", "experience", " + education:parttime"),
    "Pension plans (logistic)": ("Pension plans (logistic)", "age", ""),
}


def with_gaps(data, population, driver, random):
    standard = (data[driver] - data[driver].mean()) / data[driver].std()
    chance = 2 * SHARE * expit(1.5 * standard)
    names = [name for name in population.predictors.split() if name != driver]
    return data.assign(**{n: data[n].mask(random.random(len(data)) < chance) for n in names})


def coverage(name, driver, more_terms):
    population, random = POPULATIONS[name], np.random.default_rng(0)
    data, formula = population.load(), population.formula + more_terms

    def draw(rows):
        drawn = data.sample(rows, replace=True, random_state=random, ignore_index=True)
        return with_gaps(drawn, population, driver, random)

    def fit(rows, missing):
        return fs.glm(formula, rows, family=population.family, missing=missing)

    truth = fit(data, "drop").params.drop("Intercept")
    covered, widths, predicted = {"impute": [], "drop": []}, {"impute": [], "drop": []}, []
    for run in range(RUNS):
        rows = draw(ROWS)
        fits = {missing: fit(rows, missing) for missing in covered}
        for missing, own in fits.items():
            table = own.inference().reindex(truth.index).dropna()
            covered[missing].append(truth[table.index].between(table["lower"], table["upper"]))
            widths[missing].append(table["upper"] - table["lower"])
        if population.family == "gaussian" and run < PREDICTED_RUNS:
            new = draw(NEW_ROWS)
            band = fits["impute"].predict_interval(new, 0.9)
            is_inside = new[population.response].between(band["lower"], band["upper"])
            predicted.append(is_inside.groupby(new.isna().any(axis=1)).mean())
    shares = {way: pd.DataFrame(own).astype(float).mean() for way, own in covered.items()}
    ratios = pd.DataFrame(widths["impute"]) / pd.DataFrame(widths["drop"])
    cells = {
        "Imputed": shares["impute"].mean(),
        "Its worst slope": shares["impute"].min(),
        "Complete rows": shares["drop"].mean(),
        "Their worst slope": shares["drop"].min(),
        "Width": ratios.stack().median(),
    }
    if predicted:
        cells["New complete rows"], cells["New rows with gaps"] = pd.DataFrame(predicted).mean()
    return cells


if __name__ == "__main__":
    table = pd.DataFrame({label: coverage(*case) for label, case in CASES.items()}).T
    print(table.to_markdown(floatfmt=".2f"))
