import numpy as np
import pytest
from scipy import stats

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.predictors import check_confidence, regress
from crowdqc_plugin.insights.statistics import measured_accuracy

ACCURACY = np.array([0.5, 0.6, 0.5, 0.7, 0.7])


def test_regression_equals_the_worked_example():
    fit = regress(ACCURACY, {"x": [1, 2, 3, 4, 5]})
    (slope,) = fit.terms
    found = (slope.coefficient, slope.p, fit.r2, fit.adjusted_r2, fit.intercept.coefficient)
    assert found == pytest.approx((0.05, 0.111, 0.625, 0.5, 0.45), abs=0.001)


def test_the_unit_of_an_attribute_does_not_matter():
    fit = regress(ACCURACY, {"joined": [1.7e9 + 86400 * day for day in range(5)]})
    assert fit.terms[0].p == pytest.approx(0.111, abs=0.001)


def test_constant_and_collinear_columns_are_dropped():
    fit = regress(ACCURACY, {"x": [1, 2, 3, 4, 5], "twice": [2, 4, 6, 8, 10], "team": ["a"] * 5})
    assert ([term.name for term in fit.terms], fit.dropped) == (["x"], ["twice", "team"])


def test_categories_are_compared_with_the_commonest_and_blanks_are_left_out():
    fit = regress(np.append(ACCURACY, 0.1), {"team": ["b", "b", "b", "a", "a", None]})
    assert (fit.people, fit.terms[0].name) == (5, "team: a against b")
    assert fit.terms[0].coefficient == pytest.approx(0.7 - 1.6 / 3)


def test_regression_needs_more_people_than_parameters():
    with pytest.raises(CrowdqcError, match="5 rated people are too few"):
        regress(ACCURACY, {"name": list("abcde")})


def test_the_confidence_check_equals_the_worked_example():
    found = check_confidence(np.array([0.9, 0.8, 0.7, 0.6]), np.array([0.5, 0.7, 0.4, 0.6]))
    assert (found.pearson.value, found.pearson.p, found.gap) == pytest.approx((0, 1, 0.2))


def test_correlations_equal_scipys():
    x, y = np.random.default_rng(0).integers(0, 6, (2, 30)) / 5
    found = check_confidence(x, y)
    assert (found.pearson.value, found.pearson.p) == pytest.approx(tuple(stats.pearsonr(x, y)))
    assert (found.spearman.value, found.spearman.p) == pytest.approx(tuple(stats.spearmanr(x, y)))


@pytest.mark.parametrize("predicted", [[0.7] * 5, [0.9, 0.8, np.nan, np.nan, np.nan]])
def test_a_correlation_is_undefined_for_constant_input_or_two_people(predicted):
    found = check_confidence(np.array(predicted), ACCURACY)
    assert (found.pearson, found.spearman) == (None, None)


@pytest.mark.parametrize(("right", "checked"), [(90, 100), (20, 20), (0, 3)])
def test_a_random_audit_has_the_exact_binomial_interval(right, checked):
    found = measured_accuracy(right, checked)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(right, checked).proportion_ci())
