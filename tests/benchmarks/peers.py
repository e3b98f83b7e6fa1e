"""Times one of the Python peers for speed.py, and prints the CPU seconds.

It runs in an environment of its own, since adelie needs a NumPy before version 2.
"""

import sys
import time

import abess
import adelie
import glum
import numpy as np

task, path = sys.argv[1:3]
table = np.loadtxt(path, delimiter=",", skiprows=1)
x, y = np.asfortranarray(table[:, :-1]), table[:, -1].copy()
FOLDS = {"n_folds": 10, "progress_bar": False, "seed": 0}
TASKS = {
    "logistic_lasso": lambda: adelie.cv_grpnet(x, adelie.glm.binomial(y), **FOLDS),
    "lasso": lambda: adelie.cv_grpnet(x, adelie.glm.gaussian(y), **FOLDS),
    "logistic_search": lambda: abess.LogisticRegression(ic_type="bic", thread=1).fit(x, y),
    "logistic_ridge": lambda: glum.GeneralizedLinearRegressorCV(
        family="binomial", l1_ratio=0, cv=10
    ).fit(x, y),
}
times = []
while sum(times) < 3:
    start = time.process_time()
    TASKS[task]()
    times.append(time.process_time() - start)
print(np.median(times))
