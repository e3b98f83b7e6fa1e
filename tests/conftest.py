import os

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from matplotlib import pyplot

import formulaic_select as fs

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the workers, which share the cores
matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def mtcars():
    return fs.load_dataset("mtcars")


@pytest.fixture
def shop():
    """Two numbers, two factors and a flag, of which price, region and promo matter."""
    random = np.random.default_rng(7)
    data = pd.DataFrame({
        "price": random.uniform(1, 9, 72).round(2),
        "stock": random.integers(1, 100, 72),
        "region": random.permutation(["east", "north", "west"] * 24),
        "size": random.choice(["large", "small"], 72),
        "promo": random.random(72) < 0.4,
    })  # fmt: skip
    effect = 2 * (data.region == "north") + 1.5 * data.promo - 0.6 * data.price
    return data.assign(sales=10 + effect + random.normal(size=72))
