"""What a lead does on the Quality pages, and through the API beside them."""

import json
import re
from datetime import timedelta

from django.db.models import F

from quality_pages import Pages
from team import config


def rightly(job):
    return lambda person, task: job.truth[task]


def test_today_names_the_paused_while_observing_and_resumes_them(start):
    job = start(mode="observe")
    pages, person = Pages(job), job.hire()
    job.post(f"annotators/{person.id}/pause/", {"note": "Wrong project."})
    assert all(text in pages.get() for text in (person.email, "Wrong project.", ">Resume<"))
    after = pages.post(f"people/{person.id}/", do="resume", back="https://elsewhere.example/")
    assert "can work again" in after and job.person(person)["status"] != "paused"


def test_single_answers_bring_a_priced_sample_to_label_twice(start):
    job = start(tasks=60, price="0.10", currency="EUR")
    pages, first = Pages(job), job.hire()
    pages.history([first], rightly(job))
    assert "50 labels, or 5.00 EUR" in pages.get()
    assert job.get("today/")["progress"]["expected_accuracy"] is None
    assert "50 tasks will get a second answer" in pages.post("setup/", do="label-twice", size=50)
    assert job.get("today/")["progress"]["second_opinions"] is None
    assert job.get(f"annotators/{first.id}/record/")["resting"] == 10
    assert job.post(f"annotators/{first.id}/relabel/") == {"tasks": 10}


def test_the_counts_add_up_to_label_studios(start):
    job = start(tasks=3, mode="observe")
    person, (first, second, third) = job.hire(), job.tasks
    for task, name in ((first, "cat"), (first, "dog"), (second, None), (third, "bird")):
        job.answer(person, task, name)
    (page,) = Pages(job).settled("setup/")
    assert "Label Studio has 4 annotations" in page
    parts = {"votes": 1, "replaced": 1, "skips": 1, "blank": 1, "imported": 0, "unread": 0}
    assert job.get("census/")["result"].items() >= parts.items()
    assert "is not one of its classes" in Pages(job).get(f"review/tasks/{third}/")


def test_the_audit_measures_only_what_was_drawn(start):
    job = start(tasks=12, gold=2)
    pages = Pages(job)
    pages.history(job.hire(2), rightly(job))
    pages.post("setup/", do="audit", size=10)
    drawn = job.get("audit/")["waiting"]
    assert len(drawn) == 10 and set(drawn) < set(job.tasks)
    for task in drawn:
        pages.post(f"review/tasks/{task}/", do="wrong" if task == drawn[0] else "right")
    measured = job.get("audit/")["measured"]
    assert [round(measured[n], 3) for n in ("accuracy", "low", "high")] == [0.9, 0.555, 0.997]
    chosen = min(set(job.tasks) - set(drawn))
    assert "was not drawn" in pages.post(f"review/tasks/{chosen}/", do="right")


def test_a_threshold_moves_split_labels_until_it_is_removed(start):
    job = start(tasks=12, gold=8, mode="observe")
    people, split = job.hire(3), job.tasks[0]
    Pages(job).history(people, lambda p, t: "dog" if (p, t) == (people[0], split) else job.truth[t])
    before = job.labels()
    asked = "thresholds/calibration/?question=pet&yes=dog&aim=miss_rate"
    job.get(asked), job.settle()
    assert job.get(asked)["result"]["miss_rate"] == 0
    job.post("thresholds/", {"question": "pet", "yes": "dog", "score": 0.2})
    after = job.labels()
    assert [task for task in after if after[task]["label"] != before[task]["label"]] == [split]
    assert after[split]["status"] == "uncertain" and after[split]["confidence"] < 0.5
    Pages(job).post("thresholds/", do="remove", question="pet")
    assert job.labels() == before


def test_gold_is_previewed_then_imported_once(start):
    job = start(tasks=3)
    pages, (first, second, _) = Pages(job), job.tasks
    file = {"file": ("gold.csv", f"task_id;pet\n{first};cat\n{second};cat or dog\n999999;dog\n")}
    assert "Import 2 gold tasks" in pages.post("gold/import/", file)
    assert job.rows("gold/") == []
    assert "Imported 2 gold tasks" in pages.post(pages.landed)
    mapping = json.dumps({"task_column": "task_id", "label_columns": {"pet": "pet"}})
    again = job.lead.post(
        job.api + "gold/import/", files=file, data={"commit": 1, "mapping": mapping}
    )
    assert (again.json()["counts"], again.json()["saved"]) == ({"unchanged": 2, "unmatched": 1}, 0)
    assert [len(row["accepted"]) for row in job.rows("gold/")] == [1, 2]


def test_settings_are_typed_as_percentages_and_show_their_risk(start):
    job = start(gold=4)
    pages = Pages(job)

    def to_catch(page):
        return int(re.search(r"after <b>(\d+) gold", page)[1])

    assert to_catch(pages.get("settings/?pause_risk=10")) < to_catch(pages.get("settings/"))
    assert job.get()["pause_risk"] == 0.01
    pages.post("settings/", group="pausing", pause_risk="2.5", pause_level="85")
    assert "Risk of a wrong pause" in pages.post("settings/", group="pausing", pause_risk="90")
    pages.post("settings/", group="costs", cost0="5", cost1="1")
    pages.post("settings/", group="questions", **{"q0-scored": "on", "q0-method": "majority"})
    pages.post("settings/", group="leads", leads=[(colleague := job.hire()).id])
    wanted = {
        "pause_risk": 0.025,
        "pause_level": 0.85,
        "mistake_costs": {"cat": {"dog": 5}},
        "questions": {"pet": {"method": "majority"}},
        "leads": [colleague.id],
    }
    assert {name: job.get()[name] for name in wanted} == wanted
    assert "Risk of a wrong pause: 1% → 2.5%" in pages.get("history/")


def test_a_renamed_class_is_offered_for_mapping(start):
    from projects.models import Project as HostProject

    job = start(gold=2)
    pages = Pages(job)
    HostProject.objects.filter(pk=job.id).update(label_config=config("kitten", "dog"))
    assert "“cat” is no longer a class of pet" in pages.get()
    pages.get("gold/"), pages.get(f"review/tasks/{job.gold[0]}/")
    pages.post("settings/", group="map", question="pet", old="cat", new="kitten")
    assert "no longer a class" not in pages.get()
    assert {row["state"] for row in job.rows("gold/")} == {"active"}


def test_uploaded_attributes_reach_the_insights(start):
    job = start(tasks=30, gold=10, mode="observe")
    pages, people = Pages(job), job.hire(6)
    pages.history(people, lambda p, t: job.wrong(t) if t % 20 < people.index(p) else job.truth[t])
    table = "email,years\n" + "".join(f"{p.email},{9 - n}\n" for n, p in enumerate(people))
    assert "attributes are saved" in pages.post(
        "insights/?topic=people", {"file": ("a.csv", table)}
    )
    job.settle()
    assert "years" in json.dumps(job.get("insights/")["result"])


def test_no_answer_moves_an_annotators_standing(start):
    from crowdqc_django.models.workspace import TrustPoint

    job = start(tasks=40, gold=12)
    person = job.hire()
    own = Pages(job, person)
    Pages(job).history([person, *job.hire(2)], rightly(job), job.tasks[:22])
    assert "No figures yet" in own.get("../standing/")
    TrustPoint.objects.update(at=F("at") - timedelta(hours=2))
    before = own.get("../standing/"), person.quality(job.id, "standing/")
    assert "22 answers" in before[0]
    for _ in range(4):
        job.work(person, job.wrong, most=1)
        job.settle()
        assert (own.get("../standing/"), person.quality(job.id, "standing/")) == before
    assert job.person(person)["gold_seen"] > 0


def test_a_lead_picks_or_types_an_answer_that_nobody_gave(start):
    form = config("A or B", "[1]", "007").replace(
        "</View>", '<Number name="legs" toName="text"/></View>'
    )
    job = start(tasks=3, form=form, mode="observe")
    pages = Pages(job)
    job.settle()
    for task, name in zip(job.tasks, ("A or B", "[1]", "007"), strict=True):
        typed = {"do": "decide", "option": "own", "own:pet": name}
        assert "cq-error" in pages.post(f"review/tasks/{task}/", **typed, **{"own:legs": "some"})
        assert "is decided" in pages.post(f"review/tasks/{task}/", **typed, **{"own:legs": "4"})
        job.settle()
        labels = {row["question"]: row["label"] for row in job.rows(f"labels/?task={task}")}
        assert labels == {"pet": name, "legs": 4}


def test_earlier_answers_pause_people_only_once_the_lead_confirms(start):
    job = start(tasks=2, gold=24, mode="observe")
    pages, people = Pages(job), job.hire(4)
    pages.history(people, lambda p, t: job.wrong(t) if p is people[0] else job.truth[t])
    (page,) = pages.settled("setup/")
    assert people[0].email in page and "pause 1 person" in page
    pages.post("setup/", do="control", price="0")
    assert job.person(people[0])["status"] != "paused"
    pages.post("setup/", do="confirm-history")
    assert [job.person(p)["status"] == "paused" for p in people] == [True, False, False, False]
