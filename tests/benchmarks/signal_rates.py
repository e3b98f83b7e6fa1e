"""How often the test of signal rejects at 5%: the tables in docs/methods/signal.md."""

from dataclasses import replace

import numpy as np
import pandas as pd

import formulaic_select as fs
from formulaic_select.formula.syntax.tokens import quote
from formulaic_select.inference.signal import ask_signal
from tests.benchmarks.large_searches import gaussian
from tests.benchmarks.sweep import data_sets, question

NOISE_RUNS, SIGNAL_RUNS, BATCH, SHUFFLES = 500, 100, 4, 20
SETTINGS = {  # rows, columns, their correlation, the R² of the signal, and the kind of noise
    "10 × 3": (10, 3, 0, 0.95, "equal"),
    "50 × 3": (50, 3, 0, 0.3, "equal"),
    "200 × 3, unequal noise": (200, 3, 0, 0.2, "unequal"),
    "30 groups of 8": (240, 3, 0, 0.3, "groups"),
    "10 groups of 8": (80, 3, 0, 0.7, "groups"),
    "60 × 120, ρ = 0.9": (60, 120, 0.9, 0.3, "equal"),
    "100 × 300, ρ = 0": (100, 300, 0, 0.25, "equal"),
}


def simulated_rate(rows, columns, correlation, r2, kind, runs):
    found = []
    for seed in range(runs):
        random = np.random.default_rng([seed, 1])
        x, noise, groups = (
            gaussian(rows, columns, correlation, seed),
            random.normal(size=rows),
            None,
        )
        if kind == "unequal":
            noise *= np.exp(x[:, 0] - 1)
        if kind == "groups":
            groups = np.arange(rows) // 8
            x, noise = (
                0.8 * own[8 * groups] + 0.6 * random.normal(size=own.shape) for own in (x, noise)
            )
        data = pd.DataFrame(x).add_prefix("x").assign(y=x[:, 1] * np.sqrt(r2 / (1 - r2)) + noise)
        found.append(ask_signal(fs.ols("y ~ .", data, groups=groups)._design)())
    return np.mean(np.array(found) < 0.05)


def real_p_values():
    """Of public data sets in a random order, as they are and with the response shuffled."""
    random = np.random.default_rng(0)
    for turn, (_, data) in enumerate(data_sets(BATCH)):
        if not (asked := question(data, turn)):
            continue
        (response, family), data = asked, data.sample(frac=1, random_state=0)
        try:
            design = fs.glm(f"{quote(response)} ~ .", data, family=family)._design
        except fs.FormulaicSelectError:
            continue
        for shuffle in range(SHUFFLES + 1):
            y = random.permutation(design.rows.y) if shuffle else design.rows.y
            own = replace(design, source=replace(design.rows, y=y))
            yield "Shuffled" if shuffle else "As it is", family, ask_signal(own)()


if __name__ == "__main__":
    rates = {
        name: {
            "Noise": simulated_rate(*shape, 0, kind, NOISE_RUNS),
            "R²": r2,
            "Signal": simulated_rate(*shape, r2, kind, SIGNAL_RUNS),
        }
        for name, (*shape, r2, kind) in SETTINGS.items()
    }
    print(pd.DataFrame(rates).T.to_markdown(floatfmt=".2f"))
    real = pd.DataFrame(real_p_values(), columns=["response", "family", "rejected"])
    rejections = (real.set_index(["response", "family"]).dropna() < 0.05).groupby(level=[0, 1])
    print(rejections.mean().assign(count=rejections.size()).to_markdown(floatfmt=".3f"))
