"""Labels, votes and snapshots as files."""

import csv
import io
import json
import subprocess
import tracemalloc

import pandas as pd
import pytest
from label_studio_sdk.converter import Converter
from PIL import Image

from crowdqc_django.exports import labels
from crowdqc_django.exports.sources import Source
from crowdqc_django.models import Project
from crowdqc_django.services import jobs
from crowdqc_plugin.simulation.crowd import SampleProject
from servers import CROWDQC
from team import choice, config

FORMULA = '=HYPERLINK("x")'


def download(job, path, **options):
    response = job.lead.get(job.api + path, params=options)
    assert response.status_code == 200, response.text
    return response.text


def table(job, path="export/labels/", **options):
    return list(csv.DictReader(io.StringIO(download(job, path, **options))))


def lines(job, path="export/labels/", **options):
    return list(map(json.loads, download(job, path, type="jsonl", **options).splitlines()))


@pytest.fixture
def job(start):
    """Tasks with three votes for cat, a tie, gold, a decision, and nothing."""
    job = start(tasks=0, mode="observe")
    data = [{"data": {"text": "A pet", "sku": sku}} for sku in ("007", FORMULA, "c", "d", "é")]
    job.tasks = job.lead.import_tasks(job.id, data)
    job.people = job.hire(3)
    for person in job.people:
        job.answer(person, job.tasks[0], "cat")
    job.answer(job.people[0], job.tasks[1], "cat")
    job.answer(job.people[1], job.tasks[1], "dog")
    job.make_gold({job.tasks[2]: "dog"})
    job.post(f"tasks/{job.tasks[3]}/", {"action": "decide", "result": choice("cat")})
    job.settle()
    return job


def test_each_task_has_one_row_with_its_own_id_and_the_published_label(job):
    published, rows = job.labels(), lines(job, id_field="sku")
    assert [row["data.sku"] for row in rows] == ["007", FORMULA, "c", "d", "é"]
    assert [row["status"] for row in rows][1:] == ["tie", "gold", "decided", "unlabelled"]
    for row in rows:
        for name in ("label", "confidence", "votes", "status"):
            assert row[name] == published[row["task"]][name]
    assert sum(rows[0]["probabilities"].values()) == pytest.approx(1, abs=0.002)

    sheet = table(job, id_field="sku")
    assert [row["data.sku"] for row in sheet] == ["007", f"'{FORMULA}", "c", "d", "é"]
    assert float(sheet[0]["p(cat)"]) == rows[0]["probabilities"]["cat"]
    assert [(row["p(cat)"], row["p(dog)"]) for row in sheet[2:]] == [
        ("0.0", "1.0"),
        ("1.0", "0.0"),
        ("", ""),
    ]
    settled = [row["task"] for row in rows if row["status"] in ("agreed", "gold", "decided")]
    assert [row["task"] for row in lines(job, settled=True)] == settled


def test_a_wrong_option_is_refused_with_its_cause(job, start):
    elsewhere = start(tasks=1).post("snapshots/", {"name": "Theirs"})["id"]
    for query, status, cause in [
        ("id_field=SKU", 400, "They have sku, text"),
        ("type=xlsx", 400, "type"),
        ("pseudonym=true", 400, "no such field"),
        (f"snapshot={elsewhere}", 404, "no snapshot"),
    ]:
        response = job.lead.get(f"{job.api}export/labels/?{query}")
        assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_several_questions_share_a_row(start):
    rating = '<Rating name="stars" toName="text"/></View>'
    job = start(tasks=1, mode="observe", form=config().replace("</View>", rating))
    stars = {"from_name": "stars", "to_name": "text", "type": "rating", "value": {"rating": 4}}
    job.hire().submit(job.tasks[0], [*choice("dog"), stars])
    job.settle()
    (row,) = lines(job)
    assert (row["pet.label"], row["stars.label"]) == ("dog", 4)
    votes = lines(job, "export/votes/")
    assert [(v["question"], v["label"]) for v in votes] == [("pet", "dog"), ("stars", 4)]


def test_label_studio_json_imports_again_and_makes_no_ground_truth(job, start):
    exported = json.loads(download(job, "export/labels/", type="label_studio"))
    copy = start(tasks=0, mode="observe")
    tasks = copy.lead.import_tasks(copy.id, exported)
    stored = [copy.lead.fetch("GET", f"/api/tasks/{task}/") for task in tasks]
    assert [task["data"] for task in stored] == [task["data"] for task in exported]
    assert [a["ground_truth"] for task in stored for a in task["annotations"]] == [False] * 3
    assert [row["label"] for row in copy.labels().values()] == ["cat", None, "dog", "cat", None]
    assert copy.post("gold/adopt/", {"source": "ground_truth"}) == []


def converted(start, tmp_path, form, tasks, result, target):
    """Two people give the same result on the first task, and nobody answers the second."""
    job = start(tasks=0, mode="observe", form=form)
    first, _ = job.lead.import_tasks(job.id, [{"data": data} for data in tasks])
    for person in job.hire(2):
        person.submit(first, [result]).raise_for_status()
    job.settle()
    path = tmp_path / "labels.json"
    path.write_text(download(job, "export/labels/", type="label_studio"))
    converter = Converter(form, str(tmp_path), download_resources=False)
    converter.convert(str(path), str(tmp_path / "out"), target, is_dir=False)
    return tmp_path / "out"


def test_label_studio_json_converts_to_coco(start, tmp_path):
    Image.new("RGB", (200, 100)).save(picture := tmp_path / "toy.png")
    form = (
        '<View><Image name="image" value="$image"/><RectangleLabels name="toys" toName="image">'
        '<Label value="ball"/><Label value="kite"/></RectangleLabels></View>'
    )
    box = {"x": 10, "y": 20, "width": 30, "height": 40, "rotation": 0, "rectanglelabels": ["kite"]}
    result = {"id": "a", "from_name": "toys", "to_name": "image", "type": "rectanglelabels"}
    result |= {"value": box, "original_width": 200, "original_height": 100}
    out = converted(start, tmp_path, form, [{"image": str(picture)}] * 2, result, "COCO")
    coco = json.loads((out / "result.json").read_text())
    (found,) = coco["annotations"]
    assert found["bbox"] == pytest.approx([20, 20, 60, 40])
    assert coco["categories"][found["category_id"]]["name"] == "kite"
    assert len(coco["images"]) == 1


def test_label_studio_json_converts_to_conll(start, tmp_path):
    form = (
        '<View><Text name="text" value="$text"/><Labels name="names" toName="text">'
        '<Label value="City"/></Labels></View>'
    )
    span = {"start": 7, "end": 16, "text": "Cape Town", "labels": ["City"]}
    result = {"id": "a", "from_name": "names", "to_name": "text", "type": "labels", "value": span}
    tasks = [{"text": "Fly to Cape Town"}, {"text": "Nobody read Oslo"}]
    out = converted(start, tmp_path, form, tasks, result, "CONLL2003")
    tokens = [line.split() for line in (out / "result.conll").read_text().splitlines()[1:] if line]
    assert [(t[0], t[-1]) for t in tokens] == [
        ("Fly", "O"),
        ("to", "O"),
        ("Cape", "B-City"),
        ("Town", "I-City"),
    ]


def aggregated(job, tmp_path, style, *options, **query):
    votes, output = tmp_path / f"votes.{style}", tmp_path / "labels.csv"
    votes.write_text(download(job, "export/votes/", type=style, **query))
    subprocess.run([*CROWDQC, "aggregate", votes, "--output", output, *options], check=True)
    return pd.read_csv(output)


@pytest.mark.parametrize("style", ["csv", "jsonl"])
def test_crowdqc_aggregate_reads_the_votes(job, tmp_path, style):
    again = aggregated(job, tmp_path, style, id_field="sku")
    assert (list(again.task), list(again.votes)) == (job.tasks[:2], [3, 2])
    assert (again.label[0], again.status[1]) == ("cat", "tie")


def test_crowdqc_aggregate_reads_pairwise_votes(start, tmp_path):
    form = (
        '<View><Text name="a" value="$a"/><Text name="b" value="$b"/>'
        '<Pairwise name="better" toName="a,b"/></View>'
    )
    job = start(tasks=0, mode="observe", form=form)
    (task,) = job.lead.import_tasks(job.id, [{"data": {"a": "tea", "b": "coffee"}}])
    item = {"from_name": "better", "to_name": "better", "type": "pairwise"}
    job.hire().submit(task, [item | {"value": {"selected": "right"}}])
    scores = aggregated(job, tmp_path, "csv", "--kind", "pairwise")
    assert list(scores.sort_values("score")["item"]) == ["tea", "coffee"]


def test_pseudonyms_are_stable_and_give_nobody_away(job):
    job.post(f"annotators/{job.people[0].id}/pause/")
    named = table(job, "export/votes/")
    assert {v["worker"] for v in named if v["paused"] == "true"} == {job.people[0].email}
    text = download(job, "export/votes/", pseudonyms=True)
    assert text == download(job, "export/votes/", pseudonyms=True)
    assert "@" not in text and "submitted" not in text
    hidden = table(job, "export/votes/", pseudonyms=True)
    pairs = {(a["worker"], b["worker"]) for a, b in zip(named, hidden, strict=True)}
    assert len(pairs) == len({alias for _, alias in pairs}) == 3


def test_a_snapshot_never_changes_and_its_diff_says_what_did(job):
    first = job.post("snapshots/", {"name": "Monday"})["id"]
    today = {s: download(job, "export/labels/", type=s, id_field="sku") for s in labels.STYLES}
    agreed, tied, gold, decided, empty = job.tasks
    assert table(job, f"snapshots/{first}/diff/") == []

    job.post(f"tasks/{agreed}/", {"action": "decide", "result": choice("cat")})
    job.post(f"tasks/{decided}/", {"action": "decide", "result": choice("dog")})
    job.answer(job.people[0], empty, "dog")
    job.lead.fetch("DELETE", f"/api/tasks/{tied}/")
    job.settle()
    second = job.post("snapshots/", {"name": "Tuesday"})["id"]
    changes = [(agreed, "status"), (tied, "removed"), (decided, "changed"), (empty, "added")]
    for against in ("", second):
        found = lines(job, f"snapshots/{first}/diff/", against=against)
        assert [(row["task"], row["change"]) for row in found] == changes

    job.lead.fetch("PATCH", f"/api/projects/{job.id}/", {"label_config": config("cat", "dog", "x")})
    job.settle()
    for style, text in today.items():
        assert download(job, "export/labels/", type=style, id_field="sku", snapshot=first) == text

    assert "already" in job.lead.post(f"{job.api}snapshots/", json={"name": "Monday"}).text
    job.lead.fetch("DELETE", f"{job.api}snapshots/{first}/")
    assert [row["name"] for row in job.rows("snapshots/")] == ["Tuesday"]


def test_the_page_and_the_file_say_when_results_are_behind(job):
    def behind():
        header = job.lead.get(f"{job.api}export/labels/").headers["Crowdqc-Pending"]
        page = job.lead.get(f"/projects/{job.id}/quality/export/").text
        return header != "0", "Results are behind" in page

    assert behind() == (False, False)
    job.answer(job.people[2], job.tasks[1], "dog")
    assert behind() == (True, True)


def test_memory_does_not_grow_with_the_project(start):
    from tasks.models import Task

    job = start(tasks=0, mode="observe")

    def peak_after_adding(count):
        Task.objects.bulk_create(Task(project_id=job.id, data={"text": "x"}) for _ in range(count))
        tracemalloc.start()
        for _ in labels.labels_file(Source(Project.objects.get(pk=job.id)), "csv").chunks:
            pass
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_after_adding(6000) * 1.2 > peak_after_adding(6000)


@pytest.mark.parametrize(
    "kind", ["multichoice", "hierarchy", "number", "pairwise", "ranking", "masks", "text"]
)
def test_the_consensus_of_other_kinds_is_read_back_as_the_same_label(lead, kind):
    project = SampleProject(lead, kind, kind, tasks=2, gold=0, mode="observe")
    for task, (_, truth) in project.tasks.items():
        lead.submit(task, project.result(task, truth)).raise_for_status()
    jobs.finish(project.id)
    exported = lead.quality(project.id, "export/labels/?type=label_studio")
    assert len(exported) == 2
    for task in exported:
        again = project.form.read(task["annotations"][0]["result"], task["data"]).labels["answer"]
        assert project.form.questions["answer"].matches(again, project.tasks[task["id"]][1])
