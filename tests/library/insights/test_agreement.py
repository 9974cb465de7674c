from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import pytest

from crowdqc_plugin.formats.controls import parse_controls
from crowdqc_plugin.insights.agreement import agreement, most_confused
from crowdqc_plugin.insights.classes import confusion_matrix
from crowdqc_plugin.insights.redundancy import accuracy_by_votes
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.kinds.choice import Choice

# Krippendorff's own example, from "Computing Krippendorff's Alpha-Reliability" (2011).
OBSERVERS = ["123321412---", "1233224125-3", "-3332342251-", "12332441251-"]


@dataclass(frozen=True)
class Near(Choice):
    name = "near"

    def matches(self, answer, truth):
        return abs(answer - truth) <= 1


def numbers(rows):
    return [[None if mark == "-" else int(mark) for mark in row] for row in rows]


@pytest.mark.parametrize(
    ("kind", "level", "alpha"),
    [("choice", "nominal", 0.743), ("rating", "ordinal", 0.815), ("number", "interval", 0.849)],
)
def test_alpha_equals_the_published_example(answers_of, kind, level, alpha):
    found = agreement(kind_named(kind)(tolerance=0.1), answers_of(numbers(OBSERVERS)))
    assert (found.level, found.answers) == (level, 40)
    assert found.alpha == pytest.approx(alpha, abs=0.001)
    assert found.observed == pytest.approx(0.8)


def test_ratings_in_words_follow_their_scale(answers_of):
    scale = ["poor", "fair", "good", "great", "best"]
    grid = [[mark and scale[mark - 1] for mark in row] for row in numbers(OBSERVERS)]
    choices = "".join(f'<Choice value="{word}"/>' for word in scale)
    (control,) = parse_controls(f'<View><Choices name="q" toName="t">{choices}</Choices></View>')
    found = agreement(kind_named("rating")(control), answers_of(grid))
    assert found.alpha == pytest.approx(0.815, abs=0.001)


def test_alpha_is_undefined_when_everyone_always_says_safe(answers_of):
    found = agreement(Choice(), answers_of([["safe"] * 4] * 3))
    assert (found.observed, found.alpha) == (1, None)
    assert found.undefined == "undefined: only one class used"


def test_agreement_is_undefined_without_overlap(answers_of):
    found = agreement(Choice(), answers_of(["a-", "-b"]))
    assert (found.observed, found.undefined) == (None, "undefined: no task has two answers")


def test_other_kinds_agree_by_their_own_matching(answers_of):
    # Within tasks 2 of 3 pairs match. Across all 15 pairs, only those same 2 do.
    found = agreement(Near(), answers_of([[0, 10, 20], [1, 11, 30]]))
    assert (found.level, found.sampled) == ("matching", False)
    assert found.alpha == pytest.approx(1 - (1 / 3) / (13 / 15))


def test_a_sampled_alpha_is_close_and_ignores_the_order_of_tasks_and_people(answers_of):
    random = np.random.default_rng(1)
    grid = random.integers(0, 200, 400) + random.integers(0, 4, (3, 400))
    found = agreement(Near(), answers_of(grid.tolist()))
    exact = np.mean([abs(a - b) <= 1 for a, b in combinations(grid, 2)])
    assert found.sampled
    assert found.observed == pytest.approx(exact, abs=0.03)
    assert agreement(Near(), answers_of(grid[::-1, ::-1].tolist())) == found


def test_the_most_confused_classes_come_with_their_tasks(answers_of):
    first, second = most_confused(answers_of(["aaabc", "bbacc"]))
    assert (first.classes, first.tasks.tolist()) == (("a", "b"), [0, 1])
    assert (second.classes, second.share) == (("b", "c"), pytest.approx(1 / 3))


def test_a_confusion_matrix_leaves_out_tasks_with_no_reference(answers_of):
    matrix = confusion_matrix(answers_of(["aaaa", "abbb"]), ["a", "a", "b", None], worker=1)
    assert matrix == {("a", "a"): [0], ("a", "b"): [1], ("b", "b"): [2]}


def plurality_by_brute_force(votes, truth, size):
    def credit(drawn):
        top = max(map(drawn.count, drawn))
        winners = {label for label in drawn if drawn.count(label) == top}
        return (truth in winners) / len(winners)

    return np.mean([credit(drawn) for drawn in combinations(votes, size)])


@pytest.mark.parametrize("seed", range(4))
def test_accuracy_by_votes_equals_trying_every_draw(answers_of, seed):
    grid = np.random.default_rng(seed).choice(list("aabcd"), (8, 12))
    curve = accuracy_by_votes(Choice(), answers_of(grid.tolist()), dict.fromkeys(range(12), "a"))
    expected = [
        np.mean([plurality_by_brute_force(votes, "a", size) for votes in grid.T.tolist()])
        for size in range(1, 9)
    ]
    assert curve.accuracy == pytest.approx(expected)


def test_the_expert_is_picked_without_seeing_the_task(answers_of):
    gold = dict.fromkeys(range(4), "a")
    for grid in permutations(["aaaa", "abbb", "bbba"]):
        curve = accuracy_by_votes(Choice(), answers_of(grid), gold)
        assert (curve.expert, curve.individual) == (1, pytest.approx(0.5))
    # Each is right only where the other has the better record elsewhere.
    assert accuracy_by_votes(Choice(), answers_of(["aabb", "bbaa"]), gold).expert == 0


def test_numbers_get_closer_with_more_votes(answers_of):
    random = np.random.default_rng(0)
    truth = random.uniform(0, 100, 60)
    answers = answers_of((truth + random.normal(0, 3, (7, 60))).tolist())
    gold = {task: [value] for task, value in enumerate(truth.tolist())}
    curve = accuracy_by_votes(kind_named("number")(tolerance=2), answers, gold)
    assert curve.accuracy[-1] > curve.individual + 0.2
