import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.text import Annotation, Text

import formulaic_select as fs
from formulaic_select.render.plots import look
from tests.helpers import simulated


def test_line_labels_do_not_overlap_and_are_not_read_as_maths():
    data = simulated(0, 400, np.ones(14)).rename(columns={"x0": r"$\nosuch$", "x1": "_hidden"})
    figure = fs.backward("y ~ .", data).plot()
    figure.draw_without_rendering()
    labels = figure.findobj(Annotation)
    assert {r"\$\nosuch\$", "_hidden"} < {label.get_text() for label in labels}
    boxes = [Text.get_window_extent(label) for label in labels]
    assert len(boxes) == 14 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_one_panel_plots_draw_on_the_given_axes_in_standard_units(mtcars):
    figure, (left, right) = pyplot.subplots(1, 2)
    assert fs.ols("mpg ~ wt", mtcars).plot(ax=left) is figure
    assert left.lines[0].get_xdata()[0] == pytest.approx(mtcars.mpg.corr(mtcars.wt))
    assert not right.has_data()


MODELS = ["forward", "Forward", "backward", "ridge", "lasso", "best_subset", "full", "null"]


@given(st.lists(st.sampled_from(MODELS) | st.text(max_size=3), max_size=30, unique=True))
def test_looks_are_distinct_whatever_the_names_and_their_order(names):
    looks = [look(name, names) for name in names]
    assert len({(own["color"], own["marker"]) for own in looks}) == len(names)
    assert len({own["color"] for own in looks}) == min(len(names), 13)
    assert looks == [look(name, names[::-1]) for name in names]


def test_a_model_of_the_package_looks_the_same_in_any_company():
    assert look("lasso") == look("Lasso", ["A", "Lasso", "ridge"]) != look("best_subset")
    assert look("best_subset") == look("Best subset", ["Best subset", "mine"])


def test_a_missing_matplotlib_is_explained(mtcars, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        fs.ols("mpg ~ wt", mtcars).plot()
