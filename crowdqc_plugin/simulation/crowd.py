"""A simulated crowd that labels sample projects through a real server."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from crowdqc_plugin.answers import Label
from crowdqc_plugin.forms import Form
from crowdqc_plugin.simulation.member import Member
from crowdqc_plugin.simulation.samples import sample_for


@dataclass(frozen=True)
class Habit:
    care: float
    """The share of tasks that they look at."""
    seconds: float
    biased: bool = False
    """Whether they give one favourite answer when they do not look."""


HABITS = {
    "careful": Habit(0.95, 9),
    "sloppy": Habit(0.7, 4),
    "biased": Habit(0.65, 7, biased=True),
    "guessing": Habit(0, 1),
}


class SampleProject:
    """A kind's sample as a controlled project, made on the server unless it is already there."""

    def __init__(
        self, lead: Member, kind: str, title: str, tasks: int, gold: int, **settings: Any
    ) -> None:
        self.lead, self.sample, rng = lead, sample_for(kind), Random(kind)
        self.form = Form.parse(self.sample.config)
        made = [self.sample.task(rng) for _ in range(tasks + gold)]
        listed = lead.fetch("GET", "/api/projects/?page_size=100&include=id,title")["results"]
        found = [project["id"] for project in listed if project["title"] == title]
        self.id: int = found[0] if found else lead.create_project(title, self.sample.config)
        rows = lead.fetch("GET", f"/api/tasks/?project={self.id}&page_size={len(made)}&include=id")[
            "tasks"
        ]
        ids = sorted(row["id"] for row in rows) or lead.import_tasks(
            self.id, [{"data": d} for d, _ in made]
        )
        self.tasks: dict[int, tuple[dict[str, Any], Label]] = dict(zip(ids, made, strict=False))
        self.gold = rng.sample(ids, min(gold, len(ids)))
        if not rows:
            known = [{"task": t, "result": self.result(t, self.tasks[t][1])} for t in self.gold]
            lead.quality(self.id, "gold/", "POST", known)
            lead.quality(self.id, "", "PATCH", {"mode": "control", **settings})

    def result(self, task: int, label: Label) -> list[dict[str, Any]]:
        return self.form.write({"answer": label}, self.tasks[task][0])

    def visit(self, member: Member, habit: Habit, rng: Random) -> int | None:
        """Ask for a task and answer it. Gives its id, or None if there was none."""
        task = member.ask(self.id).json().get("id")
        if task not in self.tasks:
            return None
        data, truth = self.tasks[task]
        if rng.random() < habit.care:
            label = self.sample.careful(rng, data, truth)
        else:
            label = self.sample.careless(Random(member.email) if habit.biased else rng, data)
        seconds = habit.seconds * rng.lognormvariate(0, 0.3)
        member.submit(task, self.result(task, label), lead_time=seconds)
        return int(task)

    def open_tasks(self) -> int:
        return int(self.lead.quality(self.id, "tasks/?show=open&page_size=1")["count"])


def crowd_of(habits: Sequence[str]) -> dict[str, Habit]:
    """Addresses that say what each simulated annotator is."""
    return {
        f"{name}-{n}@simulated.example.com": HABITS[name] for n, name in enumerate(habits, start=1)
    }
