import re

import pytest

import formulaic_select as fs
from formulaic_select.formula.functions.equivalents import EQUIVALENTS
from formulaic_select.formula.functions.namespace import FUNCTIONS


@pytest.mark.parametrize(("term", "advice"), [("lag(hp)", "x.shift(1)"), ("rcs(hp, 4)", "ns(x")])
def test_a_known_r_function_gets_its_equal_and_is_not_dropped(mtcars, term, advice):
    with pytest.raises(fs.FormulaicSelectError, match=re.escape(advice)) as refusal:
        fs.ols(f"mpg ~ wt + {term}", mtcars)
    assert "Did you mean" not in str(refusal.value) and "mpg ~ wt" not in str(refusal.value)


def test_every_equal_works(mtcars):
    a, b, k, base, low, high, breaks, yes, no = 100, 150, 4, 2, 90, 200, [0, 120, 400], 1, 0  # noqa: F841
    data = mtcars.assign(x=mtcars.hp, z=mtcars.wt, p=mtcars.qsec / 30, test=mtcars.am == 1)
    data = data.assign(f=mtcars.am.map({0: "level", 1: "other"}), g=mtcars.vs)
    calls = {re.search(r"[\w.]+\(.*?\)(?=$|, (on|which|or) )", own) for own in EQUIVALENTS.values()}
    for call in filter(None, calls):
        assert len(fs.ols(f"mpg ~ {call[0]}", data).params) > 1
    assert not EQUIVALENTS.keys() & FUNCTIONS.keys()
