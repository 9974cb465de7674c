import json
from dataclasses import replace

import numpy as np
import pytest
from lxml import html

from crowdqc_plugin.insights.html import render_sections
from crowdqc_plugin.insights.sections import build_sections, person_sections
from crowdqc_plugin.insights.sections.thresholds import calibration_of
from crowdqc_plugin.insights.wording import percent

MARKUP = '"><script>alert(1)</script>'


@pytest.fixture
def crowd(answers_of, study_of):
    """A simulated crowd in which w0 guesses, with everything that a study can hold."""

    def build(tasks=120, people=8, classes=("no", "yes"), **fields):
        random = np.random.default_rng(0)
        truth = random.integers(len(classes), size=tasks)
        careful = random.random((people, tasks)) < np.append(0, np.full(people - 1, 0.7))[:, None]
        given = np.where(careful, truth, random.integers(len(classes), size=careful.shape))
        answers = answers_of(np.array(classes)[given].tolist())
        size = len(answers)
        seconds = random.choice([np.nan, 0, 4, 6, 9, 12, 20, 32400], size)
        answers = replace(answers, seconds=seconds, confidence=random.uniform(0.5, 1, size))
        gold = {task: [classes[truth[task]]] for task in range(0, tasks, 3)}
        fields = {
            "attributes": {"team": [f"t{worker % 2}" for worker in range(people)]},
            "price": 0.05,
            "checked": (45, 50),
        } | fields
        return study_of(answers, gold, submitted=1.7e9 + random.uniform(0, 9e5, size), **fields)

    return build


def by_key(study):
    sections = build_sections(study)
    assert json.loads(json.dumps(sections, allow_nan=False)) == sections
    return {section["key"]: section for section in sections}


def texts(table):
    return [[cell["text"] for cell in row] for row in table["rows"]]


def test_a_full_study_fills_every_section_with_plain_json(crowd):
    sections = by_key(crowd())
    assert [key for key, section in sections.items() if section["empty"]] == []
    assert set(sections) >= {
        *("summary", "people", "confusion", "regression", "confidence", "doubtful", "random-audit"),
        *("agreement", "votes", "threshold", "over-time", "timeline", "pace", "trend", "by-answer"),
        *("pareto", "groups"),
    }


def test_the_guesser_heads_the_list_of_people(crowd):
    first = by_key(crowd(names={"w0": "a@example.com"}))["people"]["tables"][0]["rows"][0]
    assert first[0] == {"text": "a@example.com", "target": {"worker": "w0"}}
    assert first[1]["text"] == "At risk"


def test_a_paused_person_keeps_their_matrix_and_gives_no_trusted_work(crowd):
    study = crowd(paused=np.arange(8) == 3)
    assert study.standings[3] == "paused"
    assert not study.trusted[3]
    matrix, times = person_sections(study, 3)
    assert sum(int(text) for row in texts(matrix["tables"][0]) for text in row[1:]) > 100
    assert times["charts"][0]["series"][0]["values"]


def test_sections_stay_small_however_large_the_job(crowd):
    study = crowd(tasks=400, people=150, classes=[f"class {n}" * 40 for n in range(30)])
    assert len(json.dumps(build_sections(study))) < 300_000


def test_one_answer_on_every_task_rates_nobody_and_promises_nothing(study_of):
    sections = by_key(study_of(["ab--", "--ab"]))
    figures = {
        figure["label"]: figure["value"]["text"] for figure in sections["summary"]["figures"]
    }
    assert figures["Expected accuracy"] == "–"
    assert [row[1] for row in texts(sections["people"]["tables"][0])] == ["Unproven"] * 2
    assert "labelled twice" in sections["agreement"]["finding"]


def test_one_class_shows_agreement_and_says_why_alpha_is_undefined(study_of):
    finding = by_key(study_of([["safe"] * 6] * 3))["agreement"]["finding"]
    assert "agree 100%" in finding
    assert "undefined: only one class used" in finding


def test_a_tie_is_listed_with_its_votes_and_its_task(study_of):
    (listing,) = by_key(study_of(["a", "b"], excerpts={100: "Some text"}))["doubtful"]["tables"]
    ((task, item, _, votes, confidence),) = texts(listing)
    assert (task, item, votes, confidence) == ("100", "Some text", "“a” ×1, “b” ×1", "Tie")
    assert listing["rows"][0][0]["target"] == {"tasks": [100], "count": 1}


def test_gold_that_most_people_miss_is_pointed_out(study_of):
    section = by_key(study_of(["ab", "ab", "aa"], {0: ["a"], 1: ["a"]}))["missed-gold"]
    assert texts(section["tables"][0]) == [["101", "a", "“b” ×2, “a” ×1", "33%"]]


def test_the_opinion_filters_move_the_score_as_in_the_worked_example(study_of):
    # The second task is a trap, which only the person who rated 2 fails.
    grid = [[rating, 1 if rating == 2 else 5] for rating in (1, 2, 4, 4, 4, 4, 5, 5, 5)]
    section = by_key(study_of(grid, {1: [5]}, "rating"))["opinion-filters"]
    rows = {row[0]: row[2:4] for row in texts(section["tables"][0])}
    assert rows["F-OD1"] == ["1 (11%)", f"{4.125 - 3.778:.2f}"]
    assert rows["F-TQ-OD"] == ["2 (22%)", f"{4.429 - 3.778:.2f}"]


def test_a_gold_answer_does_not_leak_into_its_own_score(study_of):
    def score(truth):
        gold = {0: [truth], 1: ["yes"], 2: ["no"]}
        grid = [["yes", "yes", "no"], ["no", "yes", "yes"]]
        return study_of(grid, gold).questions[0].yes_scores[0]

    assert score("yes") == score("no") == pytest.approx(0.6)


def test_the_threshold_applies_to_every_task(crowd):
    (question,) = crowd().questions
    said = calibration_of(question).apply(question.yes_scores)
    agreed = question.having("agreed")
    assert np.mean((said == (np.array(question.reference) == "yes"))[agreed]) > 0.95


@pytest.mark.parametrize("kind", ["choice", "rating", "number"])
def test_sparse_and_tiny_jobs_always_render(answers_of, study_of, kind):
    for seed in range(25):
        random = np.random.default_rng(seed)
        shape = random.integers(1, [5, 14])
        labels = random.integers(1, random.integers(2, 5), shape)
        grid = np.where(random.random(shape) < seed / 20, labels, None)
        answers = answers_of(grid.tolist())
        seconds, stated = random.choice([np.nan, 0, 1], (2, len(answers)))
        answers = replace(answers, seconds=seconds, confidence=stated)
        gold = {task: [1 + task % 2] for task in range(shape[1]) if random.random() < seed % 3 / 2}
        when = random.choice([np.nan, 0, 1.7e9], len(answers))
        study = study_of(answers, gold, kind, when, attributes={"team": [None] * shape[0]}, price=0)
        page = render_sections([*by_key(study).values(), *person_sections(study, 0)])
        assert "nan" not in page.replace("canvas", "").lower()


def test_users_text_stays_text(crowd):
    study = crowd(
        classes=(MARKUP, "b"),
        names={"w0": MARKUP},
        attributes={MARKUP: [MARKUP, "x"] * 4},
        currency=MARKUP,
        excerpts=dict.fromkeys(range(300), MARKUP),
    )
    page = html.fromstring(render_sections(build_sections(study), link=lambda _: MARKUP))
    assert page.xpath("//script") == []
    assert MARKUP in page.xpath("//tbody/tr/th/a/text()")
    assert set(page.xpath("//a/@href")) == {MARKUP}
    specs = map(json.loads, page.xpath("//canvas/@data-cq-chart"))
    assert any(MARKUP in spec["labels"] for spec in specs)


def test_numbers_link_only_where_the_link_maker_gives_an_address(crowd):
    sections = build_sections(crowd())
    page = render_sections(sections, lambda target: target.get("worker"))
    assert set(html.fromstring(page).xpath("//a/@href")) == {f"w{n}" for n in range(8)}
    assert "<a " not in render_sections(sections)


def test_every_chart_has_a_text_alternative(crowd):
    canvases = html.fromstring(render_sections(build_sections(crowd()))).xpath("//canvas")
    assert len(canvases) > 8
    assert all(canvas.text and canvas.text in canvas.get("aria-label") for canvas in canvases)


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [percent(s) for s in (0, 0.001, 0.999, 1, None)] == ["0%", "<1%", ">99%", "100%", "–"]
