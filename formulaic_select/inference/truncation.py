"""The responses, along a line through the observed one, for which a search selects the same terms.

The search's first target is the response y, and each further one is a direction d. On the line
y + s·d, every model's RSS is a quadratic in s, and so is every option's cost. Both functions here
return, for each direction, the intervals of s as rows of (low, high).
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, positions_by_label
from ..procedures.scoring import Options
from ..procedures.search import TIE, Search, State, first_best
from ..progress import progress

# How far past a crossing the next leader is sought, in standard errors.
NUDGE = 1e-6
# For each line, before those that overlap are joined. Unjoined, they grow as the columns' cube.
MOST_HOLES = 500

Piece = tuple[int, float, float]  # a direction, and an interval on its line


class _Holes(NamedTuple):
    """Intervals in which a rival wins."""

    lines: Ints
    starts: Floats
    stops: Floats


def same_path(
    search: Search, choices: Sequence[int], extents: Floats, selected: Mask
) -> list[Floats]:
    """Where the search makes the same choices in the same order. Closed form, from one replay.

    Only the moves of the selected terms can gain on the chosen one along a line.
    """
    low, high, holes = -extents, extents.copy(), []
    for state, choice in progress(search.replay(choices), "inference"):
        moves = search.moves(state)
        drops, adds = (own[selected[own] | (own == choice)] for own in (moves.drops, moves.adds))
        options = search.scorer.options(state.fit, moves._replace(drops=drops, adds=adds))
        chosen = int((options.terms == choice).argmax())
        a, b, c = _leads(chosen, *_costs(search, state, options))
        # A rival wins outside its roots if the parabola opens upward, and between them if not.
        first, second = _roots(a, b, np.minimum(c, 0.0))
        upward = a >= 0
        low = np.fmax(low, np.fmax.reduce(np.where(upward, first, -np.inf), initial=-np.inf))
        high = np.fmin(high, np.fmin.reduce(np.where(upward, second, np.inf), initial=np.inf))
        is_hole = ~upward & (second > low) & (first < high)
        holes.append(_Holes(is_hole.nonzero()[1], first[is_hole], second[is_hole]))
        if sum(len(own.lines) for own in holes) > MOST_HOLES * len(extents):
            holes = [_between(_left_by(holes, low, high), low, high)]
    return _left_by(holes, low, high)


def _left_by(holes: Sequence[_Holes], low: Floats, high: Floats) -> list[Floats]:
    lines, starts, stops = map(np.concatenate, zip(*holes, strict=True))
    by_line = positions_by_label(lines, len(low))
    return [_without(low[j], high[j], starts[own], stops[own]) for j, own in enumerate(by_line)]


def _between(sets: Sequence[Floats], low: Floats, high: Floats) -> _Holes:
    """The fewest holes that leave these intervals."""
    starts = [np.append(end, own[:, 1]) for own, end in zip(sets, low, strict=True)]
    stops = [np.append(own[:, 0], end) for own, end in zip(sets, high, strict=True)]
    lines = np.repeat(np.arange(len(sets)), [len(own) for own in starts])
    return _Holes(lines, np.concatenate(starts), np.concatenate(stops))


def _leads(chosen: int, a: Floats, b: Floats, c: Floats) -> tuple[Floats, Floats, Floats]:
    """The chosen option's cost less each rival's, where that changes along some line."""
    changes = np.abs(a - a[chosen]) + np.abs(b - b[chosen])
    is_rival = changes.max(axis=1) > TIE * (a.max() + np.abs(b).max())
    a, b, c = ((1 - TIE) * part[chosen] - part[is_rival] for part in (a, b, c))
    return a, b, c


def same_terms(search: Search, selected: Mask, extents: Floats) -> list[Floats]:
    """Where the search ends with the same terms, by any path.

    Intervals flow through the graph of models. At each model an interval splits by which option
    is best, and the pieces that reach the same model by different paths go on together.
    """
    start = search.start()
    frontier = {start.key: (start, [(line, -far, far) for line, far in enumerate(extents)])}
    can_return = search.rules.direction == "stepwise"
    arrived: list[Piece] = []
    for _ in progress(count(), "inference"):
        following: dict[tuple[bytes, int], tuple[State, list[Piece]]] = {}
        for state, pieces in frontier.values():
            for term, won in _split(search, state, _joined(pieces)).items():
                if term >= 0 and not (selected[term] or can_return):
                    continue
                if (key := state.key_after(term)) in following:
                    following[key][1].extend(won)
                elif (after := search.after(state, term)) is not None:
                    following[key] = after, won
                elif np.array_equal(state.inside, selected):
                    arrived += won
        if not (frontier := following):
            break
    pieces_found = np.array(_joined(arrived)).reshape(-1, 3)
    return [pieces_found[pieces_found[:, 0] == line, 1:] for line in range(len(extents))]


def _costs(search: Search, state: State, options: Options) -> tuple[Floats, Floats, Floats]:
    """a, b and c of each option's cost a·s² + b·s + c: one row an option, one column a line."""
    scorer = search.scorer
    scale, shift = scorer.criterion.weights(options.rank, scorer.rank(state.fit), scorer.full)
    constant = scale * options.deviance + shift
    half = options.moments.shape[1] // 2
    products, squares = options.moments[:, 1 : 1 + half], options.moments[:, 1 + half :]
    unit = np.abs(constant).min()  # so that any units of the response give numbers near 1
    scale = scale[:, None] / unit
    return scale * squares, 2 * scale * products, constant[:, None] / unit


def _split(search: Search, state: State, pieces: list[Piece]) -> dict[int, list[Piece]]:
    """The pieces of line on which each term is the best move.

    This follows the least cost from left to right, a crossing at a time, on all pieces at once.
    """
    options, won = search.options(state), defaultdict(list)
    all_a, all_b, c = _costs(search, state, options)
    lines, low, high = map(np.array, zip(*pieces, strict=True))
    while len(lines):
        a, b, each = all_a[:, lines], all_b[:, lines], np.arange(len(lines))
        probe = low + NUDGE * (1 + np.abs(low))
        leader = ((a * probe + b) * probe + c).argmin(axis=0)
        roots = _roots(a - a[leader, each], b - b[leader, each], c - c[leader, 0])
        end = np.minimum(np.where(roots > probe, roots, np.inf).min(axis=(0, 1)), high)
        middle = (low + end) / 2
        winners = options.terms[first_best((a * middle + b) * middle + c)]
        for term, line, start, stop in zip(winners.tolist(), lines, low, end, strict=True):
            won[term].append((line, start, stop))
        unfinished = end < high
        lines, low, high = lines[unfinished], end[unfinished], high[unfinished]
    return won


def _roots(a: Floats, b: Floats, c: Floats) -> Floats:
    """The lesser and the greater root, or NaN. A straight line has one at infinity."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        one, other = q / (a + 0.0), c / q
        return np.array([np.minimum(one, other), np.maximum(one, other)])


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for line, low, high in sorted(pieces):
        if joined and joined[-1][0] == line and low - joined[-1][2] <= NUDGE:
            low = joined.pop()[1]
        joined.append((line, low, high))
    return joined


def _without(low: float, high: float, starts: Floats, stops: Floats) -> Floats:
    """What some holes leave of an interval."""
    order = np.argsort(starts)
    lows = np.maximum.accumulate(np.append(low, stops[order]))
    highs = np.minimum(np.append(starts[order], high), high)
    return np.column_stack([lows, highs])[highs > lows]
