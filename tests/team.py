"""A project with its lead and annotators, driven through HTTP, in this process or on a server."""

from itertools import count
from uuid import uuid4

from servers import PASSWORD, wait_until

CLASSES = ("cat", "dog")


def config(*classes):
    choices = "".join(f'<Choice value="{name}"/>' for name in classes or CLASSES)
    question = f'<Choices name="pet" toName="text">{choices}</Choices>'
    return f'<View><Text name="text" value="$text"/>{question}</View>'


def choice(name, question="pet"):
    return [
        {"from_name": question, "to_name": "text", "type": "choices", "value": {"choices": [name]}}
    ]


def other(name):
    return CLASSES[name == CLASSES[0]]


class Job:
    """`truth` gives each task's class. The first `gold` tasks are gold."""

    def __init__(self, lead, tasks=10, gold=0, catch_up=None, form=None, **settings):
        self.lead, self._catch_up, self._numbers = lead, catch_up, count()
        self.id = lead.create_project(f"Pets {uuid4().hex[:8]}", form or config())
        self.api = f"/api/crowdqc/projects/{self.id}/"
        self.truth = {}
        self.gold = self.add_tasks(gold) if gold else []
        self.tasks = self.add_tasks(tasks) if tasks else []
        if gold:
            self.make_gold({task: self.truth[task] for task in self.gold})
        self.set(**{"mode": "control"} | settings)

    def add_tasks(self, number, **fields):
        names = [CLASSES[next(self._numbers) % 2] for _ in range(number)]
        tasks = self.lead.import_tasks(
            self.id, [{"data": {"text": f"A {n}"}, **fields} for n in names]
        )
        self.truth |= zip(tasks, names, strict=True)
        return tasks

    def make_gold(self, answers, **fields):
        rows = [{"task": task, "result": choice(name), **fields} for task, name in answers.items()]
        return self.post("gold/", rows)

    def set(self, **settings):
        return self.lead.quality(self.id, "", "PATCH", settings)

    def get(self, path=""):
        return self.lead.quality(self.id, path)

    def post(self, path, body=None):
        return self.lead.quality(self.id, path, "POST", {} if body is None else body)

    def rows(self, path):
        return self.get(f"{path}{'&' if '?' in path else '?'}page_size=10000")["results"]

    def hire(self, number=None):
        """One new annotator, or a list of them."""
        if number is not None:
            return [self.hire() for _ in range(number)]
        return self.lead.invite(f"annotator-{uuid4().hex[:8]}@example.com", PASSWORD)

    def settle(self):
        if self._catch_up:
            self._catch_up(self.id)
        wait_until(lambda: self.get()["pending"] == 0, what="results to catch up")

    def labels(self):
        self.settle()
        return {row["task"]: row for row in self.rows("labels/")}

    def person(self, member):
        self.settle()
        return self.get(f"annotators/{member.id}/")

    def take(self, member):
        """The id of the member's next task, or None if they get none."""
        response = member.ask(self.id)
        assert response.status_code in (200, 403, 404), response.text
        return response.json()["id"] if response.is_success else None

    def answer(self, member, task, name):
        """Submit a class, or with None a skip. Gives the annotation's id."""
        skip = name is None
        response = member.submit(
            task, [] if skip else choice(name), was_cancelled=skip, lead_time=5
        )
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def work(self, member, answer=None, most=1000):
        """Label until the stream stops, rightly unless `answer(task)` is given. Gives the tasks."""
        done = []
        while len(done) < most:
            task = self.take(member)
            if task is None and self.get()["pending"]:
                self.settle()
                task = self.take(member)
            if task is None:
                break
            self.answer(member, task, (answer or self.truth.get)(task))
            done.append(task)
        return done

    def wrong(self, task):
        return other(self.truth[task])

    def refusal(self, member):
        return member.ask(self.id).json()["display_context"]["reason"]
