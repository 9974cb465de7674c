"""A lead's first week in the browser, with the crowd working through the API."""

import re

from playwright.sync_api import expect

from servers import LEAD
from team import Job


def test_a_leads_first_week(server, open_as):
    job = Job(server.lead(), tasks=6, mode="off")
    first, second, guesser = job.hire(3)
    tied, later = job.tasks[0], job.add_tasks(8)
    for task in job.tasks:
        job.answer(first, task, job.truth[task])
        job.answer(second, task, job.wrong(task) if task == tied else job.truth[task])
    gold = job.add_tasks(16)
    page = open_as(LEAD)

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click()

    def sees(text):
        expect(page.get_by_text(text).first).to_be_visible()

    def tab(name):
        press(name, "link")
        expect(page.get_by_role("heading", level=1)).to_contain_text(name)

    # Observe.
    page.goto(f"/projects/{job.id}/data")
    press("Quality", "link")
    press("Start observing")
    sees("Label Studio has 12 annotations on 30 tasks")

    # Make gold: one by keyboard, by mistake wrongly, and the rest from a file.
    press("Write gold", "link")
    sees(f"Task {gold[-1]}")
    page.keyboard.press("1")
    page.keyboard.press("g")
    sees(f"Task {gold[-1]} is gold.")
    tab("Gold")
    press("Import a file", "link")
    rows = "task_id,pet\n" + "".join(f"{task},{job.truth[task]}\n" for task in gold[:-1])
    file = {"name": "gold.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    page.get_by_label("Gold file").set_input_files(file)
    press("Preview")
    press("Import 15 gold tasks")
    sees("Balance of the 16 tests")

    # Review the tie, with names hidden at first.
    tab("Review")
    sees(f"Task {tied}")
    expect(page.get_by_text(first.email)).to_be_hidden()
    page.keyboard.press("n")
    sees(first.email)
    page.keyboard.press("1")
    page.keyboard.press("d")
    sees(f"Task {tied} is decided.")

    # Take control. A refused form says why, and keeps what was typed.
    tab("Set-up")
    sees("chance of a pause")
    page.get_by_label("Budget in labels").fill("200")
    page.get_by_label("Price of a label").fill("0.25")
    press("Take control")
    sees("crowdqc is in control")
    tab("Settings")
    page.get_by_label("Exam questions").fill("2")
    page.get_by_label("Attempts").fill("1")
    press("Save: Newcomers")
    sees("Saved.")
    page.get_by_label("Price of a label").fill("0")
    page.get_by_label("Budget in money").fill("30")
    press("Save: Budget")
    sees("needs a price for each label")
    expect(page.get_by_label("Budget in money")).to_have_value("30")

    # Handle a pause and its appeal.
    job.work(guesser, lambda task: "dog" if task == gold[-1] else job.wrong(task))
    guesser.quality(job.id, "appeal/", "POST", {"text": "I had <b>the keys</b> swapped."})
    job.lead.quality(job.id, f"annotators/{first.id}/", "PATCH", {"exempt": True})
    job.work(first, most=len(later))
    tab("Today")
    sees(f"{guesser.email} is paused and has appealed")
    sees("I had <b>the keys</b> swapped.")
    press("Resume")
    sees("can work again")
    tab("People")
    press(guesser.email, "link")
    sees("Gold that they missed")
    page.go_back()
    sees("Likely range")

    # Repair the wrong gold, undo that, and redo it.
    tab("Gold")
    press(f"Task {gold[-1]}", "link")
    sees("A gold task")
    page.keyboard.press("2")
    press("Correct to this")
    effect = page.get_by_role("status").filter(has_text="lift")
    expect(effect).to_contain_text(re.compile(r"\d labels? change"))
    press("Apply")
    sees("everyone is rescored")
    for answer in ("cat", "dog"):
        with page.expect_response(lambda reply: reply.request.redirected_from is not None):
            press("Undo the last change to its gold")
        expect(page.locator(".cq-option", has_text="Gold")).to_contain_text(answer)

    # Audit, then look at the insights.
    tab("Review")
    press("Random audit", "link")
    sees("Labels drawn by lot")
    page.get_by_label("Labels to draw").fill("1")
    press("Draw labels to check")
    sees("Is the label")
    page.keyboard.press("y")
    sees("Measured accuracy: 100.0%")
    tab("Insights")
    press("Work", "link")
    expect(page.locator("canvas").first).to_be_visible()

    # Export and pay.
    tab("Export")
    with page.expect_download() as download:
        press("Download labels")
    assert "decided" in download.value.path().read_text()
    tab("Pay")
    sees(first.email)
    assert page.errors == []
