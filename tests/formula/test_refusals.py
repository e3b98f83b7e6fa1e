"""One refusal names every fault, and its way out works."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.formula.design.construction import learn_spec
from tests.helpers import simulated

DAYS = pd.date_range("2024-01-01", periods=60)
FAULTY = {
    "price": [f"${n}.50" for n in range(60)],
    "town": ["Bern", "bern", "Chur"] * 20,
    "children": ["0", "1", "2", "3+"] * 15,
    "digits": list(map(str, range(20))) * 3,
    "ratio": [np.inf, *range(59)],
    "lists": [[n] for n in range(60)],
}


def refusal(formula, data, **options):
    with pytest.raises(fs.FormulaicSelectError) as raised:
        learn_spec(formula, data, **options)
    return str(raised.value)


@given(
    st.sets(st.sampled_from(sorted(FAULTY)), min_size=1),
    st.sampled_from(["y ~ .", "y ~ 0 + . # all", "y ~ x0 * . + offset(x1)", "y ~ . + log(x0)"]),
)
def test_the_refusal_names_each_column_and_its_formula_works(names, formula):
    data = simulated(0, 60, [1, 1]).assign(**{name: FAULTY[name] for name in sorted(names)})
    message = refusal(formula, data)
    assert all(repr(name) in message for name in names)
    mended = learn_spec(message.splitlines()[-1], data).spec
    assert {"x0", "x1"} <= set(mended.layout.names)
    assert mended.layout.intercept == ("0 +" not in formula)
    assert len(mended.offsets) == formula.count("offset")


def test_the_formula_keeps_what_can_be_read_safely():
    data = simulated(0, 60, [1]).assign(**{n: FAULTY[n] for n in ("children", "town")}, day=DAYS)
    assert refusal("y ~ . + day", data).splitlines()[-1] == (
        "y ~ . + day - children - town - day + factor(children) + as.numeric(day)"
    )


def test_no_formula_is_offered_that_would_drop_an_unknown_function():
    message = refusal("y ~ x0 + lag(x1)", simulated(0, 60, [1, 1]))
    assert "lag" in message and "y ~" not in message


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("day", DAYS, "as.numeric"),
        ("day", DAYS.strftime("%d/%m/%Y"), "pd.to_datetime"),
        ("id", [f"{1000 + n}-ABC" for n in range(60)], "row labels"),
        ("id", [f"{1000 + n}{chr(65 + n % 26)}X" for n in range(60)], "row labels"),
        ("Unnamed: 0", range(60), "saved index"),
        ("", range(60), "saved index"),
        ("rownames", range(1, 61), "saved index"),
        ("X", range(1, 61), "saved index"),
        ("index", range(90, 30, -1), "saved index"),
    ],
)
def test_the_dot_leaves_out_what_is_no_predictor(name, values, reason):
    spec = learn_spec("y ~ .", simulated(0, 60, [1]).assign(**{name: values})).spec
    ((why, names),) = spec.left_out.items()
    assert spec.layout.names == ["x0"] and reason in why and names == (name,)


def test_the_offered_formula_allows_for_text_in_a_row_without_a_response():
    data = simulated(0, 60, [1]).assign(digits=[*FAULTY["digits"][:59], "total"])
    data.loc[59, "y"] = np.nan
    assert refusal("y ~ .", data).splitlines()[-1] == "y ~ . - digits"


@pytest.mark.parametrize("name", ["X", "index"])
def test_a_measurement_may_have_the_name_of_an_index(name):
    data = simulated(0, 60, [1]).assign(**{name: np.arange(60) // 2})
    assert learn_spec("y ~ .", data).spec.layout.names == ["x0", name]
    alone = data[["y"]].assign(**{name: range(1, 61)})
    assert learn_spec("y ~ .", alone).spec.layout.names == [name]


def test_a_saved_index_that_is_named_stays():
    data = simulated(0, 60, [1]).assign(rownames=range(60))
    assert learn_spec("y ~ . + rownames", data).spec.layout.names == ["x0", "rownames"]


def test_labels_are_judged_on_the_rows_that_have_a_response():
    data = simulated(0, 400, [1]).assign(place=[f"place {n % 40}" for n in range(400)])
    data.loc[60:, "y"] = np.nan
    assert learn_spec("y ~ .", data).spec.left_out == {"row labels": ("place",)}


def test_columns_that_leave_no_row_are_left_out_of_the_formula():
    data = simulated(0, 60, [1, 1, 1])
    data.loc[:39, "x1"] = data.loc[40:, "x2"] = np.nan
    assert refusal("y ~ .", data, missing="drop").splitlines()[-1] == "y ~ . - x1"


def test_row_labels_under_the_dot_are_left_out_and_cost_no_row():
    data = simulated(0, 60, [1]).assign(name=[None, *(f"id{n}" for n in range(59))], one=1)
    spec, sample, *_ = learn_spec("y ~ .", data)
    assert spec.left_out == {"empty or constant": ("one",), "row labels": ("name",)}
    assert spec.layout.names == ["x0"] and sample.complete.all()
    assert "row labels" in refusal("y ~ x0 + name", data)
    with pytest.raises(fs.FormulaicSelectError, match="left out as row labels"):
        spec.find("keep", "name")


@pytest.mark.parametrize(
    ("right", "helps"),
    [
        ("unit price", True),
        ("log(unit price)", True),
        ("x0 + a-b", True),
        ("`unit prize`", False),
        ("`unit price` + poly(x0, 2)[, 1]", False),
        ("zzz", False),
    ],
)
def test_backticks_are_advised_only_where_they_help(right, helps):
    data = simulated(0, 30, [1, 1, 1]).rename(columns={"x1": "unit price", "x2": "a-b"})
    assert ("backticks" in refusal(f"y ~ {right}", data)) == helps


def test_a_sum_of_hundreds_of_columns_is_computed():
    data = simulated(0, 10, np.ones(300))
    x = learn_spec(f"y ~ I({' + '.join(data.columns[:-1])})", data).x
    np.testing.assert_allclose(x[:, 0], data.iloc[:, :-1].sum(axis=1))


def test_a_wrong_separator_shows():
    assert "'a;b;y'" in refusal("y ~ .", pd.DataFrame({"a;b;y": ["1;2;3", "2;2;5"]}))


def test_no_formula_is_offered_that_would_drop_the_offset(mtcars):
    with pytest.raises(fs.FormulaicSelectError, match="log") as refusal:
        fs.glm("carb ~ wt + offset(log(am))", mtcars, family="poisson")
    assert "carb ~" not in str(refusal.value)


def test_shares_are_not_taken_for_classes(mtcars):
    with pytest.raises(fs.FormulaicSelectError, match="cbind"):
        fs.glm("I(carb / 8) ~ wt", mtcars, family="binomial")


def test_a_fault_of_the_test_set_is_said_to_be_there(mtcars):
    with pytest.raises(fs.FormulaicSelectError, match=r"In the test set: .*'carb'"):
        fs.compare("mpg ~ wt", mtcars, weights="carb", test=mtcars.drop(columns="carb"))
