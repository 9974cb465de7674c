"""What holds for every Quality page."""

import re
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.simulation.samples import sample_for
from quality_pages import Pages
from team import choice, config

MARKUP = '<img src=x onerror=alert(1)>"'


def addresses(job, person):
    return [
        *("", "setup/", "people/", f"people/{person.id}/", "review/", "review/tasks/"),
        *(f"review/?queue={name}" for name in ("audit", "candidates", "doubtful", "fresh")),
        *(f"review/tasks/{task}/" for task in (job.gold[0], job.tasks[0])),
        *("gold/", "gold/import/", f"gold/{job.gold[0]}/repair/?how=retire", "thresholds/"),
        *(f"insights/?topic={topic}" for topic in ("summary", "people", "labels", "agreement")),
        *("history/", "settings/"),
    ]


def staff(job, number):
    """People who answer everything, one of them wrongly, and are then paused and appeal."""
    people = job.hire(number + 2)
    Pages(job).history(people, lambda who, t: job.wrong(t) if who is people[0] else job.truth[t])
    for person in people[:number]:
        job.post(f"annotators/{person.id}/pause/", {"note": MARKUP})
        person.quality(job.id, "appeal/", "POST", {"text": MARKUP})
    return people


def test_only_leads_get_in_and_only_with_a_token(start, visitor):
    job = start(gold=2)
    pages, annotator = Pages(job), job.hire()
    for path in addresses(job, annotator):
        assert annotator.get(pages.root + path).status_code == 403, path
        assert "/user/login" in visitor.get(pages.root + path).headers["location"], path
    for path in ("today/", "audit/", "insights/", f"tasks/{job.gold[0]}/votes/", "queue/"):
        assert annotator.get(job.api + path).status_code == 403, path
    change = {"group": "mode", "mode": "off"}
    assert annotator.post(pages.root + "settings/", data=change).status_code == 403
    no_token = job.lead.post(pages.root + "settings/", data=change, headers={"X-CSRFToken": ""})
    assert no_token.status_code == 403
    assert job.get()["mode"] == "control"


def test_queries_do_not_grow_with_the_project(start):
    def queries(size):
        job = start(tasks=4 * size, gold=2 * size)
        pages, paths = Pages(job), addresses(job, staff(job, size)[-1])
        job.post("audit/", {"size": size})
        job.add_tasks(size)
        pages.settled(*paths)
        counts = []
        for path in paths:
            with CaptureQueriesContext(connection) as captured:
                pages.get(path)
            counts.append(len(captured))
        return dict(zip(map(general, paths), counts, strict=True))

    def general(path):
        return re.sub(r"\d+", "N", path)

    small, large = queries(2), queries(4)
    # A preview tries the repair out, which rejudges each person who met that gold.
    del small["gold/N/repair/?how=retire"]
    assert {path: large[path] for path in small} == small


def test_what_people_write_stays_text(start):
    from crowdqc_django.models import Annotator, Project

    hostile = "&lt;img src=x onerror=alert(1)&gt;"
    job = start(tasks=0, form=config(hostile, "dog"))
    name = MARKUP.removesuffix('"')
    tasks = job.lead.import_tasks(job.id, [{"data": {"text": MARKUP}}] * 6)
    job.truth = dict(zip(tasks, [name, "dog"] * 3, strict=True))
    job.gold, job.tasks, job.wrong = tasks[:2], tasks[2:], lambda task: name
    job.post(
        "gold/",
        [{"task": t, "result": choice(job.truth[t]), "explanation": MARKUP} for t in job.gold],
    )
    people = staff(job, 1)
    Annotator.objects.filter(project=job.id).update(email=MARKUP)
    Project.objects.filter(pk=job.id).update(currency="<img x>", price=1)
    pages = Pages(job)
    shown = pages.settled(*addresses(job, people[0]), f"review/tasks/?by={people[0].id}")
    shown.append(Pages(job, people[0]).get("../standing/"))
    assert not [page for page in shown if "<img" in page]
    assert sum("&lt;img src=x" in page for page in shown) >= 15


@pytest.mark.parametrize(
    ("kind", "drawn"),
    [
        ("spans", "<mark"),
        *((kind, "<path") for kind in ("boxes", "points", "polygons", "masks")),
        *((kind, 'name="own:answer"') for kind in ("multichoice", "hierarchy", "number", "text")),
        *((kind, "1 vote") for kind in ("rating", "pairwise", "ranking", "collection")),
    ],
)
def test_a_vote_of_any_kind_is_shown_and_can_become_gold(start, kind, drawn):
    sample = sample_for(kind)
    job = start(tasks=0, form=sample.config, mode="observe", questions={"answer": {"kind": kind}})
    data, truth = sample.task(Random(0))
    result = Form.parse(sample.config, {"answer": QuestionSettings(kind)}).write(
        {"answer": truth}, data
    )
    (task,) = job.lead.import_tasks(job.id, [{"data": data, "annotations": [{"result": result}]}])
    pages = Pages(job)
    (page,) = pages.settled(f"review/tasks/{task}/")
    assert drawn in page
    option = re.search(r'name="option" value="(\w+)"[^>]* checked', page)[1]
    assert f"Task {task} is gold." in pages.post(f"review/tasks/{task}/", do="gold", option=option)


def test_audio_is_played_and_a_script_is_no_address(start):
    form = """<View><Audio name="clip" value="$clip"/>
        <Labels name="who" toName="clip"><Label value="Speech"/></Labels></View>"""
    job = start(tasks=0, form=form, mode="observe")
    value = {"start": 1.0, "end": 2.5, "labels": ["Speech"]}
    result = [{"id": "a", "from_name": "who", "to_name": "clip", "type": "labels", "value": value}]
    clips = ("/data/a.wav", "javascript:alert(1)")
    tasks = [{"data": {"clip": clip}, "annotations": [{"result": result}]} for clip in clips]
    paths = (f"review/tasks/{task}/" for task in job.lead.import_tasks(job.id, tasks))
    played, refused = Pages(job).settled(*paths)
    assert 'src="/data/a.wav"' in played and "1.0 s to 2.5 s" in played
    assert "javascript:" not in refused


def test_a_bad_address_gets_a_message(start):
    job = start()
    for path in ("people/999999/", "review/tasks/999999/", "review/?queue=x", "review/?skip=-1"):
        reply = job.lead.get(Pages(job).root + path)
        assert (reply.status_code, "cq-error" in reply.text) == (400, True), path
