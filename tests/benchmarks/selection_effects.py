"""What selection does to estimates and p-values: the figures in docs/bias-and-inference.md."""

import numpy as np
import pandas as pd

import formulaic_select as fs

RUNS = 1000
SLOPES = np.array([0.5, 0.5, 0.5, 0, 0, 0, 0, 0, 0, 0])


def two_cases():
    for pair, slopes in (0.98, [2.5, -2.5]), (0.7, [1, 0.15]):
        correlation = np.eye(6)
        correlation[0, 1] = correlation[1, 0] = pair
        study = fs.selection_study(
            coefficients=[*slopes, 0, 0, 0, 0], correlation=correlation, runs=RUNS
        )
        table = study.coefficients.xs("x1", level="coefficient")
        shown = table[
            ["mean", "bias_se", "predicted_bias", "rmse", "selected", "covers_true", "covers_own"]
        ]
        print(f"Correlation {pair}, slopes {slopes}\n\n{shown.to_markdown(floatfmt='.3f')}\n")


def selected_slopes(search, slopes, random):
    """One row for each method and selected slope of one simulated data set."""
    factor = np.linalg.cholesky(0.5 ** np.abs(np.subtract.outer(range(10), range(10))))
    data = pd.DataFrame(random.normal(size=(100, 10)) @ factor.T).add_prefix("x")
    mean = data.to_numpy() @ slopes
    found = getattr(fs, search)("y ~ .", data.assign(y=mean + random.normal(size=100)))
    x = data[list(found.terms)] - data[list(found.terms)].mean()
    target = np.linalg.lstsq(x, mean, rcond=None)[0] if found.terms else []
    for method in "naive", "exact":
        table = found.inference(method=method).loc[list(found.terms)]
        for row, own in zip(table.itertuples(), target, strict=True):
            yield {
                "search": search,
                "method": method,
                "coverage": row.lower <= own <= row.upper,
                "significant": row.p_value < 0.05,
                "real": slopes[data.columns.get_loc(row.Index)] != 0,
                "width": (row.upper - row.lower) / (3.92 * found.bse[row.Index]),
            }


def calibration():
    random = np.random.default_rng(0)

    def simulate(slopes):
        searches = np.repeat(["forward", "backward", "stepwise"], RUNS)
        rows = [row for search in searches for row in selected_slopes(search, slopes, random)]
        return pd.DataFrame(rows).set_index(["search", "method"])

    def by_method(column):
        return column.groupby(level=[0, 1], sort=False)

    effects, noise = simulate(SLOPES), simulate(0 * SLOPES)
    columns = {
        "noise called significant": by_method(noise["significant"]).mean(),
        "coverage": by_method(effects["coverage"]).mean(),
        "power": by_method(effects["significant"][effects["real"]]).mean(),
        "median width": by_method(effects["width"]).median(),
    }
    print(pd.DataFrame(columns).reset_index().to_markdown(index=False, floatfmt=".2f"))


if __name__ == "__main__":
    two_cases()
    calibration()
