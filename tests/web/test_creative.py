"""Outputs are collected in one project, reviewed in another, and the best become labels."""

from random import Random

import pytest

from crowdqc_django.models import Project
from crowdqc_django.services import jobs, projects
from crowdqc_plugin.simulation.samples import translation
from crowdqc_plugin.simulation.samples.translation import GRADES, SENTENCES, reviewed, translated
from servers import PASSWORD

FIRST, SECOND, *_ = SENTENCES
BEST, GOOD, POOR, WORST = SENTENCES[FIRST]


class Studio:
    def __init__(self, lead, style="grading", sentences=(FIRST,), people=5, **options):
        self.lead, self.rng = lead, Random(0)
        self.id = lead.create_project("Translation", translation.CONFIG)
        rows = [{"data": {"sentence": s, "client": "secret"}} for s in sentences]
        self.tasks = lead.import_tasks(self.id, rows)
        self.people = [lead.invite(f"person-{n}@example.com", PASSWORD) for n in range(people)]
        body = {"question": "answer", "style": style, **options}
        self.review = lead.quality(self.id, "creative/review/", "POST", body)["review"]["project"]

    def settle(self):
        for _ in range(5):
            for project in (self.id, self.review):
                jobs.finish(project)
            if not self.lead.quality(self.id, "creative/")["pending"]:
                return
        pytest.fail("The two projects keep waking each other.")

    def write(self, *texts):
        """The first people translate their next task. Gives the annotations' ids."""
        ids = []
        for person, text in zip(self.people, texts, strict=False):
            task = person.ask(self.id).json()["id"]
            ids.append(person.submit(task, translated(text)).json()["id"])
        self.settle()
        return ids

    def review_all(self, people=None):
        """Gives who was shown which task."""
        shown, before = [], None
        while len(shown) != before:
            before = len(shown)
            for person in people or self.people:
                if (task := person.ask(self.review).json()).get("id"):
                    assert person.submit(task["id"], reviewed(task["data"], self.rng)).is_success
                    shown.append((person, task))
            self.settle()
        return shown

    def rows(self, path):
        return self.lead.quality(self.id, path)["results"]

    def label(self):
        self.settle()
        return self.rows("labels/")[0]

    def results(self):
        self.settle()
        paths = ("labels/", "creative/outputs/", "creative/authors/", "creative/reviewers/")
        return [self.rows(path) for path in paths]

    def assert_equals_a_rebuild(self):
        before, made = self.results(), Project.objects.get(pk=self.review).tasks.count()
        projects.rebuild(self.id)
        projects.rebuild(self.review)
        assert self.results() == before
        assert Project.objects.get(pk=self.review).tasks.count() == made


def texts_in(task):
    return {value for name, value in task["data"].items() if name.startswith("review_")}


@pytest.mark.parametrize("style", ["grading", "comparison", "similarity"])
def test_the_best_output_becomes_the_label_and_nobody_sees_their_own(lead, style):
    studio, texts = Studio(lead, style, people=6), (WORST, BEST, POOR)
    studio.write(*texts)
    assert studio.people[3].ask(studio.id).json()["display_context"]["reason"] == "FINISHED"
    assert studio.label()["status"] == "unlabelled"

    shown = studio.review_all()
    own = dict(zip(studio.people, texts, strict=False))
    for person, task in shown:
        assert own.get(person) not in texts_in(task)
        assert {name for name in task["data"] if not name.startswith("review_")} == {"sentence"}
        assert "example.com" not in str(task)
    label = studio.label()
    assert (label["label"], label["votes"]) == (BEST, 3)
    assert label["status"] == ("agreed" if label["confidence"] >= 0.95 else "uncertain")
    assert label["confidence"] > 0.8
    assert label["details"] == {"authors": [studio.people[1].email], "reviews": len(shown)}
    assert studio.rows("creative/outputs/")[0]["text"] == BEST
    assert all(row["reviews"] for row in studio.rows("creative/outputs/"))
    assert studio.rows("creative/authors/")[0]["user"] == studio.people[1].id
    assert sum(row["reviews"] for row in studio.rows("creative/reviewers/")) == len(shown)
    studio.assert_equals_a_rebuild()


def test_reviewers_cannot_look_up_authors(lead):
    studio = Studio(lead)
    annotation, *_ = studio.write(BEST, POOR)
    reviewer, api = studio.people[3], "/api/crowdqc/projects"
    for path in (
        f"/api/annotations/{annotation}/",
        f"/api/tasks/{studio.tasks[0]}/",
        f"/api/projects/{studio.review}/export",
        f"{api}/{studio.id}/creative/outputs/",
        f"{api}/{studio.review}/creative/",
        f"/projects/{studio.id}/quality/creative/",
    ):
        assert reviewer.get(path).status_code == 403, path
    lead.quality(studio.id, "", "PATCH", {"mode": "observe"})
    assert reviewer.ask(studio.review).status_code == 404
    assert "on hold" in lead.quality(studio.id, "creative/")["warnings"][0]


def test_sides_are_shuffled_and_a_short_budget_reaches_every_task(lead):
    studio = Studio(lead, "comparison", [FIRST] * 24, people=3, outputs=2, budget=24)
    for _ in studio.tasks:
        for person, text in zip(studio.people, (BEST, WORST), strict=False):
            person.submit(person.ask(studio.id).json()["id"], translated(text))
    studio.settle()
    lefts = [task["data"]["review_left"] for _, task in studio.review_all()]
    assert len(lefts) == lead.quality(studio.review)["spent"] == 24
    assert set(lefts) == {BEST, WORST}
    assert {(row["label"], row["status"]) for row in studio.rows("labels/")} == {
        (BEST, "uncertain")
    }


def test_gold_tests_reviewers_but_never_on_their_own_work(lead):
    studio = Studio(lead)
    studio.write(BEST, WORST)
    rows = lead.fetch("GET", f"/api/tasks/?project={studio.review}")["tasks"]
    task = next(row for row in rows if row["data"]["review_output"] == BEST)
    gold = [{"task": task["id"], "result": reviewed(task["data"], Random(0))}]
    lead.quality(studio.review, "gold/", "POST", gold)
    lead.quality(studio.review, "", "PATCH", {"exam_size": 1, "exam_attempts": 1})
    author, careless = studio.people[0], studio.people[3]
    assert texts_in(author.ask(studio.review).json()) == {WORST}
    assert careless.ask(studio.review).json()["id"] == task["id"]
    careless.submit(task["id"], reviewed({"review_output": WORST}, Random(0)))
    assert careless.ask(studio.review).json()["display_context"]["reason"] == "PAUSED"


def test_an_edited_output_is_reviewed_afresh_and_a_deleted_one_is_replaced(lead):
    studio = Studio(lead)
    first, second, _ = studio.write(BEST, GOOD, POOR)
    studio.review_all()
    studio.people[0].fetch("PATCH", f"/api/annotations/{first}/", {"result": translated(WORST)})
    assert studio.label()["label"] != BEST
    assert {row["text"]: row["reviews"] for row in studio.rows("creative/outputs/")}[WORST] == 0
    assert not any(BEST in texts_in(task) for _, task in studio.review_all())
    assert studio.label()["label"] == GOOD

    lead.fetch("DELETE", f"/api/annotations/{second}/")
    assert studio.label()["label"] != GOOD
    assert studio.label()["confidence"] <= 2 / 3
    assert studio.people[3].ask(studio.id).json()["id"] == studio.tasks[0]
    studio.assert_equals_a_rebuild()


def test_pauses_withdraw_outputs_and_reviews_until_they_are_lifted(lead):
    studio = Studio(lead, outputs=2)
    studio.write(BEST, WORST)
    author, reviewer = studio.people[0], studio.people[2]
    studio.review_all([reviewer])
    before = studio.results()
    assert (studio.label()["label"], studio.label()["status"]) == (BEST, "uncertain")
    for project, person, after in (
        (studio.id, author, (WORST, "single", 0.5)),
        (studio.review, reviewer, (None, "unlabelled", None)),
    ):
        lead.quality(project, f"annotators/{person.id}/pause/", "POST", {})
        assert lead.quality(studio.id, "creative/")["pending"]
        assert tuple(map(studio.label().get, ("label", "status", "confidence"))) == after
        lead.quality(project, f"annotators/{person.id}/resume/", "POST", {})
        assert studio.results() == before


def test_a_review_leaves_the_source_pending_until_it_counts(lead):
    studio = Studio(lead)
    studio.write(BEST, WORST)
    task = studio.people[2].ask(studio.review).json()
    studio.people[2].submit(task["id"], reviewed(task["data"], Random(0)))
    assert lead.quality(studio.id)["pending"]
    jobs.finish(studio.review)
    assert lead.quality(studio.id)["pending"]
    jobs.finish(studio.id)
    assert studio.rows("labels/")[0]["details"]["reviews"] == 1


def test_the_same_text_is_one_output_that_none_of_its_authors_review(lead):
    studio = Studio(lead)
    studio.write(BEST, BEST, WORST)
    shown = studio.review_all(studio.people[:2])
    assert [texts_in(task) for _, task in shown] == [{WORST}] * 2
    assert sorted(len(row["authors"]) for row in studio.rows("creative/outputs/")) == [1, 2]


def test_a_lead_s_decision_ends_a_task_s_reviews(lead):
    studio = Studio(lead)
    studio.write(BEST, WORST)
    decision = {"action": "decide", "result": translated(GOOD)}
    lead.quality(studio.id, f"tasks/{studio.tasks[0]}/", "POST", decision)
    assert (studio.label()["label"], studio.label()["status"]) == (GOOD, "decided")
    assert studio.review_all() == []


def test_deleting_the_review_project_lets_the_lead_start_again(lead):
    studio = Studio(lead)
    studio.write(BEST, WORST)
    studio.review_all()
    lead.fetch("DELETE", f"/api/projects/{studio.review}/")
    jobs.work(studio.review, "quick")
    assert lead.quality(studio.id)["pending"]
    assert "reviews" not in (studio.label()["details"] or {})
    assert studio.rows("creative/outputs/") == []
    again = {"question": "answer", "style": "comparison"}
    studio.review = lead.quality(studio.id, "creative/review/", "POST", again)["review"]["project"]
    studio.settle()
    assert len(studio.review_all()) == 3


def test_deleting_the_source_closes_its_reviews_and_keeps_their_pay(lead):
    studio = Studio(lead)
    studio.write(BEST, WORST)
    studio.review_all(studio.people[:1])
    lead.fetch("DELETE", f"/api/projects/{studio.id}/")
    jobs.work(studio.id, "quick")
    jobs.finish(studio.review)
    assert studio.people[3].ask(studio.review).json()["display_context"]["reason"] == "FINISHED"
    assert lead.quality(studio.review)["spent"] == 1
    assert lead.quality(studio.review, "creative/")["serves"]["project"] is None
    assert lead.get(f"/projects/{studio.review}/quality/creative/").status_code == 200


def test_a_large_project_is_fed_too(lead, monkeypatch):
    studio = Studio(lead)
    monkeypatch.setattr("crowdqc_django.conf.large_project", lambda: -1)
    studio.settle()
    for person, text in zip(studio.people, (BEST, WORST), strict=False):
        person.submit(person.ask(studio.id).json()["id"], translated(text))
    jobs.work(studio.id, "quick")
    assert lead.quality(studio.id)["pending"]
    jobs.work(studio.id, "bulk")
    assert studio.people[2].ask(studio.review).is_success


def test_the_map_clusters_outputs_and_marks_the_best_of_each(lead):
    studio = Studio(lead, "similarity", outputs=4)
    studio.write(BEST, GOOD, POOR, WORST)
    studio.review_all()
    path = f"/api/crowdqc/projects/{studio.id}/creative/maps/{studio.tasks[0]}/"
    assert lead.get(path).status_code == 202
    studio.settle()
    columns = lead.fetch("GET", path)["map"]["columns"]
    cluster = dict(zip(columns["text"], columns["cluster"], strict=True))
    assert cluster.keys() == GRADES.keys() & SENTENCES[FIRST]
    assert cluster[BEST] != cluster[WORST]
    assert (columns["text"][0], sum(columns["best"])) == (BEST, len(set(cluster.values())))


def test_an_output_stays_text_on_the_lead_s_pages(lead):
    studio = Studio(lead, "similarity")
    studio.write("<i>one</i>", "<i>two</i>", "<i>three</i>")
    studio.review_all()
    home = f"/projects/{studio.id}/quality/creative/"
    for path in (home, f"{home}maps/{studio.tasks[0]}/"):
        lead.get(path)
        studio.settle()
        html = lead.get(path).text
        assert "&lt;i&gt;one" in html
        assert "<i>one" not in html


def test_reviewers_of_captions_get_the_uploaded_picture_and_nobody_else_does(lead):
    config = translation.CONFIG.replace("<Text ", "<Image ")
    project = lead.create_project("Captions", config)
    lead.post(f"/api/projects/{project}/import", files={"file": ("cat.png", b"a picture")})
    body = {"question": "answer", "style": "comparison"}
    review = lead.quality(project, "creative/review/", "POST", body)["review"]["project"]
    *authors, reviewer = (lead.invite(f"person-{n}@example.com", PASSWORD) for n in range(3))
    for author, caption in zip(authors, ("A cat", "A dog"), strict=True):
        author.submit(author.ask(project).json()["id"], translated(caption))
    jobs.finish(project)
    picture = reviewer.ask(review).json()["data"]["sentence"]
    assert reviewer.get(picture).content == lead.get(picture).content == b"a picture"
    assert authors[0].get(picture).status_code == 403
    assert reviewer.get(picture.replace("/sentence/", "/other/")).status_code == 403
    lead.quality(review, f"annotators/{reviewer.id}/pause/", "POST", {})
    assert reviewer.get(picture).status_code == 403


def test_a_named_lead_starts_a_review_and_leads_it(lead):
    project = translation.create(lead, "Translation")
    deputy = lead.invite("deputy@example.com", PASSWORD)
    lead.quality(project, "", "PATCH", {"leads": [deputy.id]})
    path = f"/api/crowdqc/projects/{project}/creative/review/"
    good = {"question": "answer", "style": "grading", "budget": 7}
    for bad in ({"question": "sentence"}, {"style": "exam"}, {"outputs": 1}, {"budget": -1}):
        assert deputy.post(path, json=good | bad).status_code == 400
    assert deputy.quality(project)["mode"] == "off"
    review = deputy.quality(deputy.fetch("POST", path, good)["review"]["project"])
    assert (review["mode"], review["budget"], review["leads"]) == ("control", 7, [deputy.id])
    assert "already" in deputy.post(path, json=good).json()["detail"]


def test_the_entry_exam_admits_those_who_know_the_words(lead):
    project = translation.create(lead, "Translation")
    state = lead.quality(project, "creative/exam/", "POST", {"field": "sentence"})
    exam = state["exam"]["project"]
    words = Project.objects.get(pk=exam).form.questions["known"].form_control.options()
    real = [word for word in words if word in " ".join(SENTENCES).lower()]
    papers = {"fluent": real[2:], "beginner": real[:4], "bluffer": words, "blank": []}
    outcomes = {}
    for name, ticked in papers.items():
        person = lead.invite(f"{name}@example.com", PASSWORD)
        assert "Entry exam: Translation" in person.ask(project).json()["detail"]
        answer = {"from_name": "known", "to_name": "advice", "type": "choices"}
        person.submit(person.ask(exam).json()["id"], [answer | {"value": {"choices": ticked}}])
        jobs.finish(exam)
        outcomes[name] = person.ask(project).status_code
    assert outcomes == {"fluent": 200, "beginner": 403, "bluffer": 403, "blank": 403}
    rows = lead.quality(project, "creative/candidates/")["results"]
    assert [row["email"].split("@")[0] for row in rows] == [
        "fluent",
        "beginner",
        "blank",
        "bluffer",
    ]
    lead.quality(project, f"annotators/{person.id}/resume/", "POST", {})
    assert person.ask(project).is_success
