import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from formulaic_select.formula.design.construction import learn_spec
from formulaic_select.formula.design.new_rows import encode_labelled

SOLD = np.array([True, False, False] * 24)
WORDS = np.where(SOLD, "yes", "no")


@pytest.mark.parametrize(
    ("left", "values", "classes", "ones"),
    [
        ("y", WORDS, ("no", "yes"), SOLD),
        ("y", pd.Categorical(WORDS, ["yes", "unused", "no"]), ("yes", "no"), ~SOLD),
        ("y", SOLD, ("False", "True"), SOLD),
        ("I(y == 'no')", WORDS, ("False", "True"), ~SOLD),
        ("factor(y)", np.where(SOLD, 10, 9), ("9", "10"), SOLD),
        ("factor(y, c(1, 0), c('a', 'b'))", 1 * SOLD, ("a", "b"), ~SOLD),
        ("relevel(y, 'yes')", WORDS, ("yes", "no"), ~SOLD),
        ("y", np.where(SOLD, ">50", "<=50"), ("<=50", ">50"), SOLD),
    ],
)
def test_the_second_class_is_one_in_training_and_in_new_rows(shop, left, values, classes, ones):
    data = shop.assign(y=values)
    learnt = learn_spec(f"{left} ~ price", data, allow_classes=True)
    assert learnt.spec.response.classes == classes
    assert learnt.spec.response.is_boolean == (classes == ("False", "True"))
    np.testing.assert_array_equal(learnt.y, ones)
    for rows in slice(0, 1), slice(1, 2), slice(None):
        np.testing.assert_array_equal(encode_labelled(learnt.spec, data[rows], None).y, ones[rows])


def test_a_new_class_is_refused_and_a_missing_one_is_dropped(shop):
    spec = learn_spec("y ~ price", shop.assign(y=WORDS), allow_classes=True).spec
    assert encode_labelled(spec, shop[:2].assign(y=[None, "yes"]), None).y.tolist() == [1]
    with pytest.raises(fs.FormulaicSelectError, match=r"class 'maybe'.*'no' and 'yes'"):
        encode_labelled(spec, shop.assign(y="maybe"), None)


@pytest.mark.parametrize(
    ("values", "allow_classes", "cause"),
    [
        (WORDS, False, r"fs\.glm"),
        (["a", "b", "c"] * 24, True, r"has 3: a, b and c.*I\(y == 'c'\)"),
        (["1.5", "2", "?"] * 24, True, r"'\?'.*pd.to_numeric"),
        (["1", "1", "?"] * 24, True, "pd.to_numeric"),
        (["yes", "NA"] * 36, True, "missing value"),
        (["yes", "Yes"] * 36, True, "two ways"),
        ("yes", True, "it has 1: yes"),
    ],
)
def test_a_response_that_is_not_two_classes_is_refused(shop, values, allow_classes, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        learn_spec("y ~ price", shop.assign(y=values), allow_classes=allow_classes)
