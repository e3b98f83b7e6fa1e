"""Peak resident memory, beside the design's size and what the limits allow for. It needs Linux."""

import argparse
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import classes, show, simulated, timed_once, with_factor

import formulaic_select as fs
from formulaic_select import limits

CAP = 8 * 10**9  # on each process's address space


def lone_factor(rows, columns):
    level = np.arange(rows) % (columns + 1)
    random = np.random.default_rng(0)
    return pd.DataFrame({"g": pd.Categorical(level), "y": random.normal(level % 7, 1)})


def factor(rows, columns):
    return with_factor(rows, columns - 9)


def untidy(rows, columns):
    """With gaps, a small factor and copied rows."""
    data = simulated(rows, columns - 2).assign(f=pd.Categorical(np.arange(rows) % 3))
    data.loc[::1000, "x0"] = np.nan
    return data.iloc[np.arange(rows) % (rows - rows // 10)].reset_index(drop=True)


def all_but_aliased(rows, columns):
    data = simulated(rows, columns)
    return data.assign(x11=data["x12"] + 1e-6 * data["x11"])


def far_from_zero(rows, columns):
    return simulated(rows, columns) + np.append(np.full(columns, 1e6), 0)


def printed(function, formula="y ~ .", **options):
    return lambda data: str(function(formula, data, **options))


KNOTS = np.linspace(-2, 2, 98).round(3).tolist()
TALL, SQUARISH, WIDE = (400_000, 100), (6_000, 1_500), (1_000, 20_000)
# The work, the data and the design's shape.
USUAL = {
    "ols, 8,400 levels": (printed(fs.ols), lone_factor, (25_000, 8_399)),
    "ols, tall": (printed(fs.ols), simulated, TALL),
    "report, tall": (printed(fs.compare), simulated, TALL),
    "report, untidy": (printed(fs.compare), untidy, TALL),
    "report, 10 columns": (printed(fs.compare), simulated, (3_000_000, 10)),
    "te": (printed(fs.ols, "y ~ te(cr(x0, df=10), cr(x1, df=10))"), simulated, TALL),
    "cr": (printed(fs.ols, f"y ~ cr(x0, knots={KNOTS})"), simulated, TALL),
    "report, 1,000 levels": (printed(fs.compare), factor, (10_000, 1_009)),
    "report, 10 rows a column": (printed(fs.compare), simulated, (15_000, 1_500)),
    "ols, squarish": (printed(fs.ols), simulated, SQUARISH),
    "report, squarish": (printed(fs.compare), simulated, SQUARISH),
    "forward, wide": (printed(fs.forward), simulated, WIDE),
    "report, wide": (printed(fs.compare), simulated, WIDE),
    "no intercept, wide": (printed(fs.compare, "y ~ 0 + ."), simulated, WIDE),
    "bootstrap, wide": (printed(fs.compare, cv=fs.Bootstrap(2)), simulated, WIDE),
    "criterion cv, wide": (printed(fs.forward, criterion="cv", max_terms=10), simulated, WIDE),
    "criterion cv, tall": (printed(fs.forward, criterion="cv"), simulated, TALL),
    "ridge, wide": (printed(fs.ridge), simulated, WIDE),
    "elastic net, wide": (printed(fs.lasso, l1_ratio=0.1, cv=5), simulated, WIDE),
    "logistic": (printed(fs.glm), classes, TALL),
    "logistic report": (printed(fs.compare), classes, (100_000, 60)),
}
AWKWARD = {
    "2 columns": (printed(fs.compare), simulated, (3_000_000, 2)),
    "logistic, 2 columns": (printed(fs.compare, cv=5), classes, (1_000_000, 2)),
    "no intercept": (printed(fs.compare, "y ~ 0 + ."), factor, SQUARISH),
    "ridge, all but aliased": (printed(fs.ridge), all_but_aliased, SQUARISH),
    "two groups": (
        lambda data: str(fs.ols("y ~ .", data, groups=np.arange(len(data)) % 2)),
        simulated,
        SQUARISH,
    ),
    "criterion cv": (printed(fs.forward, criterion="cv"), factor, SQUARISH),
    "criterion cv, numbers": (
        printed(fs.forward, criterion="cv", max_terms=10),
        simulated,
        SQUARISH,
    ),
    "criterion cv, backward": (printed(fs.backward, criterion="cv"), simulated, (2_000, 500)),
    "criterion cv, logistic": (
        printed(fs.forward, criterion="cv", max_terms=1),
        classes,
        (400_000, 20),
    ),
    "elastic net, far from zero": (
        printed(fs.lasso, "y ~ 0 + .", l1_ratio=0.001, penalty=0.1),
        far_from_zero,
        (400, 20_000),
    ),
    "logistic, factor": (printed(fs.glm, "I(y > 0) ~ .", family="binomial"), factor, SQUARISH),
    "anova": (lambda data: fs.ols("y ~ .", data).anova(), factor, SQUARISH),
    "results": (lambda data: fs.ols("y ~ .", data).results, simulated, TALL),
}
CASES = USUAL | AWKWARD


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(name):
    """The seconds, the peak beside the frame, and the most that the limits allowed for."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    work, make, shape = CASES[name]
    work(make(500, 20))  # loads the libraries
    data, allowances, count = make(*shape), [], limits.bytes_needed

    def noted(rows, *rest):
        if 0.99 * len(data) < rows <= len(data):  # other counts only choose a refusal's advice
            allowances.append(count(rows, *rest))
        return count(rows, *rest)

    limits.bytes_needed = noted
    before = resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak anew
    seconds, _ = timed_once(lambda: work(data))
    print(seconds, resident("VmHWM") - before, max(allowances))


def row(name):
    command = [sys.executable, __file__, "--measure", name]
    output = subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    (seconds, peak, allowed), (rows, columns) = map(float, output.split()), CASES[name][2]
    size = [f"{peak / 1e6:,.0f} MB", f"{peak / (8 * rows * columns):.1f}×", f"{peak / allowed:.0%}"]
    return [name, f"{rows:,} × {columns:,}", f"{seconds:.0f} s", *size]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure)
    else:
        header = ["Work", "Design", "Time", "Peak", "Over the design", "Of the allowance"]
        show("Memory", map(row, options.only), header)


if __name__ == "__main__":
    main()
