"""The data and the clocks that the benchmarks of speed share. All times are CPU seconds."""

import time
import tracemalloc

import numpy as np
import pandas as pd
from tabulate import tabulate


def simulated(rows, columns):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    y = 0.3 * x[:, :10].sum(axis=1) + random.normal(size=rows)
    return pd.DataFrame(np.column_stack([x, y]), columns=[*(f"x{j}" for j in range(columns)), "y"])


def classes(rows, columns):
    data = simulated(rows, columns)
    return data.assign(y=np.where(data["y"] > 0, "yes", "no"))


def with_factor(rows, levels):
    data, random = simulated(rows, 10), np.random.default_rng(1)
    level = random.integers(levels, size=rows)
    names = pd.Categorical([f"g{number}" for number in level])
    return data.assign(g=names, y=data["y"] + random.normal(size=levels)[level])


def arrays(data):
    return data.drop(columns="y").to_numpy(), data["y"].to_numpy()


def timed_once(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def timed(work):
    """The median of as many runs as fit 3 seconds, up to 25, and the work's result."""
    times = []
    while sum(times) < 3 and len(times) < 25:
        seconds, result = timed_once(work)
        times.append(seconds)
    return float(np.median(times)), result


def in_turns(*works):
    """The median time of each work over 25 turns, so that a busy spell slows them alike."""
    return np.median([[timed_once(work)[0] for work in works] for _ in range(25)], axis=0)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def show(title, rows, header):
    print(f"\n{title}\n\n{tabulate(rows, header, 'github', disable_numparse=True)}", flush=True)
