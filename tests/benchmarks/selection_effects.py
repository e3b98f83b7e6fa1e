"""What selection does to estimates: the two cases in docs/methods/verdicts.md."""

import numpy as np

import formulaic_select as fs

RUNS = 500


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


if __name__ == "__main__":
    two_cases()
