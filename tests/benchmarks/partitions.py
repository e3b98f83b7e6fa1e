"""A Dask DataFrame on a local cluster, against one bare pass that forms XᵀX.

    python tests/benchmarks/partitions.py [speed] [memory] [loss] [--files 40] [--turns 3]

It writes 40 MB a file to a temporary folder, and removes them.
"""

import argparse
import os
import tempfile
import threading
import time
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from dask.distributed import Client

import formulaic_select as fs

ROWS, COLUMNS = 100_000, 50  # of each file, with the response


def write_files(folder, count):
    slopes = np.r_[1 / np.arange(1, 21) ** 2, np.zeros(COLUMNS - 21)]
    for number in range(count):
        random = np.random.default_rng(number)
        x = random.normal(size=(ROWS, COLUMNS - 1)) + random.normal(size=(ROWS, 1))
        frame = pd.DataFrame(x).add_prefix("x").assign(y=x @ slopes + random.normal(size=ROWS))
        frame.to_parquet(folder / f"{number:03}.parquet", use_dictionary=False)
    return sorted(map(str, folder.iterdir()))


def cluster():
    return Client(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="1GB",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its status pages, on a free port
        silence_logs=50,
    )


def cross_products(partition):
    x = partition.to_numpy()
    return x.T @ x


def bare_pass(frame):
    return dask.delayed(sum)(list(map(dask.delayed(cross_products), frame.to_delayed()))).compute()


def backward(frame):
    return fs.backward("y ~ .", frame).params


def printed_backward(frame):
    return str(fs.backward("y ~ .", frame))


def whole_report(frame):
    return str(fs.compare("y ~ .", frame))


def timed(client, work, frame):
    """The seconds on the clock, and those of the workers' processors."""
    start, spent = time.perf_counter(), sum(client.run(time.process_time).values())
    work(frame)
    return time.perf_counter() - start, sum(client.run(time.process_time).values()) - spent


def speed(files, turns):
    frame, works = dd.read_parquet(files), [bare_pass, backward, printed_backward, whole_report]
    with cluster() as client:
        whole_report(dd.read_parquet(files[:4]))  # so that the workers have imported everything
        times = [[timed(client, work, frame) for work in works] for _ in range(turns)]
    print(f"{len(files) * ROWS:,} rows; medians of {turns} turns")
    for j, work in enumerate(works):
        clock, cpu = np.median([turn[j] for turn in times], axis=0)
        ratios = np.median([np.divide(turn[j], turn[0]) for turn in times], axis=0)
        print(
            f"{work.__name__:17} {clock:5.1f} s, {ratios[0]:.1f}×; "
            f"workers' CPU {cpu:5.1f} s, {ratios[1]:.1f}×"
        )


def peak_megabytes():
    status = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def memory(files, turns):
    for some in files[: len(files) // 10], files:
        with cluster() as client:
            whole_report(dd.read_parquet(some))
            peak = max(client.run(peak_megabytes).values())
        print(f"{len(some)} partitions: a worker's peak memory is {peak:.0f} MB")


def loss(files, turns):
    frame = dd.read_parquet(files)
    with cluster() as client:
        start = time.perf_counter()
        undisturbed = fs.compare("y ~ .", frame)
        text, seconds = undisturbed.to_text(digits=15), time.perf_counter() - start
        worker = psutil.Process(min(client.run(os.getpid).values()))
        killing = threading.Timer(seconds / 3, worker.kill)
        killing.start()
        disturbed = fs.compare("y ~ .", frame).to_text(digits=15)
        was_killed = not worker.is_running()
        killing.cancel()
    print(f"A worker was killed in mid-run: {was_killed}. Same to 15 digits: {disturbed == text}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, loss)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--files", type=int, default=40)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        written = write_files(Path(folder), options.files)
        for name in options.parts:
            parts[name](written, options.turns)
