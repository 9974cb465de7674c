import csv
import json
import random
import re
import shutil
import socket
import sys

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

from crowdqc_plugin import client
from crowdqc_plugin.cli import main

MARKUP = "</script><img src=x onerror=alert(1)>"
CLASSES = ["cat", MARKUP]


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """Runs the command in `tmp_path`, and gives its exit code and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["crowdqc", "audit", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def annotation(author, **choices):
    result = [
        {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": [choice]}}
        for name, choice in choices.items()
    ]
    return {"completed_by": author, "result": result}


@pytest.fixture
def export(tmp_path):
    """A simulated export of 60 tasks, each answered by six people, of whom the last guesses."""
    draw, tasks = random.Random(0), []
    for task in range(60):
        answers = [
            annotation(
                {"id": person, "email": f"{MARKUP}{person}"},
                pet=CLASSES[task % 2]
                if draw.random() < 0.9 * (person < 5)
                else draw.choice(CLASSES),
            )
            | {
                "lead_time": draw.uniform(2, 20),
                "created_at": f"2026-03-02T{9 + person:02}:{task:02}Z",
            }
            for person in range(6)
        ]
        tasks.append({"id": task, "data": {"text": MARKUP}, "annotations": answers})
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    write_rows(
        tmp_path / "gold.csv", [("task", "label"), *((t, CLASSES[t % 2]) for t in range(14))]
    )


def sections_of(path):
    page = html.parse(path)
    return {s.get("data-cq-section"): s.text_content() for s in page.xpath("//*[@data-cq-section]")}


def test_the_report_opens_with_a_summary_and_covers_every_topic(audit, export, tmp_path):
    code, out, err = audit("export.json", "--output", "audit.html", "--price", "0.05")
    assert (code, out) == (0, "")
    assert "1 person at risk" in err
    sections = sections_of(tmp_path / "audit.html")
    assert next(iter(sections)) == "summary"
    assert set(sections) >= {"people", "doubtful", "agreement", "timeline", "pareto", "savings"}
    assert "A final label costs 0.30." in sections["pace"]
    assert "Money saved" in sections["savings"]


def test_json_gives_scripts_the_numbers(audit, export):
    found = json.loads(audit("export.json", "--json")[1])
    assert (found["report"], found["tasks"], found["answers"]) == ("report.html", 60, 360)
    assert [p["name"] for p in found["people"] if p["status"] == "at_risk"] == [f"{MARKUP}5"]
    (question,) = found["questions"]
    assert sum(question["statuses"].values()) == 60
    assert question["answers_needed"] < question["answers"]


def test_in_a_browser_the_report_draws_its_charts_and_runs_no_users_text(audit, export, tmp_path):
    audit("export.json", "--gold", "gold.csv")
    address, complaints, requests = (tmp_path / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        drawn = page.eval_on_selector_all(
            "canvas", "all => all.map(c => Boolean(Chart.getChart(c)))"
        )
        assert len(drawn) >= 9
        assert all(drawn)
        assert page.locator("img").count() == 0
        assert page.get_by_role("rowheader", name=f"{MARKUP}5").first.is_visible()
    assert (complaints, requests) == ([], [address])


def test_one_submit_that_answers_two_questions_is_one_answer(audit, tmp_path):
    answers = [annotation(1, pet="cat", size="big"), annotation(2, size="small")]
    (tmp_path / "export.json").write_text(json.dumps([{"id": 1, "annotations": answers}]))
    found = json.loads(audit("export.json", "--json")[1])
    assert found["answers"] == 2
    assert {q["name"]: q["answers"] for q in found["questions"]} == {"pet": 1, "size": 2}


def test_imported_answers_earn_no_trust(audit, tmp_path):
    tasks = [
        {
            "id": task,
            "annotations": [annotation(who, pet=CLASSES[task % 2]) for who in (1, 2, None)],
        }
        for task in range(30)
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    people = json.loads(audit("export.json", "--json")[1])["people"]
    assert [p["name"] for p in people if p["trust"] is None] == ["(imported)"]


def test_a_tiny_table_says_what_it_cannot_show(audit, tmp_path):
    write_rows(tmp_path / "tiny.csv", [("task", "worker", "label"), (1, "a", "cat")])
    assert audit("tiny.csv")[0] == 0
    assert "No task has two answers yet" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("when", [1.7e15, -1e300])
def test_times_that_are_no_dates_are_unknown(audit, tmp_path, when):
    rows = [("task", "worker", "label", "submitted", "seconds"), (1, "a", "cat", when, 1e300)]
    write_rows(tmp_path / "odd.csv", rows)
    assert audit("odd.csv")[0] == 0
    assert sections_of(tmp_path / "report.html").keys().isdisjoint({"timeline", "pace"})


def test_attributes_are_matched_to_people_and_read_as_they_were_saved(audit, export, tmp_path):
    rows = [f"{MARKUP}{person};{'AB'[person % 2]};{person},5" for person in (0, 1, 2, 3, 4, 5, 9)]
    (tmp_path / "people.csv").write_text("\n".join(["Email;Team;Years", *rows]))
    code, _, err = audit("export.json", "--attributes", "people.csv")
    assert code == 0
    assert "names people who gave no answer" in err
    sections = sections_of(tmp_path / "report.html")
    assert "Shares by Team" in sections["groups"]
    assert "Shares by Years" not in sections["groups"]
    assert "Years" in sections["regression"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("name", "team"), ("a", "x")], "needs a column named worker or email"),
        ([("worker", "team"), ("z", "x")], "names nobody who answered, such as a"),
        ([("worker", "team"), ("a", "x"), ("a", "y")], "row 3, column worker: a already has a row"),
    ],
)
def test_unusable_attributes_get_a_message_with_the_cause(audit, tmp_path, rows, cause):
    write_rows(tmp_path / "tiny.csv", [("task", "worker", "label"), (1, "a", "cat")])
    write_rows(tmp_path / "people.csv", rows)
    code, _, err = audit("tiny.csv", "--attributes", "people.csv")
    assert code == 2
    assert cause in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "either an export file, or both --url and --project"),
        (("export.json", "--project", "1"), "either an export file"),
        (("missing.json",), "missing.json"),
        (("export.json", "--price", "-1"), "--price must be 0 or more"),
        (("export.json", "--output", "export.json"), "Cannot write export.json"),
        (("export.json", "--output", "nowhere/report.html"), "Cannot write"),
    ],
)
def test_a_failed_run_names_its_cause_and_changes_no_file(
    audit, export, tmp_path, arguments, cause
):
    (tmp_path / "report.html").write_text("An earlier report")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, _, err = audit(*arguments)
    assert code == 2
    assert cause in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_unreachable_server_has_its_own_exit_code(audit, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0123abcd")
    monkeypatch.setattr(client, "RETRY_DELAYS", (0, 0, 0))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        code, out, _ = audit("--url", url, "--project", "1", "--json")
    assert code == 3
    assert re.match(f"Cannot reach {url}: .* refused", json.loads(out)["error"])


def test_help_shows_an_example(audit):
    code, out, _ = audit("--help")
    assert code == 0
    assert "crowdqc audit export.json" in out
