"""glmnet's recorded answers, and the conditions that only the lasso's optimum meets."""

import numpy as np
import pandas as pd

from tests.helpers import ROOT

COLUMNS = ["cyl", "disp", "hp", "drat", "wt", "qsec"]


def glmnet_cases(*families):
    answers = pd.read_csv(ROOT / "tests/reference/lasso.csv")
    return [case for _, case in answers[answers.family.isin(families)].iterrows()]


def inputs(case, cars):
    """The columns, response, weights and offset of a recorded case."""
    gear = cars.gear.to_numpy(float)
    x, y = cars[COLUMNS].to_numpy(float), cars[case.response].to_numpy(float)
    return x, y, gear if case.weighted else None, np.log(gear) * case.offset


def awkward_columns(random, shape):
    """Columns on many scales that may be nearly collinear, with a copy and a constant."""
    x = random.normal(size=shape) + random.choice([0, 1, 300]) * random.normal(size=(shape[0], 1))
    x /= x.std(axis=0)
    if random.random() < 0.5:
        x[:, -1], x[:, -2] = x[:, 0], 0.0
    return x * 10.0 ** random.integers(-3, 4, shape[1]), x[:, 0] - x[:, 1]


def assert_optimal(x, residuals, weights, slopes, penalty, l1_ratio):
    """The Karush-Kuhn-Tucker conditions, on standardized columns."""
    scales = np.sqrt(np.average((x - np.average(x, 0, weights)) ** 2, 0, weights))
    assert not slopes[scales == 0].any()
    x, slopes = x[:, scales > 0] / scales[scales > 0], (slopes * scales)[scales > 0]
    pulls = np.average(x * residuals[:, None], 0, weights) - penalty * (1 - l1_ratio) * slopes
    pulls /= penalty * l1_ratio
    assert np.abs(pulls).max() <= 1 + 1e-4
    np.testing.assert_allclose(pulls[slopes != 0], np.sign(slopes[slopes != 0]), atol=1e-4)
