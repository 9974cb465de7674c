"""Label Studio's exports and the vendors' result files."""

import json
from pathlib import Path

import pytest

from crowdqc_plugin import CrowdqcError
from crowdqc_plugin.formats.sources import IMPORTED, ReadOptions, dataset_from_tasks, read_dataset
from crowdqc_plugin.report import report_on_all

EXPORTS = Path(__file__).parents[2] / "fixtures" / "label_studio"
VENDORS = EXPORTS.parent / "vendors"


def read(path, **options):
    return read_dataset(path, ReadOptions(**options))


def votes(question):
    a = question.answers
    rows = zip(a.task, a.worker, a.label.cells(), strict=True)
    return {(a.tasks[task], a.workers[worker]): label for task, worker, label in rows}


def gold(question):
    return {question.answers.tasks[task]: labels for task, labels in question.gold.items()}


@pytest.fixture
def tasks():
    return json.loads((EXPORTS / "reviews.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("project", ["reviews", "regions", "pairs"])
@pytest.mark.parametrize("ending", ["json", "min.json", "csv"])
def test_each_export_gives_the_same_votes_with_or_without_its_config(project, ending):
    config = EXPORTS / f"{project}.xml"
    expected = read(EXPORTS / f"{project}.json", config=config).questions
    assert all(len(question.answers) >= 6 for question in expected.values())
    for given in (config, None):
        found = read(EXPORTS / f"{project}.{ending}", config=given).questions
        assert {name: (q.kind.name, votes(q)) for name, q in found.items()} == {
            name: (q.kind.name, votes(q)) for name, q in expected.items()
        }


def test_skips_drafts_and_blanks_are_no_votes_and_the_latest_answer_counts():
    dataset = read(EXPORTS / "reviews.json", questions=("sentiment",))
    found = votes(dataset.only_question())
    assert {key: label for key, label in found.items() if key[0] in (2, 3, 5, 6)} == {
        (2, 2): "Negative",
        (2, 3): "Negative",
        (3, 2): "None",
        (3, 3): "None",
    }
    assert dataset.notes.left_out == {"skipped": 2, "draft": 1, "blank": 1, "repeated": 1}
    assert dataset.skips == {2: 1, 4: 1}
    assert dataset.only_question().answers.seconds[0] == 4.5


def test_the_ground_truth_flag_is_gold_only_when_asked():
    plain = read(EXPORTS / "reviews.json").questions["sentiment"]
    assert not plain.gold and votes(plain)[4, 1] == "Positive"
    adopted = read(EXPORTS / "reviews.json", adopt_ground_truth=True).questions["sentiment"]
    assert gold(adopted) == {4: ["Positive"], 7: ["Positive"]}
    assert (4, 1) not in votes(adopted)


def test_annotations_without_an_author_vote_as_one_source_and_earn_no_trust(tasks):
    authored = tasks[0]["annotations"]
    anonymous = [annotation | {"completed_by": None} for annotation in authored]
    many = (tasks[0] | {"id": n, "annotations": authored + anonymous} for n in range(40))
    report = report_on_all(dataset_from_tasks(many).questions)
    trust = dict(zip(*map(report.annotator_columns.get, ("worker", "trust")), strict=True))
    assert set(report.label_columns["votes"]) == {4}
    assert trust.pop(IMPORTED) is None and min(trust.values()) > 0.8


def test_an_edit_by_someone_else_is_not_the_authors_vote(tasks):
    first, second, _ = tasks[0]["annotations"]
    first |= {"updated_by": 1, "updated_at": "2031-01-01T00:00:00Z"}
    second |= {"updated_by": 1}
    dataset = dataset_from_tasks(tasks[:1])
    assert (1, first["completed_by"]) not in votes(dataset.questions["stars"])
    assert dataset.notes.left_out == {"edited by someone else": 1}


def test_a_class_outside_the_config_is_set_aside_and_reported(tasks):
    tasks[0]["annotations"][0]["result"][0]["value"]["choices"] = ["Meh"]
    notes = dataset_from_tasks(tasks, (EXPORTS / "reviews.xml").read_text()).notes
    assert notes.left_out["malformed"] == 1
    assert "task 1" in notes.problems[0] and "'Meh'" in notes.problems[0]


def test_kind_picks_its_questions_and_gold_finds_its_own(tmp_path):
    (tmp_path / "gold.csv").write_text("id,Sentiment,stars\n2,negative,1\n")
    export, known = EXPORTS / "reviews.json", tmp_path / "gold.csv"
    assert list(read(export, kind="rating").questions) == ["stars"]
    found = read(export, gold=known).questions
    assert [gold(question) for question in found.values()] == [{2: ["Negative"]}, {2: [1]}, {}]
    with pytest.raises(CrowdqcError, match="no boxes question"):
        read(export, kind="boxes")


def test_mturk_results_leave_out_rejected_work_unless_asked():
    dataset = read(VENDORS / "mturk.csv")
    answers = dataset.only_question().answers
    assert answers.label.cells() == ["Positive", "Positive", "Negative", "Negative"]
    assert (answers.submitted[0], answers.seconds[0]) == (1517868220, 30)
    assert dataset.notes.left_out == {"rejected": 1}
    assert len(read(VENDORS / "mturk.csv", keep_rejected=True).only_question().answers) == 5


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("Answer.tags", "b|a", {"H": ["a", "b"]}),
        ("Answer.a.on,Answer.b.on", "True,True", {"H": ["a", "b"]}),
        ("Answer.q.a,Answer.q.b", "false,true", {"H": "b"}),
        ("Answer.taskAnswers", '"[{""q"": {""label"": ""a""}}]"', {"H": "a"}),
        (
            "Answer.Choice1,Answer.Choice10,Answer.Choice2",
            "a,b,c",
            {"H/1": "a", "H/2": "c", "H/10": "b"},
        ),
    ],
)
def test_mturk_answers_come_in_several_shapes(tmp_path, columns, cells, expected):
    (tmp_path / "a.csv").write_text(f"HITId,WorkerId,{columns}\nH,W,{cells}\n")
    found = votes(read(tmp_path / "a.csv").only_question())
    assert {task: label for (task, _), label in found.items()} == expected


def test_several_answer_columns_need_a_choice(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("HITId,WorkerId,Answer.mood,Answer.comment\nH,W,calm,Thanks\n")
    with pytest.raises(CrowdqcError, match="Answer.mood, Answer.comment .* --label-column"):
        read(path)
    assert votes(read(path, label_columns=("mood",)).only_question()) == {("H", "W"): "calm"}


def test_toloka_tasks_are_known_by_their_inputs_and_bring_their_gold():
    question = read(VENDORS / "toloka.tsv").only_question()
    assert question.answers.label.cells() == ["cat", "dog", "dog", "dog"]
    assert gold(question) == {"one.jpg": ["cat"]}
    assert question.answers.seconds is None


def test_a_crowdflower_report_brings_its_gold_and_loses_its_tainted_work():
    dataset = read(VENDORS / "crowdflower.csv")
    question = dataset.questions["tone"]
    assert question.answers.label.cells() == ["calm", "angry", "angry", "angry"]
    assert gold(question) == {"101": ["calm", "neutral"]}
    assert question.answers.submitted[0] == 1425889200  # 9 March, not 3 September.


def test_an_export_serves_as_gold_only_for_answers_of_its_kind(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("task,worker,label\n1,a,4\n")
    assert gold(read(path, kind="rating", gold=EXPORTS / "reviews.json").only_question())["1"] == [
        5
    ]
    with pytest.raises(CrowdqcError, match="pairs.json, annotation 1"):
        read(path, gold=EXPORTS / "pairs.json")
