from itertools import product

import numpy as np
import pytest
from label_studio_sdk.converter.utils import create_tokens_and_tags

from crowdqc_plugin.aggregation.spans import fit as fitting
from crowdqc_plugin.aggregation.spans.chains import Chains, legal_moves
from crowdqc_plugin.errors import MalformedAnswer
from crowdqc_plugin.kinds.spans import Spans
from library.kinds.marked_crowds import answers_of, crowd, question, span


def on(target, tag="Labels"):
    return question(f'<View><{tag} name="l" toName="t"><Label value="A"/></{tag}>{target}</View>')


TEXT = on('<Text name="t" value="$text"/>')


def test_the_worked_example_gives_a_legal_span_where_a_token_vote_does_not():
    votes = np.array([["OBI".index(t) for t in a] for a in ("BIO", "BIO", "OIO", "OIO", "OOO")])
    emission = np.where(votes[..., None] == np.arange(3), 0.8, 0.1).prod(axis=0)
    moves = legal_moves(1) / legal_moves(1).sum(axis=1, keepdims=True)
    chains = Chains(np.array([3]))
    assert chains.best_path(emission, moves).tolist() == [1, 2, 0]
    chances, _ = chains.posterior(emission, moves)
    assert chances[1, 2] - chances[2, 1:].sum() == pytest.approx(0.960, abs=0.01)
    rows = [[[span(0, 2)]] * 2 + [[span(1, 2)]] * 2 + [[]]]
    assert len(Spans().aggregate(answers_of(rows), {}).labels[0]) == 1


def test_chains_agree_with_listing_every_path():
    rng, lengths = np.random.default_rng(0), np.array([2, 4, 1, 3])
    emission, moves = rng.random((10, 5)), rng.random((5, 5)) * legal_moves(2)
    moves /= moves.sum(axis=1, keepdims=True)
    chances, made = Chains(lengths).posterior(emission, moves)
    best, expected_moves = Chains(lengths).best_path(emission, moves), np.zeros((5, 5))
    for rows in np.split(np.arange(10), np.cumsum(lengths)[:-1]):
        paths = np.array(list(product(range(5), repeat=len(rows))))
        before = np.c_[np.zeros(len(paths), int), paths[:, :-1]]
        weight = (moves[before, paths] * emission[rows, paths]).prod(axis=1)
        weight /= weight.sum()
        np.add.at(expected_moves, (before, paths), weight[:, None])
        assert best[rows].tolist() == paths[weight.argmax()].tolist()
        assert chances[rows] == pytest.approx(np.array([np.bincount(p, weight) for p in paths.T]))
    assert made == pytest.approx(expected_moves)


def test_nested_crossing_and_touching_spans_survive():
    label = [span(0, 20, "Org"), span(14, 20, "Place"), span(18, 30, "Note"), span(30, 34, "Note")]
    rows = [[label, label, label[1:], label[:1] + label[2:]]]
    for method in Spans.methods:
        assert Spans(method=method).aggregate(answers_of(rows), {}).labels == [label]


def test_characters_and_tokens_give_the_same_consensus():
    def stretched(label):
        return [span(s["start"] * 7, s["end"] * 7, s["label"]) for s in label]

    kind, _, rows = crowd("spans", 20, careful=3, careless=1, miss=0.2)
    plain = kind.aggregate(answers_of(rows), {})
    long = kind.aggregate(answers_of([list(map(stretched, row)) for row in rows]), {})
    assert list(map(stretched, plain.labels)) == long.labels


def test_credit_is_the_same_when_judged_in_small_blocks(monkeypatch):
    kind, _, rows = crowd("spans", 10, careful=3, careless=1, miss=0.2)
    whole = kind.aggregate(answers_of(rows), {}).credit
    monkeypatch.setattr(fitting, "BLOCK", 50)
    assert kind.aggregate(answers_of(rows), {}).credit == pytest.approx(whole)


def test_spaces_round_a_selection_are_dropped_and_an_emoji_counts_once():
    item = {"value": {"start": 1, "end": 13, "labels": ["A"]}}
    data = {"text": "😀 Alexandria is far"}
    assert TEXT.read([item], data) == [span(2, 12)]
    assert TEXT.write([span(2, 12)], data)[0]["value"]["text"] == "Alexandria"


def test_a_written_result_feeds_the_conll_converter():
    data = {"text": "We saw New York today"}
    values = [item["value"] for item in TEXT.write([span(7, 15)], data)]
    assert create_tokens_and_tags(data["text"], values)[1] == ["O", "O", "B-A", "I-A", "O"]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"start": 5, "end": 2}, "before its start"),
        ({"start": float("nan"), "end": 2}, "not a usable number"),
        ({"start": -1, "end": 2}, "cannot run"),
        ({"start": 0.5, "end": 2}, "cannot run"),
        ({"start": 0, "end": 99}, "past the end"),
        ({"start": 0, "end": 2, "labels": ["B"]}, "not one of its classes"),
    ],
)
def test_a_malformed_span_names_the_cause(value, cause):
    with pytest.raises(MalformedAnswer, match=cause):
        TEXT.read([{"value": value}], {"text": "a short text"})


def test_audio_spans_are_fused_in_time_and_channels_stay_apart():
    kind = on('<Audio name="t" value="$audio"/>')
    rows = [[[span(1 + e, 3 - e), span(1 + e, 3 + e, channel=1)] for e in (-0.1, 0.0, 0.1)]]
    fit = kind.aggregate(answers_of(rows), {})
    assert Spans(tolerance=0.01).matches(fit.labels[0], [span(1, 3), span(1, 3, channel=1)])
    assert fit.confidence[0] > 0.95
    assert kind.read(kind.write(fit.labels[0], {}), {}) == fit.labels[0]
    assert not kind.matches([span(1, 3)], [span(1, 3, channel=1)])


@pytest.mark.parametrize(
    ("tag", "target", "value"),
    [
        (
            "ParagraphLabels",
            '<Paragraphs name="t" value="$talk"/>',
            {"start": "1", "end": "1", "startOffset": 0, "endOffset": 5, "text": "there"},
        ),
        (
            "HyperTextLabels",
            '<HyperText name="t" value="$page"/>',
            {"start": "/p[1]/text()[1]", "end": "/p[2]/text()[1]", "startOffset": 1, "endOffset": 4}
            | {"globalOffsets": {"start": 1, "end": 30}},
        ),
        (
            "TimeSeriesLabels",
            '<TimeSeries name="t" value="$csv" timeFormat="%Y-%m-%d %H:%M:%S.%L"/>',
            {
                "start": "2020-01-05 10:00:00.250",
                "end": "2020-01-06 00:00:00.000",
                "instant": False,
            },
        ),
        (
            "TimeSeriesLabels",
            '<TimeSeries name="t" value="$csv"/>',
            {"start": -4, "end": -4, "instant": True},
        ),
    ],
)
def test_other_objects_get_their_own_positions_back(tag, target, value):
    kind, data = on(target, tag), {"talk": [{"text": "Hi"}, {"text": "there"}]}
    value = value | {tag.lower(): ["A"]}
    label = kind.read([{"value": value}], data)
    consensus = kind.aggregate(answers_of([[label] * 3]), {}).labels[0]
    assert [item["value"] for item in kind.write(consensus, data)] == [value]
