"""help() is enough to use a function: it names every option, and its example runs."""

import doctest
import importlib
import inspect
import pkgutil
import re

import pytest

import formulaic_select as fs
from formulaic_select.reports.result import Result

PUBLIC = [getattr(fs, name) for name in fs.__all__ if name != "FormulaicSelectError"]
MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(fs.__path__, "formulaic_select.")
]


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


@pytest.mark.parametrize("function", PUBLIC, ids=lambda function: function.__name__)
def test_every_option_is_described_and_typed(function):
    text, options = inspect.getdoc(function), inspect.signature(function).parameters
    described = re.findall(r"\w+", " ".join(re.findall(r"^([\w, ]+) : ", text, re.MULTILINE)))
    assert described == list(options)
    assert "Examples\n---" in text and (inspect.isclass(function) or "Returns\n---" in text)
    assert not [name for name, option in options.items() if "Any" in str(option.annotation)]


@pytest.mark.parametrize("kind", sorted(descendants(Result) - {Result}, key=str), ids=str)
def test_results_have_an_example_and_no_private_fields(kind):
    assert ">>>" in kind.__doc__
    assert not [name for name in inspect.signature(kind).parameters if name.startswith("_")]
    public = [name for name in dir(kind) if not name.startswith("_")]
    assert not [name for name in public if not inspect.getdoc(getattr(kind, name))]


def test_the_examples_print_what_they_show(mtcars):
    results = [doctest.testmod(module, extraglobs={"fs": fs, "cars": mtcars}) for module in MODULES]
    assert sum(result.attempted for result in results) > 60
    assert not sum(result.failed for result in results)
