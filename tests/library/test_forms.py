import pytest

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.controls import parse_controls
from crowdqc_plugin.forms import Form, QuestionSettings, rename_class
from library.kinds.marked_crowds import answers_of

DATA = {"text": "Ada went to Rome"}


def form_of(body, **settings):
    return Form.parse(f'<View><Text name="t" value="$text"/>{body}</View>', settings)


def choices(name, values, more=""):
    options = "".join(f'<Choice value="{value}"/>' for value in values)
    return f'<Choices name="{name}" toName="t" {more}>{options}</Choices>'


def item(name, region=None, **value):
    return {"from_name": name, "value": value} | ({"id": region} if region else {})


LABELS = '<Labels name="l" toName="t" {}><Label value="Who"/><Label value="Where"/></Labels>'
WHO = {"start": 0, "end": 3, "label": "Who"}
IF_YES = 'visibleWhen="choice-selected" whenTagName="a" whenChoiceValue="yes"'
ASK = choices("a", ["yes", "no"])


def test_each_question_is_read_alone_and_a_bad_one_spoils_no_other():
    form = form_of(ASK + choices("b", "xy") + choices("c", "xy"))
    result = [item("a", choices=["yes"]), item("b", choices=["z"]), {"type": "relation"}, 7, None]
    reading = form.read(result, DATA)
    assert reading.labels == {"a": "yes"} and list(reading.problems) == ["b"]
    assert form.grade(reading.labels, [{"a": "yes", "c": "x"}]) == {"a": True, "c": False}


def test_no_spans_is_a_vote_unless_they_are_required_or_there_is_no_result():
    assert form_of(LABELS.format("")).read([], DATA).labels == {"l": []}
    assert form_of(LABELS.format("")).read(None, DATA).labels == {}
    assert form_of(LABELS.format('required="true"')).read([], DATA).labels == {}


def test_a_hidden_question_is_no_vote_even_where_empty_would_be_one():
    form = form_of(f"{ASK}<View {IF_YES}><View>{LABELS.format('')}</View></View>")
    assert form.read([item("a", choices=["no"])], DATA).labels == {"a": "no"}
    assert form.read([item("a", choices=["yes"])], DATA).labels == {"a": "yes", "l": []}


def test_a_stale_answer_under_a_hidden_question_opens_nothing():
    after_b = 'visibleWhen="choice-selected" whenTagName="b"'
    form = form_of(ASK + choices("b", "xy", IF_YES) + choices("c", "xy", after_b))
    stale = [item("b", choices=["x"]), item("c", choices=["y"])]
    assert form.read([item("a", choices=["no"]), *stale], DATA).labels == {"a": "no"}
    assert len(form.read([item("a", choices=["yes"]), *stale], DATA).labels) == 3


def test_a_question_can_wait_for_a_choice_not_to_be_made():
    form = form_of(ASK + choices("b", "xy", IF_YES.replace("-selected", "-unselected")))
    assert "b" in form.read([item("b", choices=["x"])], DATA).labels
    assert "b" not in form.read([item("a", choices=["yes"]), item("b", choices=["x"])], DATA).labels


def test_a_consensus_leaves_out_a_question_whose_condition_fails():
    body = ASK + choices("b", "xy", IF_YES)
    assert len(form_of(body).write({"a": "yes", "b": "x"}, DATA)) == 2
    assert [i["from_name"] for i in form_of(body).write({"a": "no", "b": "x"}, DATA)] == ["a"]
    assert len(form_of(body, a=QuestionSettings(scored=False)).write({"b": "x"}, DATA)) == 1


def test_an_alias_is_the_class_and_meets_a_condition_on_its_value():
    form = form_of(ASK.replace('"yes"', '"yes" alias="Y"') + choices("b", "xy", IF_YES))
    result = [item("a", choices=["Y"]), item("b", choices=["x"])]
    assert form.read(result, DATA).labels == {"a": "Y", "b": "x"}


def test_classes_come_from_task_data():
    [control] = parse_controls(choices("a", ["other", "$guess"], 'value="$more.list[0]"'))
    entries = [{"value": "v", "alias": "w", "children": [{"value": 7}]}, "plain"]
    assert control.options() == ["other"]
    options = control.options({"guess": "cat", "more": {"list": [entries]}})
    assert options == ["other", "cat", "w", "7", "plain"]
    form = form_of('<Labels name="l" toName="t" value="$names"/>')
    result = [item("l", start=0, end=3, labels=["Who"])]
    assert form.read(result, DATA | {"names": [{"value": "Who"}]}).labels == {"l": [WHO]}
    assert "not one of its classes" in form.read(result, DATA).problems["l"]


def test_a_per_region_question_is_scored_with_its_region_and_written_back():
    form = form_of(LABELS.format("") + choices("sure", ["yes", "no"], 'perRegion="true"'))
    assert list(form.questions) == ["l"] and form.parts == {"sure": "l"} and not form.unscored
    at = {"start": 0, "end": 3}
    results = [
        [item("l", "r", labels=["Who"], **at), item("sure", "r", choices=[said], **at)]
        for said in ("yes", "yes", "no")
    ]
    kind, labels = form.questions["l"], [form.read(result, DATA).labels["l"] for result in results]
    [agreed] = kind.aggregate(answers_of([labels]), {}).labels
    assert agreed == [WHO | {"details": {"sure": "yes"}}]
    assert [kind.matches(label, agreed) for label in labels] == [True, True, False]
    region, detail = form.write({"l": agreed}, DATA)
    assert region["id"] == detail["id"]
    assert detail["value"] == at | {"text": "Ada", "choices": ["yes"]}


def test_a_per_region_question_for_one_class_is_not_written_on_another():
    only = 'perRegion="true" visibleWhen="region-selected" whenLabelValue="Where"'
    form = form_of(LABELS.format("") + choices("big", "xy", only))
    spans = [WHO, {"start": 12, "end": 16, "label": "Where"}]
    written = form.write({"l": [span | {"details": {"big": "x"}} for span in spans]}, DATA)
    assert [i["from_name"] for i in written] == ["l", "l", "big"]


OCR = """<View><Image name="i" value="$image"/><Rectangle name="box" toName="i"/>
<Labels name="sort" toName="i"><Label value="Print"/></Labels>
<TextArea name="words" toName="i" perRegion="true"/></View>"""


def test_a_bare_rectangle_takes_its_class_and_its_words_from_other_tags():
    form, at = Form.parse(OCR), {"x": 10, "y": 10, "width": 50, "height": 20, "rotation": 0}
    parts = [("box", {}), ("sort", {"labels": ["Print"]}), ("words", {"text": ["Open late"]})]
    size = {"original_width": 200, "original_height": 100}
    result = [item(name, "r", **at, **value) | size for name, value in parts]
    label = form.read(result, {}).labels["box"]
    [agreed] = form.questions["box"].aggregate(answers_of([[label] * 3]), {}).labels
    written = form.write({"box": agreed}, {})
    assert [i["value"] for i in written] == [i["value"] for i in result]
    assert [i["type"] for i in written] == ["rectangle", "labels", "textarea"]
    assert rename_class(written, "box", "Print", "Type")[1]["value"]["labels"] == ["Type"]


@pytest.mark.parametrize(
    ("control", "value", "expected"),
    [
        ('<Rating name="s" toName="t" maxRating="5"/>', {"rating": 4}, 0.75),
        ('<Number name="s" toName="t" min="50" max="100"/>', {"number": 80}, 0.8),
        ('<Number name="s" toName="t" min="1" max="7"/>', {"number": 4}, 0.5),
        (choices("s", ["Low", "Medium", "High"]), {"choices": ["High"]}, 1),
        (choices("s", ["Sure", "Not sure"]), {"choices": ["Sure"]}, 1),
        (choices("s", ["90%", "60%"]), {"choices": ["60%"]}, 0.6),
    ],
)
def test_a_question_can_be_the_annotators_own_confidence(control, value, expected):
    form = form_of(ASK + control, s=QuestionSettings(confidence_for="a"))
    reading = form.read([item("a", choices=["no"]), item("s", **value)], DATA)
    assert reading.labels == {"a": "no"} and reading.confidence == {"a": expected}
    assert "own confidence in a" in form.unscored["s"]


def test_a_bad_confidence_is_set_aside_and_the_answer_kept():
    form = form_of(ASK + '<Rating name="s" toName="t"/>', s=QuestionSettings(confidence_for="a"))
    reading = form.read([item("a", choices=["no"]), item("s", rating=float("nan"))], DATA)
    assert reading.labels == {"a": "no"} and not reading.confidence and "s" in reading.problems
    with pytest.raises(CrowdqcError, match="cannot hold a confidence"):
        form_of(ASK + LABELS.format(""), l=QuestionSettings(confidence_for="a"))


def test_renaming_a_class_touches_only_its_question_and_copies():
    result = [item("a", taxonomy=[["old", "x"]], text=["old"]), item("b", choices=["old"])]
    renamed = rename_class(result, "a", "old", "new")
    assert renamed == [item("a", taxonomy=[["new", "x"]], text=["old"]), result[1]]
    assert result[0]["value"]["taxonomy"] == [["old", "x"]]
