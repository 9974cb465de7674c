"""A small translation project in Chromium, from its creation through review to export."""

import csv
from random import Random

from playwright.sync_api import expect

from crowdqc_plugin.simulation.samples import translation
from crowdqc_plugin.simulation.samples.translation import GRADES, SENTENCES
from servers import LEAD, PASSWORD, wait_until


def hire(lead, role, number):
    return [lead.invite(f"{role}-{n}@simulated.example.com", PASSWORD) for n in range(number)]


def test_translations_are_graded_and_the_best_are_exported(server, open_as, screenshot):
    lead, title = server.lead(), "Graded translation"
    project, members = translation.create(lead, title), hire(lead, "translator", 5)
    page = open_as(LEAD)
    page.goto(f"/projects/{project}/quality/creative/")
    page.get_by_label("Outputs for each task").fill("4")
    page.get_by_label("Budget for reviews").fill("80")
    screenshot(page, "creative-start")
    page.get_by_role("button", name="Start the review").click()
    expect(page.get_by_text("No outputs yet")).to_be_visible()
    job = translation.set_up(lead, members[:4], title=title)

    person = open_as(members[4].email)
    for author in members[:2]:
        task = author.ask(project).json()
        text = SENTENCES[task["data"]["sentence"]][members.index(author)]
        author.submit(task["id"], translation.translated(text))
    wait_until(lambda: lead.quality(project, "creative/")["review"]["open"], what="review tasks")
    person.goto(f"/projects/{job.review_id}/data")
    expect(person.get_by_text("How good is this answer")).to_be_visible()
    shown = members[4].ask(job.review_id).json()["data"]["review_output"]
    expect(person.get_by_text(shown)).to_be_visible()
    assert members[0].email not in person.content()
    person.locator(".ant-rate-star").nth(round(GRADES[shown]) - 1).click()
    screenshot(person, "creative-grading-editor")
    with person.expect_response("**/annotations*"):
        person.get_by_test_id("bottombar-submit-button").click()
    person.close()
    assert lead.quality(job.review_id)["spent"] == 1

    job.finish(Random(0))
    page.reload()
    expect(page.get_by_text("of a budget of 80")).to_be_visible()
    screenshot(page, "creative-results")
    page.get_by_role("link", name="People", exact=True).click()
    expect(page.get_by_role("heading", name="Reviewers")).to_be_visible()
    page.get_by_role("heading", name="Reviewers").scroll_into_view_if_needed()
    screenshot(page, "creative-people")
    page.get_by_role("link", name="Creative work").click()
    page.get_by_role("link", name="Export the winners").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        exported = {int(row["task"]): row["label"] for row in csv.DictReader(file)}

    outputs = lead.quality(project, "creative/outputs/")["results"]
    assert exported == {row["task"]: row["text"] for row in outputs if row["best"]}
    assert len(exported) == len(SENTENCES)
    assert sum(GRADES[text] for text in exported.values()) / len(exported) > 4
    assert page.errors == person.errors == []


def test_a_pair_is_compared_and_mapped_in_the_dark(server, open_as, screenshot):
    lead = server.lead()
    project = lead.create_project("Mapped translation", translation.CONFIG)
    sentence = next(iter(SENTENCES))
    lead.import_tasks(project, [{"data": {"sentence": sentence}}])
    *members, reviewer = hire(lead, "writer", 5)
    job = translation.set_up(lead, members, "similarity", "Mapped translation")
    for member, text in zip(members, SENTENCES[sentence], strict=True):
        member.submit(member.ask(project).json()["id"], translation.translated(text))
    wait_until(lambda: not lead.quality(project, "creative/")["pending"], what="review tasks")

    person = open_as(reviewer.email, "Dark")
    person.goto(f"/projects/{job.review_id}/data")
    expect(person.get_by_text("Which answer is better?")).to_be_visible()
    data = reviewer.ask(job.review_id).json()["data"]
    for item in translation.reviewed(data, Random(0)):
        person.locator(f"input[name={item['value']['choices'][0]}]").check()
    screenshot(person, "creative-pair-editor")
    with person.expect_response("**/annotations*") as saved:
        person.get_by_test_id("bottombar-submit-button").click()
    assert len(saved.value.json()["result"]) == 2
    person.close()
    job.finish(Random(0))

    page = open_as(LEAD, "Dark")
    page.goto(f"/projects/{project}/quality/creative/")
    expect(page.get_by_text("Outputs, least certain")).to_be_visible()
    screenshot(page, "creative-results-dark")
    page.get_by_role("link", name="Map", exact=True).click()
    expect(page.get_by_role("row", name="Best of its cluster").first).to_contain_text(
        SENTENCES[sentence][0]
    )
    expect(page.get_by_role("img", name="Map of the outputs")).to_be_visible()
    screenshot(page, "creative-map-dark")
    assert page.errors == person.errors == []


def test_a_newcomer_is_sent_to_the_vocabulary_test(server, open_as, screenshot):
    lead = server.lead()
    project = translation.create(lead, "Screened translation")
    state = lead.quality(project, "creative/exam/", "POST", {"field": "sentence", "level": 0.1})
    (newcomer,) = hire(lead, "newcomer", 1)
    person = open_as(newcomer.email)
    person.goto(f"/projects/{project}/data")
    expect(person.get_by_text("Entry exam: Screened translation")).to_be_visible()
    person.goto(f"/projects/{state['exam']['project']}/data")
    for word in (
        "medianoche",
        "constipado",
        "actualmente",
        "documentos",
        "discutieron",
        "amarilla",
    ):
        person.locator(f"input[name={word}]").check()
    screenshot(person, "creative-exam-editor")
    person.get_by_test_id("bottombar-submit-button").click()
    wait_until(lambda: newcomer.ask(project).is_success, what="the exam to be marked")
    assert person.errors == []
