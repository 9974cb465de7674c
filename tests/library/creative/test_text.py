from random import Random

import numpy as np
import pandas as pd
import pytest

from crowdqc_plugin import aggregate
from crowdqc_plugin.aggregation.text.words import pieces
from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.kinds.text import Text
from crowdqc_plugin.simulation.samples import sample_for


def frame(rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def consensus(*texts):
    return aggregate(frame([(0, *row) for row in enumerate(texts)]), "text").labels.iloc[0]


def noisy_transcripts(seed, tasks=120):
    rng, rows, truth = Random(seed), [], []
    for task in range(tasks):
        truth.append([f"w{rng.randrange(500)}" for _ in range(rng.randint(5, 14))])
        for worker in rng.sample(range(8), 3):
            slip = 0.5 if worker < 3 else 0.06
            said = (f"x{rng.randrange(5)}" if rng.random() < slip else w for w in truth[-1])
            rows.append((task, worker, " ".join(said)))
    return frame(rows), [" ".join(words) for words in truth]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [
                "Well, Mr. Day sat on a mat.",
                "Well, Mr. Day on the mat.",
                "well mr may sat on the mat",
            ],
            "Well, Mr. Day sat on the mat.",
        ),
        (["今天天汽很好。", "今天天气很号。", "金天天气很好。"], "今天天气很好。"),
        (["私はPythonが好き", "私はPythonが好きだ", "僕はPythonが好きだ"], "私はPythonが好きだ"),
        (["วันนี้อากาศดี", "วันนี้อากาศดีมาก", "วันนีอากาศดีมาก"], "วันนี้อากาศดีมาก"),
        (["मैं आज घर जा रहा", "मैं कल घर जा रहा हूँ", "मैं आज घर जा रहा हूँ"], "मैं आज घर जा रहा हूँ"),
        (["New York", "New York", "new york", "York City", "New Jersey"], "New York"),
        (["-5", "5", "-5"], "-5"),
        (["?", "?", "!"], "?"),
    ],
)
def test_it_keeps_the_words_case_and_punctuation_that_most_gave(texts, expected):
    assert consensus(*texts).label == expected


def test_short_answers_are_never_spliced():
    texts = ["red oak tree", "red elm bush", "big oak bush"]
    found = consensus(*texts)
    assert (found.label in texts, found.status) == (True, "tie")


def test_two_equal_people_who_differ_give_the_same_tie_in_either_order():
    texts = ["we met at the old red mill", "we sat at the old red hill"]
    first, second = consensus(*texts), consensus(*texts[::-1])
    assert first.label == second.label in texts
    assert first.status == "tie"


def test_cutting_a_text_into_words_loses_nothing():
    rng = Random(0)
    for _ in range(500):
        text = "".join(rng.choices("ab1 -.,'\"\n(字。é́🙂", k=rng.randint(1, 12))).strip()
        assert "".join(pieces(text)).strip() == text


@pytest.mark.parametrize(
    ("answer", "truth", "passes"),
    [
        ("it's  PARIS!", "It’s Paris", True),
        ("please leave the parcel at door", "Please leave the parcel at the door.", True),
        ("recieve the parcel", "receive the parcel", True),
        ("COVID 19", "covid-19", True),
        ("Zambia", "Gambia", False),
        ("3.14", "314", False),
        ("C", "C++", False),
        ("please leave", "Please leave the parcel at the door.", False),
    ],
)
def test_small_slips_pass_and_wrong_answers_fail(answer, truth, passes):
    assert Text().matches(answer, truth) is passes


def test_it_finds_the_sloppy_and_errs_toward_caution_in_its_confidence():
    answers, truth = noisy_transcripts(0, tasks=400)
    report = aggregate(answers, "text")
    rates = report.annotators.set_index("worker").word_error.astype(float).to_numpy()
    assert rates == pytest.approx([0.5] * 3 + [0.06] * 5, abs=0.06)
    right = [Text().matches(row.label, truth[row.task]) for row in report.labels.itertuples()]
    assert np.mean(right) > 0.9
    assert 0 < np.mean(right) - report.labels.confidence.mean() < 0.15
    assert np.mean(np.array(right)[report.labels.confidence >= 0.95]) >= 0.95


def test_row_order_and_names_change_nothing():
    answers, _ = noisy_transcripts(1)
    shuffled = answers.sample(frac=1, random_state=0).assign(worker=lambda f: 7 - f.worker)
    pd.testing.assert_frame_equal(*(aggregate(f, "text").labels for f in (answers, shuffled)))


def test_gold_lets_one_careful_person_outvote_two_who_fail_it():
    rows = [(t, w, "right" if w == 0 else f"wrong {w} {t}") for t in range(12) for w in range(3)]
    answers = frame([*rows, (99, 0, "Lima"), (99, 1, "Quito"), (99, 2, "Quito")])
    labels = aggregate(answers, "text", gold=dict.fromkeys(range(12), "right")).labels
    assert labels.set_index("task").label[99] == "Lima"


@pytest.mark.parametrize("kind", ["text", "collection"])
def test_the_sample_survives_the_form_and_separates_careful_from_careless(kind):
    sample, rng = sample_for(kind), Random(0)
    form = Form.parse(sample.config, {"answer": QuestionSettings(kind=kind)})
    question, tasks = form.questions["answer"], [sample.task(rng) for _ in range(40)]
    for data, truth in tasks:
        assert form.read(form.write({"answer": truth}, data), data).labels == {"answer": truth}
        assert question.matches(sample.careful(rng, data, truth), truth)
        assert not question.matches(sample.careless(rng, data), truth)
    assert question.chance([truth for _, truth in tasks]) < 0.05


@pytest.mark.parametrize("votes", [0, 1])
def test_a_lone_answer_earns_no_credit_and_an_empty_task_no_label(votes):
    codes = np.zeros(votes, np.int32)
    answers = Answers("ab", "xy", codes, codes, Column(codes, ["one two three four five"]))
    fit = Text().aggregate(answers, {})
    assert fit.labels == ["one two three four five" if votes else None, None]
    assert fit.confidence[0] < 0.9 and fit.confidence[1] == 0
    assert np.isnan(fit.credit).all()
    assert fit.worker_details["word_error"] == [None, None]


@pytest.mark.parametrize("cell", [{"a": 1}, [1], "x" * 100_001], ids=["dict", "list", "long"])
def test_what_is_not_text_is_refused(cell):
    with pytest.raises(MalformedAnswer):
        Text().parse(cell)
