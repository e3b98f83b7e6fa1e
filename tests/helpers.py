"""Simulated data, and slow references that are easy to trust."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs

ROOT = Path(__file__).parent.parent

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext: Debian's texlive-latex-recommended and poppler-utils",
)


def simulated(seed, rows, slopes, shared=0.0, noise=1.0):
    """Columns x0, x1, ... that correlate by `shared`, and a response y."""
    random = np.random.default_rng(seed)
    x = np.sqrt(1 - shared) * random.normal(size=(rows, len(slopes)))
    x += np.sqrt(shared) * random.normal(size=(rows, 1))
    y = x @ np.asarray(slopes, dtype=float) + noise * random.normal(size=rows)
    return pd.DataFrame(
        np.column_stack([x, y]), columns=[*(f"x{j}" for j in range(len(slopes))), "y"]
    )


def arrays(data):
    return data.filter(regex=r"^x\d").to_numpy(), data["y"].to_numpy()


def ridge_by_least_squares(x, y, penalty, weights=None, standardize=True):
    """The intercept and slopes, from least squares with one made-up row for each slope."""
    weights = np.ones(len(y)) if weights is None else np.asarray(weights)
    deviations = np.sqrt(np.average((x - np.average(x, 0, weights)) ** 2, 0, weights))
    rows = np.sqrt(weights)[:, None] * np.column_stack([np.ones(len(y)), x])
    prior = np.sqrt(penalty) * np.diag([0, *(deviations if standardize else np.ones(x.shape[1]))])
    target = np.concatenate([np.sqrt(weights) * y, np.zeros(len(prior))])
    return np.linalg.lstsq(np.vstack([rows, prior]), target, rcond=None)[0]


def ridges_tuned_on_the_other_folds(data, cv):
    """For each split: ridge fitted to its training set alone, and its mean squared error."""
    folds = [test for _, test in cv.split(data)]
    for train, test in cv.split(data):
        inner = [np.isin(train, fold) for fold in folds if fold[0] != test[0]]
        pairs = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in inner]
        fit = fs.ridge("y ~ .", data.iloc[train], cv=pairs)
        yield fit, np.mean((fit.predict(data.iloc[test]) - data.y[test]) ** 2)


def pdf_text(document, folder):
    """What a reader can copy from the PDF. It must compile, and fit the page."""
    (folder / "paper.tex").write_text(document, encoding="utf-8")
    for _ in range(2):  # references and long tables settle in the second run
        log = subprocess.run(
            ["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=folder, capture_output=True
        ).stdout.decode(errors="replace")
    assert not [line for line in log.splitlines() if line.startswith(("!", "Overfull"))], log
    assert "Float too large" not in log
    return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder).decode()
