import numpy as np

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.budget.plan import plan_work
from crowdqc_plugin.budget.stream import Candidate, Market, Person, gold_rate, pick_task
from crowdqc_plugin.results import Consensus
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.trust.estimate import Trust
from crowdqc_plugin.trust.pausing import Tally

NO_CAP = Market(tasks=1000, unanswered=0, spent=1500, left=None, people=20)


def question(*tasks, status="uncertain"):
    """A fit with no probabilities, in which each task is a pair of votes and confidence."""
    votes, confidence = (np.array(column) for column in zip(*tasks, strict=True))
    worker = np.concatenate([np.arange(count) for count in votes])
    task = np.repeat(np.arange(len(tasks)), votes)
    answers = Answers(range(len(tasks)), range(9), task, worker, Column.of("x" * len(task)))
    fit = Consensus(["x"] * len(tasks), confidence, votes < 0, np.ones(len(task)))
    return Assessment(answers, fit, votes, np.full(len(tasks), STATUSES.index(status)), None)


def plan(*questions, proven=True):
    mean = np.full(9, 0.9)
    return plan_work(questions, Trust(mean, mean, mean, np.full(9, proven), mean < 0), Rules())


def person(**changes):
    steady = {"answers": 80, "gold": Tally(19, 20), "since_gold": 0, "trust": 0.9, "proven": True}
    return Person(**steady | {"rank": 0.5, "suspicion": 0, "flagged": False} | changes)


def test_a_task_ends_at_the_target_confidence_or_the_most_answers():
    assert plan(question((3, 0.96), (3, 0.94), (9, 0.5))).wanted.tolist() == [0, 1, 0]


def test_one_vote_ends_a_task_only_from_someone_proven():
    assert plan(question((1, 0.99))).wanted[0] == 0
    assert plan(question((1, 0.99)), proven=False).wanted[0] == 1


def test_first_answers_lead_and_doubt_that_outlasts_many_votes_falls_behind():
    found = plan(question((8, 0.6), (2, 0.6), (0, 0), (2, 0.9)))
    assert np.argsort(-found.priority).tolist() == [2, 1, 0, 3]


def test_a_question_that_does_not_apply_keeps_no_task_open():
    always = question((3, 0.99), (5, 0.99), (3, 0.99))
    conditional = question((0, 0), (1, 0.7), (3, 0.7))
    assert plan(always, conditional).wanted.tolist() == [0, 0, 1]


def test_gold_and_decided_tasks_want_nothing():
    for status in ("gold", "decided"):
        assert not plan(question((0, 1), (2, 0.5), status=status)).wanted.any()


def test_a_weak_vote_goes_to_a_near_tie_and_a_strong_one_to_a_likely_label():
    shortlist = [Candidate(0.2, 0.75, 1), Candidate(0.18, 0.55, 6)]
    picks = [pick_task(person(trust=t), shortlist, NO_CAP, Rules(), None) for t in (0.55, 0.98)]
    assert picks == [1, 0]


def test_gold_comes_more_often_to_the_new_the_slipping_and_the_flagged():
    for changes in ({"proven": False}, {"suspicion": 0.5}, {"flagged": True}):
        assert gold_rate(person(**changes), NO_CAP) > 2 * gold_rate(person(), NO_CAP) > 0


def test_no_gold_is_bought_with_labels_that_first_answers_need():
    assert gold_rate(person(suspicion=0.9), Market(1000, 50, 950, 50, 20)) == 0
