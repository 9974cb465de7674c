"""An annotator in the real editor."""

from playwright.sync_api import expect

from crowdqc_plugin.simulation.crowd import SampleProject
from servers import LEAD, PASSWORD, wait_until
from team import Job


def submit(page):
    with page.expect_response(lambda response: "id=next_task" in response.url) as following:
        page.get_by_test_id("bottombar-submit-button").click()
    return following.value.json()


def open_stream(page, project):
    with page.expect_response(lambda response: "id=next_task" in response.url) as first:
        page.goto(f"/projects/{project}/data")
    return first.value.json()


def test_failing_gold_shows_a_notice_and_the_lead_sees_why_and_resumes(server, open_as, screenshot):
    job = Job(server.lead(), tasks=60, gold=20)
    person = job.hire()
    page = open_as(person.email)
    task = open_stream(page, job.id)
    expect(page.get_by_role("link", name="Your standing")).to_be_visible()
    expect(page.get_by_role("link", name="Settings")).to_be_hidden()
    screenshot(page, "stream")
    place = 0
    while "id" in task:
        place += 1
        expect(page.locator(".lsf-current-task")).to_have_text(f"{task['id']}{place} of {place}")
        page.get_by_role("checkbox", name=job.wrong(task["id"])).click()
        task = submit(page)

    notice = page.get_by_role("dialog", name="Your work is paused")
    reason = job.person(person)["pause_reason"]
    expect(notice).to_contain_text(reason)
    expect(page.get_by_text("No More Tasks")).to_have_count(0)
    notice.get_by_role("textbox").fill("I mixed up 1 and 2.")
    notice.get_by_role("button", name="Send appeal").click()
    expect(notice).to_contain_text("has been sent")
    screenshot(page, "paused")

    lead = open_as(LEAD)
    lead.goto(f"/projects/{job.id}/data")
    lead.get_by_role("link", name="Quality").click()
    for text in (person.email, reason, "I mixed up 1 and 2."):
        expect(lead.get_by_text(text).first).to_be_visible()
    lead.get_by_role("button", name="Resume").first.click()
    wait_until(lambda: not job.person(person)["pause"])

    assert "id" in open_stream(page, job.id)
    assert page.errors == []


def test_practice_explains_and_the_end_of_the_budget_says_so(server, open_as):
    job = Job(server.lead(), tasks=3, budget=1)
    job.make_gold({job.tasks[0]: "cat"}, practice=True, explanation="<b>It purrs.</b>")
    page = open_as(job.hire().email)
    open_stream(page, job.id)
    page.get_by_role("checkbox", name="dog").click()
    page.get_by_test_id("bottombar-submit-button").click()
    expect(page.get_by_role("dialog")).to_contain_text("<b>It purrs.</b>")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("dialog", name="The budget is spent")).to_be_visible()
    assert page.errors == []


def start_sample(server, open_as, kind):
    lead = server.lead()
    project = SampleProject(lead, kind, f"Drawn {kind}", tasks=1, gold=0)
    page = open_as(lead.invite(f"{kind}@example.com", PASSWORD).email)
    task = open_stream(page, project.id)["id"]

    def label():
        wait_until(lambda: not lead.quality(project.id)["pending"])
        return lead.quality(project.id, "labels/")["results"][0]["label"]

    return page, project.form.questions["answer"], *project.tasks[task], label


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.mouse.up()
    # The editor takes two quick presses for a double click.
    page.wait_for_timeout(500)


def test_boxes_drawn_in_the_editor_match_the_truth(server, open_as, screenshot):
    page, question, _, truth, label = start_sample(server, open_as, "boxes")
    canvas = page.locator(".konvajs-content")
    expect(canvas).to_be_visible()
    wait_until(lambda: canvas.bounding_box()["width"] > 100)
    for box in truth:
        page.locator(".lsf-label", has_text=box["label"]).click()
        frame = canvas.bounding_box()
        scale = frame["width"] / box["image"][0]
        x, y = frame["x"] + box["x"] * scale, frame["y"] + box["y"] * scale
        drag(page, (x, y), (x + box["width"] * scale, y + box["height"] * scale))
    screenshot(page, "boxes")
    submit(page)
    assert len(label()) == len(truth) > 0
    assert question.matches(label(), truth)


def test_spans_marked_in_the_editor_match_the_truth(server, open_as, screenshot):
    page, question, _, truth, label = start_sample(server, open_as, "spans")
    edges = """([start, end]) => {
      const text = document.querySelector(".lsf-htx-richtext");
      const walk = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
      const range = document.createRange();
      for (let node, at = 0; (node = walk.nextNode()); at += node.length) {
        if (start >= at && start < at + node.length) range.setStart(node, start - at);
        if (end > at && end <= at + node.length) range.setEnd(node, end - at);
      }
      const parts = [...range.getClientRects()], first = parts[0], last = parts.at(-1);
      const middle = (part) => part.top + part.height / 2;
      return [[first.left + 1, middle(first)], [last.right - 1, middle(last)]];
    }"""
    for span in truth:
        page.locator(".lsf-label", has_text=span["label"]).click()
        drag(page, *page.evaluate(edges, [span["start"], span["end"]]))
    screenshot(page, "spans")
    submit(page)
    assert len(label()) == len(truth) > 0
    assert question.matches(label(), truth)
