"""A bare stepwise search on the engine, and problems to run it on."""

import numpy as np
import statsmodels.api as sm
from scipy import special

from formulaic_select.families import BINOMIAL, POISSON
from formulaic_select.likelihood.refits import Refits
from formulaic_select.procedures.search import first_best

PEERS = {BINOMIAL: sm.families.Binomial(), POISSON: sm.families.Poisson()}


def search(likelihood, bounds, direction, penalty, margins=(), keep=(), check=None):
    """The terms moved, in R's order among equals, and the last optimum."""
    terms = range(len(bounds) - 1)
    inside, path = list(terms if direction == "backward" else keep), []
    columns = [column for t in inside for column in range(bounds[t], bounds[t + 1])]
    optimum = likelihood.fit(np.array(columns, dtype=int))

    def costs(deviance, rank):
        return deviance + penalty * rank

    def blocks(chosen):
        return bounds[:-1][chosen], bounds[1:][chosen]

    while True:
        held = {*keep, *(inner for inner, outer in margins if outer in inside)}
        barred = {*inside, *(outer for inner, outer in margins if inner not in inside)}
        drops = [t for t in inside if t not in held and direction != "forward"]
        adds = [t for t in terms if t not in barred and direction != "backward"]
        moves = Refits(optimum, blocks(drops), blocks(adds))
        found = costs(moves.deviances(costs), moves.rank)
        if check:
            check(moves, costs)
        move = first_best(np.r_[costs(optimum.deviance, optimum.rank), found]) - 1
        if len(idle := np.flatnonzero(moves.rank[: len(drops)] == optimum.rank)):
            move = idle[-1]
        if move < 0:
            return path, optimum
        term, optimum = [*drops, *adds][move], moves.after(move)
        path.append(("-" if term in inside else "+", term))
        inside = [t for t in inside if t != term] if term in inside else [*inside, term]


def draw(seed, family, rows=120, columns=5, size=0.5):
    """x, y, weights and an offset."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    offset = 0.3 * random.normal(size=rows)
    eta = size * x[:, :3].sum(axis=1) + offset
    y = random.random(rows) < special.expit(eta) if family is BINOMIAL else None
    y = random.poisson(np.exp(np.minimum(eta, 12))) if y is None else y
    return x, y.astype(float), random.uniform(0.5, 3, rows), offset


def awkward(seed):
    """A likelihood's arguments and its blocks: often separated, aliased or with an outlier."""
    random = np.random.default_rng(seed)
    family, rows = random.choice([BINOMIAL, POISSON]), random.choice([15, 30, 60, 150])
    x, y, weights, offset = draw(seed, family, rows, 5, random.choice([0.2, 1, 4]))
    x[0, 3] *= random.choice([1, 1e4])
    levels = random.choice(4, rows, p=[0.5, 0.3, 0.15, 0.05])[:, None] == np.arange(1, 4)
    if random.random() < 0.5:
        y[levels[:, 2]] = 0
    extra = random.choice([x[:, 0] - x[:, 1], levels[:, 0], np.zeros(rows), x[:, 2] > 1])
    x = np.column_stack([x, extra, levels, levels[:, :2] * x[:, :1]])
    x = np.asfortranarray(x * 10.0 ** random.integers(-6, 7, x.shape[1]))
    weights, offset = (given if random.random() < 0.5 else None for given in (weights, offset))
    arguments = x, y, weights, offset, bool(random.random() < 0.8), family
    return arguments, np.array([0, 1, 2, 3, 4, 5, 6, 9, 11])


def check_against_refits(moves, costs):
    """The ranks, deviances and bounds are right, and no move that was skipped could win."""
    optimum, found = moves.optimum, moves.deviances(costs)
    columns, refits = np.r_[optimum.basis, optimum.aliased], []
    for move, block in enumerate(map(np.arange, moves.starts, moves.stops)):
        changed = np.setdiff1d(columns, block) if move < moves.drop_count else np.r_[columns, block]
        refits.append(optimum.likelihood.fit(changed))
    exact, given = np.array([refit.deviance for refit in refits]), np.isfinite(found)
    unit = optimum.loss.mean_weight
    assert all(refit.converged for refit in refits)
    assert moves.rank.tolist() == [refit.rank for refit in refits]
    np.testing.assert_allclose(found[given], exact[given], rtol=1e-9, atol=1e-8 * unit)
    best = costs(found, moves.rank).min(initial=costs(optimum.deviance, optimum.rank))
    assert (costs(exact, moves.rank)[~given] > best).all()
    assert all(moves.after(move).converged for move in range(len(refits)))
    assert (moves._least <= exact + 1e-5).all()
