"""Which search is said to have won, and that a search ends at all."""

import re
import threading

import pandas as pd
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs
from tests.helpers import simulated

COSTS = {
    "aic": lambda fit: fit.aic,
    "bic": lambda fit: fit.bic,
    "adj_r2": lambda fit: -fit.rsquared_adj,
}


@pytest.mark.parametrize(
    ("criterion", "seed", "winner"),
    [
        ("aic", 0, "backward"),
        ("aic", 65, "forward"),
        ("bic", 0, "backward"),
        ("bic", 6, "forward"),
        ("adj_r2", 0, "backward"),
        ("adj_r2", 2, "forward"),
    ],
)
def test_the_search_with_the_better_criterion_is_named(criterion, seed, winner):
    data = simulated(seed, 30, [0.4] * 8, shared=0.8)
    report = fs.compare("y ~ .", data, criterion=criterion, cv=3)
    costs = {
        name: COSTS[criterion](smf.ols("y ~ " + " + ".join(search.terms), data).fit())
        for name, search in [("forward", report.forward), ("backward", report.backward)]
    }
    summary = " ".join(report.to_text(sections="summary").split())
    named, margin = re.search(
        r"(\w+)'s [\w ²]+ is better by (?:only )?([\d.e-]*\d)", summary
    ).groups()
    assert named.lower() == winner == min(costs, key=costs.get)
    assert float(margin) == pytest.approx(abs(costs["forward"] - costs["backward"]), rel=0.01)


def test_a_search_by_p_values_stops_before_it_goes_in_a_circle():
    # b lets c in, c pushes b out, and c alone would leave: the search is back at its start.
    factors = {"a": "pppqqqqppq", "b": "rppppqrqrq", "c": "pttpsrqqrs"}
    data = pd.DataFrame({name: list(levels) for name, levels in factors.items()})
    data["y"] = [260, 761, 324, 809, 999, 760, 60, 0, 452, 596]
    paths = []

    def search():
        paths.append(fs.stepwise("y ~ .", data, criterion=fs.PValue(0.2, 0.2)).path)

    thread = threading.Thread(target=search, daemon=True)  # so that a circle fails, and not hangs
    thread.start()
    thread.join(timeout=20)
    assert paths, "the search did not end"
    moves = (paths[0].action + " " + paths[0].term)[1:].tolist()
    assert moves == ["add b", "add c", "drop b"]
