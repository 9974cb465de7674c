import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from crowdqc_plugin import CrowdqcError, aggregate
from crowdqc_plugin.aggregation.reviews import review_values
from crowdqc_plugin.aggregation.reviews.comparing import Duels
from crowdqc_plugin.aggregation.reviews.outputs import Outputs
from crowdqc_plugin.aggregation.reviews.published import grade_chances, pairwise_hits
from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.assessment import assess
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation.reviews import ReviewCrowd, SimulatedReviews
from crowdqc_plugin.votes import collect_votes

METHODS = [("grades", m) for m in ("auto", "two-stage", "mean")]
METHODS += [("comparisons", m) for m in ("auto", "hits", "wins")]
KINDS = ["grades", "comparisons"]


def grades(*rows):
    return pd.DataFrame(rows, columns=["task", "author", "worker", "label"])


def duels(*rows):
    """The left one wins."""
    frame = pd.DataFrame(rows, columns=["task", "worker", "left", "right"])
    return frame.assign(label=frame.left)


def fit(kind, frame, **settings):
    question = kind_named(kind)(**settings)
    (task, tasks), (worker, workers) = (frame[c].factorize(sort=True) for c in ("task", "worker"))
    label = Column.of(map(question.parse, frame.to_dict("records")))
    return question.aggregate(Answers(list(tasks), list(workers), task, worker, label), {})


def share_right(report, world):
    return np.mean(report.labels.label == world.best[report.labels.task])


def test_the_graded_response_example():
    assert grade_chances(np.array([2.5]), 5)[0] == pytest.approx(
        [0.182, 0.195, 0.245, 0.195, 0.182], abs=0.001
    )


EXAMPLE = grades((0, "a", 1, 5), (0, "b", 1, 3), (0, "a", 2, 4), (0, "b", 2, 1))


def test_the_two_stage_example():
    found = fit("grades", EXAMPLE, method="two-stage")
    assert found.tables["outputs"]["quality"] == pytest.approx([3.502, 1.753], abs=0.01)
    assert found.worker_details["bias"] == pytest.approx([0.523, -0.382], abs=0.01)


def test_two_stage_stops_where_numerical_gradients_of_the_posterior_lead():
    def loss(values):
        quality, ability, bias, score = np.split(values, [2, 4, 6])
        seen = np.log(grade_chances(score, 5)[range(4), EXAMPLE.label - 1]).sum()
        noise = (score - quality[[0, 1, 0, 1]] - bias[[0, 0, 1, 1]]) ** 2 @ precision
        luck = (quality - ability) ** 2 @ steadiness
        return (noise + luck + (ability - 2.5) @ (ability - 2.5) + bias @ bias) / 2 - seen

    found = fit("grades", EXAMPLE, method="two-stage")
    quality, ability = found.tables["outputs"]["quality"], found.tables["authors"]["ability"]
    precision = np.repeat(found.worker_details["precision"], 2)
    steadiness = 3 / (2 + np.subtract(quality, ability) ** 2)
    expected = [*quality, *ability, *found.worker_details["bias"]]
    assert minimize(loss, np.ones(10)).x[:6] == pytest.approx(expected, abs=0.002)


def test_the_pairwise_hits_example():
    outputs = Outputs("xy", 1, np.zeros(3, int), np.array([0, 0, 1]), np.zeros(3))
    winner, loser = np.array([0, 1, 0] * 2 + [1, 2, 0]), np.array([1, 2, 2] * 2 + [0, 1, 2])
    found = pairwise_hits(outputs, Duels(np.arange(3).repeat(3), 3, winner, loser, winner >= 0))
    assert found.quality == pytest.approx([1.2, 0.133, -1.333], abs=0.01)
    assert found.reviewers["reliability"] == pytest.approx([1, 1, 0.333], abs=0.01)


@pytest.mark.parametrize(("kind", "method"), [m for m in METHODS if m[1] not in ("mean", "wins")])
def test_it_recovers_ability_bias_and_who_is_careless(kind, method):
    world = SimulatedReviews(ReviewCrowd(tasks=300, bias=0.7, careless=0.2), seed=1)
    found = fit(kind, pd.DataFrame(getattr(world, kind)(4)), method=method)
    authors, people = pd.DataFrame(found.tables["authors"]), pd.DataFrame(found.worker_details)
    assert np.corrcoef(authors.ability, world.ability[authors.author])[0, 1] > 0.9
    if "bias" in people:
        assert np.corrcoef(people.bias[~world.careless], world.bias[~world.careless])[0, 1] > 0.8
    if method != "two-stage":  # Its precisions stay at their cap.
        care = people.reliability
        assert care[world.careless].max() < care[~world.careless].median()


@pytest.mark.parametrize(
    ("kind", "plain", "lead"), [("grades", "mean", 0.08), (KINDS[1], "wins", 0.03)]
)
def test_the_default_beats_its_baseline_on_biased_reviewers_and_knows_how_often(kind, plain, lead):
    world = SimulatedReviews(ReviewCrowd(tasks=1000, bias=0.8), seed=11)
    frame = pd.DataFrame(getattr(world, kind)(2))
    report = aggregate(frame, kind)
    assert share_right(report, world) > share_right(aggregate(frame, kind, plain), world) + lead
    assert report.labels.confidence.mean() == pytest.approx(share_right(report, world), abs=0.05)


@pytest.mark.parametrize(("kind", "method"), METHODS)
def test_row_order_and_reviewers_names_change_nothing(kind, method):
    frame = pd.DataFrame(getattr(SimulatedReviews(ReviewCrowd(tasks=30), seed=2), kind)(2))
    shuffled = frame.sample(frac=1, random_state=0).assign(worker=lambda f: 99 - f.worker)
    pd.testing.assert_frame_equal(*(aggregate(f, kind, method).labels for f in (frame, shuffled)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("reviewers", [1, 2, 3])
def test_a_few_reviewers_who_see_everything_settle_and_do_as_well_as_the_baseline(kind, reviewers):
    world = SimulatedReviews(ReviewCrowd(300, 2 + (kind == "grades"), 3, reviewers * 2), seed=3)
    frame = pd.DataFrame(getattr(world, kind)(reviewers))
    report, plain = (aggregate(frame, kind, m) for m in ("auto", kind_named(kind).methods[-1]))
    assert not report.warnings
    assert share_right(report, world) > share_right(plain, world) - 0.03


def test_a_single_reviewer_decides_but_is_not_rated():
    found = fit("grades", grades((0, "a", 1, 2), (0, "b", 1, 5), (1, "a", 1, 5), (1, "b", 1, 1)))
    assert found.labels == ["b", "a"]
    assert found.worker_details == {"bias": [None], "reliability": [None]}
    assert "only one reviewer" in found.warnings[0]


def test_a_disconnected_graph_is_named_and_leaves_the_winner_in_doubt():
    found = fit("comparisons", duels(*[(0, w, *pair) for w in range(5) for pair in ("ab", "cd")]))
    assert found.labels == ["a"] and found.tied[0] and found.confidence[0] < 0.5
    assert "disconnected" in found.warnings[0]
    assert [review_values(found)[side][0] for side in ("left", "right")] == ["a", "c"]


@pytest.mark.parametrize("method", ["auto", "two-stage"])
def test_an_output_with_no_review_gets_its_authors_ability_and_lowers_confidence(method):
    found = fit("grades", EXAMPLE, method=method, written={0: ["a", "b", "c"]})
    outputs = found.tables["outputs"]
    assert outputs["reviews"] == [2, 2, 0]
    assert outputs["quality"][1] < outputs["quality"][2] < outputs["quality"][0]
    assert found.confidence[0] < fit("grades", EXAMPLE).confidence[0]
    assert "no review" in found.warnings[0]
    assert review_values(found)["author"][0] == "c"


def test_equal_grades_are_a_tie():
    found = fit("grades", grades(*[(0, author, w, 3) for author in "ab" for w in range(2)]))
    assert found.tied[0] and found.confidence[0] == pytest.approx(0.5)


@pytest.mark.parametrize(("kind", "method"), METHODS)
def test_no_reviews_give_no_label(kind, method):
    none = np.zeros(0, np.int32)
    found = kind_named(kind)(method=method).aggregate(
        Answers("t", "w", none, none, Column.of([])), {}
    )
    assert (found.labels, review_values(found)["value"]) == ([None], [])


def test_reviews_sent_where_they_are_worth_most_find_more_winners():
    world = SimulatedReviews(ReviewCrowd(tasks=800), seed=4)
    pool = pd.DataFrame(world.grades(8))
    turn, output = pool.index % 8, pd.MultiIndex.from_frame(pool[["task", "author"]])
    bought = np.ones(len(pool))
    for _ in range(8):
        wanted = pd.DataFrame(review_values(fit("grades", pool[turn < bought]))).head(800)
        bought += output.isin(pd.MultiIndex.from_frame(wanted[["task", "author"]]))
    routed, even = (fit("grades", pool[turn < n]).labels == world.best for n in (bought, 3))
    assert routed.mean() > even.mean() + 0.02


def test_gold_names_the_best_author():
    kind = kind_named("grades")()
    answers, _ = collect_votes(kind, {name: Column.of(EXAMPLE[name]) for name in EXAMPLE})
    with_gold, without = (assess(kind, answers, gold, Rules()) for gold in ({0: ["b"]}, {}))
    assert (with_gold.consensus.labels, without.consensus.labels) == (["b"], ["a"])
    assert with_gold.evidence.gold_passed.tolist() == [2, 1]
    assert aggregate(EXAMPLE, "grades", gold={0: "b"}).labels.label[0] == "b"


@pytest.mark.parametrize(
    ("kind", "cell", "cause"),
    [
        ("grades", {"author": "a", "label": "good"}, "not a grade"),
        ("grades", {"author": "a", "label": 0}, "not a grade"),
        ("grades", {"author": "a", "label": float("nan")}, "not a grade"),
        ("grades", {"label": 3}, "no author"),
        ("comparisons", {"left": "a", "right": "a", "label": "a"}, "with itself"),
        ("comparisons", {"left": "a", "right": "b", "label": "c"}, "neither"),
    ],
)
def test_a_bad_review_names_its_fault(kind, cell, cause):
    with pytest.raises(CrowdqcError, match=cause):
        kind_named(kind)().parse(cell)
