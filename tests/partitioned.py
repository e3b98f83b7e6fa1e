"""Rows whose partitions differ in all the ways that they can."""

import dask.dataframe as dd
import numpy as np
import pandas as pd

CUTS = [0, 90, 90, 91, 150, 200, 300]  # one is empty, and one has a single row
READS = []  # the number of each partition, as it is read


def survey_rows():
    random = np.random.default_rng(3)
    data = pd.DataFrame(random.normal(size=(300, 3)), columns=["x", "z", "u"])
    data["x"] += np.arange(300) / 50
    data["year"] = np.where(data.index < 150, 2020, 2021)
    data["g"] = [random.choice(list("bcd" if row < 150 else "abc")) for row in data.index]
    data["site"] = random.integers(25, size=300)
    data["w"] = random.uniform(0.5, 2, 300)
    data["y"] = data.x - data.z**2 + (data.g == "c") + random.normal(size=300) * (1 + data.w)
    data.loc[150:199, "x"] = np.nan  # a partition without a complete row
    data.loc[[5, 250], "x"] = np.nan
    data.loc[[7, 260], "w"] = [0, np.nan]
    return data.astype({"g": "string"})


def in_partitions(data, cuts=CUTS):
    def partition(number):
        READS.append(number)
        return data[cuts[number] : cuts[number + 1]]

    return dd.from_map(partition, range(len(cuts) - 1), meta=data[:0])
