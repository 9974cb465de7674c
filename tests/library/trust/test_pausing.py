from math import inf
from random import Random
from statistics import median

import pytest

from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.exams import careful, guessing, sit_gold
from crowdqc_plugin.trust.pausing import (
    Bar,
    GoldAnswer,
    Tally,
    is_suspect,
    judge,
    set_bar,
    stated_risk,
)

RULES = Rules()
BAR = Bar(0.9, 0.5)
EVEN = (0.5, 0.5)
NOBODY = Tally(0, 0)
PASS, MISS = GoldAnswer(True, NOBODY), GoldAnswer(False, NOBODY)


def share_paused(accuracy, size, people, shares=EVEN):
    crowd = [careful(accuracy)] * size
    found = [
        when for seed in range(people // size) for when in sit_gold(crowd, shares, RULES, seed)
    ]
    return sum(when is not None for when in found) / len(found)


def median_to_pause(bad, length, runs, shares=EVEN, good=29):
    crowd = [careful(0.9)] * good + bad
    found = [sit_gold(crowd, shares, RULES, seed, length)[good:] for seed in range(runs)]
    return median(inf if when is None else when for run in found for when in run)


def first_pause(accuracy, bar, rules, draw):
    history = []
    for number in range(1, 101):
        history.append(PASS if draw.random() < accuracy else MISS)
        if history[-1] is MISS and judge(history, bar, rules).pause:
            return number
    return inf


def test_at_most_one_in_a_hundred_is_paused_in_a_crowd_at_90():
    assert share_paused(0.9, 29, 1450) <= 0.01


@pytest.mark.parametrize("size", [1, 2, 3])
def test_few_peers_or_none_do_not_raise_the_risk(size):
    assert share_paused(0.9, size, 200) <= 0.01


@pytest.mark.parametrize("size", [1, 3, 29])
def test_at_most_two_in_a_hundred_are_paused_in_a_crowd_at_70(size):
    assert share_paused(0.7, size, 210) <= 0.02


def test_the_risk_holds_for_many_classes():
    assert share_paused(0.9, 20, 400, (0.1,) * 10) <= 0.01


def test_a_guesser_is_paused_after_a_median_of_at_most_ten_gold():
    assert median_to_pause([guessing()], length=30, runs=150) <= 10


def test_a_late_guesser_is_paused_after_a_median_of_at_most_fifteen_more():
    assert median_to_pause([guessing(after=40)] * 2, length=60, runs=40) <= 40 + 15


def test_a_long_clean_record_buys_no_slack():
    short, long = (judge([PASS] * n + [MISS] * 4, BAR, RULES).suspicion for n in (10, 300))
    assert short == long > 0.7
    assert judge([PASS] * 300 + [MISS] * 6, BAR, RULES).pause


def test_more_classes_show_a_guesser_sooner():
    assert median_to_pause([guessing()], length=12, runs=30, shares=(0.2,) * 5) <= 6


def test_always_giving_the_majority_class_is_caught_though_it_scores_as_well_as_the_crowd():
    assert median_to_pause([lambda *_: 0], length=100, runs=15, shares=(0.9, 0.1), good=9) <= 50


def test_the_reason_for_one_answer_always_gives_no_class_away():
    safe, missed = (GoldAnswer(t == "safe", NOBODY, "safe", t) for t in ("safe", "unsafe"))
    verdict = judge(([safe] * 9 + [missed]) * 5, BAR, RULES)
    assert verdict.pause
    assert "same answer" in verdict.reason
    assert "safe" not in verdict.reason


def test_guessers_are_caught_when_they_outnumber_the_rest():
    assert median_to_pause([guessing()] * 15, length=50, runs=4, good=10) <= 30


def test_the_bar_follows_those_who_try_and_stays_clear_of_chance():
    guessers = [Tally(passed, 40) for passed in range(15, 26)] * 3
    assert set_bar([*guessers, *[Tally(36, 40)] * 8], 0.5, RULES).good >= 0.85
    assert set_bar(guessers, 0.5, RULES).good >= 0.65
    assert set_bar([], 0.5, Rules(pause_level=0.3)).good >= 0.65
    assert set_bar(guessers, 0.5, Rules(pause_level=0.8)).good == 0.8


@pytest.mark.parametrize("risk", [0.05, 0.2])
def test_the_stated_figures_match_a_simulation(risk):
    rules, bar, draw = Rules(pause_risk=risk), Bar(0.8, 0.5), Random(0)
    stated = stated_risk(bar, rules)
    paused = sum(first_pause(0.8, bar, rules, draw) < inf for _ in range(600)) / 600
    assert 0.6 * stated.false_pause <= paused <= stated.false_pause + 0.02
    caught = median(first_pause(0.5, bar, rules, draw) for _ in range(600))
    assert caught == pytest.approx(stated.gold_to_catch, abs=2)


@pytest.mark.parametrize("chance", [0, 0.001, 0.25, 0.5, 0.97, 1])
@pytest.mark.parametrize("risk", [0.0001, 0.01, 0.2])
def test_any_bar_gives_a_risk_within_the_setting_and_forgives_two_misses(chance, risk):
    for level in (None, 0.05, 0.99):
        rules = Rules(pause_risk=risk, pause_level=level)
        bar = set_bar([Tally(50, 50)] * 5, chance, rules)
        assert stated_risk(bar, rules).false_pause <= risk
        assert not judge([MISS] * 2, bar, rules, prior=Tally(0, 1000)).pause


def test_a_guesser_near_the_bar_is_said_to_be_out_of_reach():
    assert stated_risk(Bar(0.93, 0.9), RULES).gold_to_catch is None


def test_gold_that_most_others_miss_counts_for_little():
    assert judge([GoldAnswer(False, Tally(9, 10))] * 4, BAR, RULES).pause
    assert judge([GoldAnswer(False, Tally(3, 10))] * 4, BAR, RULES).suspicion < 0.25


def test_a_record_elsewhere_tilts_the_test_and_never_pauses_alone():
    history = [MISS, PASS, MISS]
    good, none, bad = (
        judge(history, BAR, RULES, prior).suspicion
        for prior in (Tally(95, 100), None, Tally(0, 99))
    )
    assert good < none < bad
    assert judge([], BAR, RULES, Tally(0, 1000)).suspicion == 0
    assert not judge([PASS] * 3, BAR, RULES, Tally(0, 1000)).pause
    assert judge([MISS] * 6, BAR, RULES, Tally(1000, 1000)).pause


def test_a_right_answer_never_pauses():
    assert not judge([MISS] * 9 + [PASS], BAR, RULES).pause


@pytest.mark.parametrize("bar", [BAR, Bar(0.65, 0.5), Bar(0.2, 0.05)])
def test_gold_that_nine_of_ten_miss_is_suspect(bar):
    assert is_suspect(Tally(1, 10), bar)


def test_it_stays_suspect_when_two_of_the_nine_are_paused():
    assert is_suspect(Tally(1, 8), BAR)


@pytest.mark.parametrize("tally", [(0, 0), (0, 3), (4, 10), (6, 10), (50, 100), (5500, 10_000)])
def test_hard_or_barely_seen_gold_is_not_suspect(tally):
    assert not is_suspect(Tally(*tally), BAR)
