import numpy as np
import pytest

from crowdqc_plugin.answers import Column
from crowdqc_plugin.insights import work
from crowdqc_plugin.insights.statistics import medians, welch

NAN, NINE_HOURS = np.nan, 9 * 3600


def job(*rows):
    worker, seconds, submitted = np.array(rows, float).T
    return work.Work(worker.astype(int), seconds, submitted)


def test_welchs_test_equals_the_worked_example():
    found = welch(np.array([20.0, 22, 24]), np.array([10.0, 12, 14]))
    assert (found.value, found.p) == pytest.approx((6.124, 0.0036), abs=3e-4)


def test_time_by_answer_ignores_blank_zero_and_idle_times():
    label = Column.of(["yes"] * 6 + ["no"] * 3)
    slow, fast = work.time_by_answer(label, np.array([20, 22, 24, NAN, 0, NINE_HOURS, 10, 12, 14]))
    assert (slow.label, slow.seconds, fast.label, fast.seconds) == ("yes", 23, "no", 12)
    assert slow.against_rest.value == pytest.approx(6.124, abs=0.001)


def test_group_medians_equal_numpys():
    random = np.random.default_rng(0)
    group, values = random.integers(1, 9, 200), random.choice([NAN, 1, 2, 5, 9, 30], 200)
    expected = [NAN, *(np.nanmedian(values[group == g]) for g in range(1, 9)), NAN]
    np.testing.assert_array_equal(medians(group, values, 10), expected)


def test_speed_comes_from_the_median():
    assert work.labels_an_hour(np.array([NAN, 0, 4, 4, NINE_HOURS])) == 900
    assert work.labels_an_hour(np.array([NAN, 0])) is None


def test_a_label_costs_all_of_its_answers():
    assert work.cost_a_label(0.05, answers=330, labelled=100) == pytest.approx(0.165)
    assert work.cost_a_label(0.05, answers=3, labelled=0) is None


def test_the_pareto_curve_equals_the_worked_example():
    found = work.pareto(np.array([5, 30, 0, 50, 10, 5]))
    assert (found.top(0.2), found.top(0.21), found.top(0.6), found.cover_half) == (0.5, 0.8, 0.9, 1)


def test_the_timeline_joins_close_answers_and_cuts_idle_time():
    done = job((0, 10, 100), (0, 10, 115), (0, NINE_HOURS, 50_000), (1, NAN, 70), (2, 10, NAN))
    first, second, third = work.timeline(done, [0, 1, 2], gap=30)
    assert first.tolist() == [[90, 115], [49_900, 50_000]]
    assert (second.tolist(), third.tolist()) == ([[70, 70]], [])


def test_work_over_time_counts_trusted_work_and_people():
    done, trusted = job((0, 4, 0), (0, 6, 30), (1, 20, 59), (1, 0, 130)), np.array([True, False])
    found = work.work_over_time(done, trusted)
    assert (found.period, found.total.tolist()) == (60, [3, 0, 1])
    assert (found.trusted.tolist(), found.people.tolist()) == ([2, 0, 0], [2, 0, 1])
    np.testing.assert_array_equal(found.seconds, [6, NAN, NAN])
    assert [hours[0] for hours in work.work_by_hour(done, trusted)] == [4, 2]


def test_the_trend_is_not_moved_by_a_tab_left_open():
    seconds = [30, 30, 30, 10, 10, NINE_HOURS]
    found = work.time_trend(job(*((0, s, 3600 * hour) for hour, s in enumerate(seconds))), 1)
    assert (found.early[0], found.late[0], found.slope[0]) == (30, 10, pytest.approx(-20 / 3))


def test_answers_imported_at_one_instant_have_no_trend():
    assert np.isnan(work.time_trend(job(*((0, s, 5) for s in range(1, 20))), 1).slope[0])


def test_groups_have_separate_shares_of_people_and_of_trusted_work():
    counts, trusted = np.array([60, 5, 5, 30, 0]), np.array([True, False, False, True, True])
    found = work.group_shares(["north"] * 3 + ["south", "idle"], counts, trusted)
    assert found.groups == ["north", "south"]
    shares = (found.people, found.trusted_people, found.work, found.trusted_work)
    assert [share[0] for share in shares] == pytest.approx([0.75, 0.5, 0.7, 2 / 3])
