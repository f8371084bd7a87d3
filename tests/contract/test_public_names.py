"""What an editor shows of every public name, and how each answers a slip."""

import inspect

import pytest

import rtree as rt
from tests.contract.learners import LEARNERS, customers, each

FUNCTIONS = [name for name in rt.__all__ if inspect.isfunction(getattr(rt, name))]
# These take the arguments of the method or function that they forward to.
FORWARDERS = {"predict", "summary", "plot", "prune", "residuals", "update"}
FORWARDERS |= {"roc", "plot_roc", "ggplot", "xyplot", "lines", "points"}  # the plot's options
FORWARDERS |= {"table"}  # Its keywords are the titles of vectors.
FORWARDERS |= {"cross_validate", "grow", "rfImpute", "rfcv", "tuneRF", "train", "expand_grid"}


@pytest.mark.parametrize("name", rt.__all__)
def test_a_name_has_a_docstring_and_a_function_an_example(name):
    assert getattr(rt, name).__doc__
    if name in FUNCTIONS:
        function = getattr(rt, name)  # R has two names for some
        assert f"{function.__name__}(" in function.__doc__.partition(">>>")[2]


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - FORWARDERS))
def test_a_function_has_a_real_signature_and_corrects_a_misspelling(name):
    function = getattr(rt, name)
    parameters = inspect.signature(function).parameters.values()
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters)
    assert all(parameter.annotation is not parameter.empty for parameter in parameters)
    longest = max((parameter.name for parameter in parameters), key=len)
    with pytest.raises(rt.UnknownArgumentError, match=f"Did you mean '{longest}'"):
        function(**{longest + longest[-1]: 1})


@each(LEARNERS)
def test_the_generics_correct_a_misspelling(learner):
    rows = customers()
    fit = learner("y ~ age", rows)
    with pytest.raises(rt.UnknownArgumentError, match="'newdata'"):
        rt.predict(fit, new_data=rows)
    with pytest.raises(rt.ArgumentError, match="Did you mean 'prob'"):
        rt.predict(fit, rows, type="proba")
    with pytest.raises(rt.UnknownArgumentError, match="'ax'"):
        rt.plot(fit, axs=None)
    with pytest.raises(rt.UnknownArgumentError, match="no argument 'verbose'"):
        rt.summary(fit, verbose=True)
