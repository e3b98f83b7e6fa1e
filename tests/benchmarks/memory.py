"""Peak resident memory, beside the design's size and the count behind the limit. It needs Linux."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from measuring import classes, show, simulated, timed_once, with_factor

import formulaic_select as fs
from formulaic_select import limits


def factor(rows, columns):
    return with_factor(rows, columns - 9)


def on_dask(data):
    import dask.dataframe as dd

    return str(fs.compare("y ~ .", dd.from_pandas(data, npartitions=1)))


def printed(function, formula="y ~ .", **options):
    return lambda data: str(function(formula, data, **options))


TALL, SQUARISH, WIDE = (400_000, 100), (3_000, 750), (300, 20_000)
# The work, the data and the design's shape.
CASES = {
    "ols": (printed(fs.ols), simulated, TALL),
    "report, tall": (printed(fs.compare), simulated, TALL),
    "report, narrow": (printed(fs.compare), simulated, (3_000_000, 2)),
    "report, squarish": (printed(fs.compare), simulated, SQUARISH),
    "report, 500 levels": (printed(fs.compare), factor, (10_000, 509)),
    "report, wide": (printed(fs.compare), simulated, WIDE),
    "report, wide, no intercept": (printed(fs.compare, "y ~ 0 + ."), simulated, WIDE),
    "forward by cv, wide": (printed(fs.forward, criterion="cv", max_terms=3), simulated, WIDE),
    "elastic net, wide": (printed(fs.lasso, l1_ratio=0.1, cv=5), simulated, WIDE),
    "logistic": (printed(fs.glm), classes, (200_000, 100)),
    "logistic report": (printed(fs.compare, cv=3), classes, (100_000, 30)),
    "logistic report, narrow": (printed(fs.compare, cv=3), classes, (500_000, 2)),
    "report, one partition": (on_dask, simulated, TALL),
    "report, one partition, squarish": (on_dask, simulated, SQUARISH),
}


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(name):
    """The seconds, and the peak beside the frame."""
    work, make, shape = CASES[name]
    work(make(500, 20))  # loads the libraries
    data = make(*shape)
    before = resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak anew
    seconds, _ = timed_once(lambda: work(data))
    print(seconds, resident("VmHWM") - before)


def row(name):
    command = [sys.executable, __file__, "--measure", name]
    output = subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    (seconds, peak), (rows, columns) = map(float, output.split()), CASES[name][2]
    copies = limits.COPIES_IN_A_GLM if CASES[name][1] is classes else limits.COPIES
    over_design = peak / (8 * rows * columns)
    over_count = peak / limits.bytes_needed(rows, columns, copies)
    size = [f"{peak / 1e6:,.0f} MB", f"{over_design:.1f}×", f"{over_count:.0%}"]
    return [name, f"{rows:,} × {columns:,}", f"{seconds:.0f} s", *size]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure)
    else:
        header = ["Work", "Design", "Time", "Peak", "Over the design", "Of the count"]
        show("Memory", map(row, options.only), header)


if __name__ == "__main__":
    main()
