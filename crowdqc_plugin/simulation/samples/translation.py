"""A made-up translation project, with simulated authors and reviewers who work over HTTP."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from crowdqc_plugin.simulation.member import Member

TITLE = "Translation (simulated crowd)"
CONFIG = """<View>
  <Header value="Translate into English"/>
  <Text name="sentence" value="$sentence"/>
  <TextArea name="answer" toName="sentence" rows="2" maxSubmissions="1" editable="true"/>
</View>"""

# Each Spanish sentence with four translations, best first.
SENTENCES = {
    "El último tren sale de la estación a medianoche.": (
        "The last train leaves the station at midnight.",
        "The last train goes out of the station at midnight.",
        "The ultimate train exits of the season at midnight.",
        "Train sale of station.",
    ),
    "Actualmente trabajo en una librería del centro.": (
        "I currently work in a bookshop in the town centre.",
        "At present I work in a bookshop of the centre.",
        "Actually I work in a library of the centre.",
        "Actual work library.",
    ),
    "No pude asistir a la reunión porque estaba constipado.": (
        "I could not attend the meeting because I had a cold.",
        "I could not be at the meeting because I was with a cold.",
        "I could not assist the reunion because I was constipated.",
        "No assist reunion because.",
    ),
    "Mi abuela prepara una sopa deliciosa los domingos.": (
        "My grandmother makes a delicious soup on Sundays.",
        "My grandmother prepares a delicious soup the Sundays.",
        "My grandmother prepares a delicious soap the Sundays.",
        "Me aunt prepare dominoes.",
    ),
    "La película tuvo mucho éxito entre los jóvenes.": (
        "The film was a great success with young people.",
        "The film had much success among the young.",
        "The film had much exit between the youngs.",
        "The pelican much exit.",
    ),
    "Guardé los documentos en la carpeta amarilla.": (
        "I put the documents away in the yellow folder.",
        "I kept the documents in the folder that is yellow.",
        "I guarded the documents in the yellow carpet.",
        "Guard document carpet armadillo.",
    ),
    "Llevamos veinte minutos esperando el autobús.": (
        "We have been waiting for the bus for twenty minutes.",
        "We are waiting for the bus since twenty minutes.",
        "We carry twenty minutes hoping the bus.",
        "Minutes Esperanto bus.",
    ),
    "Los vecinos discutieron durante toda la madrugada.": (
        "The neighbours argued all through the early hours.",
        "The neighbours argued during all the early morning.",
        "The neighbours discussed during all the mother.",
        "The vaccines during Madrid.",
    ),
}
GRADES = {text: 5 - 1.2 * at for texts in SENTENCES.values() for at, text in enumerate(texts)}
"""What each translation is truly worth, from 1 to 5."""

_SLIP = 0.25
_NOISE = 0.4
_LENIENCY = (0, 0.8, -0.8, 0)


@dataclass(frozen=True)
class Translation:
    """Members come ablest first. Each both translates and reviews."""

    lead: Member
    members: Sequence[Member]
    id: int
    review_id: int

    def work(self, rng: Random) -> int:
        """Everyone takes one task in each project, if there is one. Gives how many were done."""
        done = 0
        for at, member in enumerate(self.members):
            if (task := member.ask(self.id).json()).get("id"):
                texts = SENTENCES[task["data"]["sentence"]]
                text = texts[min(at + (rng.random() < _SLIP), len(texts) - 1)]
                done += member.submit(task["id"], translated(text), lead_time=30).is_success
            if (task := member.ask(self.review_id).json()).get("id"):
                result = reviewed(task["data"], rng, _LENIENCY[at % len(_LENIENCY)])
                done += member.submit(task["id"], result, lead_time=8).is_success
        return done

    def finish(self, rng: Random) -> None:
        """Work until neither project has anything left for these members."""
        while True:
            behind = self.lead.quality(self.id, "creative/")["pending"]
            if not self.work(rng):
                if not behind:
                    return
                time.sleep(0.2)


def set_up(
    lead: Member, members: Sequence[Member], style: str = "grading", title: str = TITLE
) -> Translation:
    """The project under review, made unless it is already there. Give four members or more."""
    listed = lead.fetch("GET", "/api/projects/?page_size=100&include=id,title")["results"]
    found = [project["id"] for project in listed if project["title"] == title]
    project = found[0] if found else create(lead, title)
    state = lead.quality(project, "creative/")
    if state["review"] is None:
        review = {"question": "answer", "style": style, "outputs": 4, "budget": 25 * len(SENTENCES)}
        state = lead.quality(project, "creative/review/", "POST", review)
    return Translation(lead, members, project, state["review"]["project"])


def create(lead: Member, title: str) -> int:
    """The project with its sentences, before any review is started."""
    project = lead.create_project(title, CONFIG)
    lead.import_tasks(project, [{"data": {"sentence": sentence}} for sentence in SENTENCES])
    return project


def translated(text: str) -> list[dict[str, Any]]:
    return [_item("answer", "sentence", "textarea", text=[text])]


def reviewed(data: Mapping[str, Any], rng: Random, leniency: float = 0) -> list[dict[str, Any]]:
    """A careful person's result for a review task of any style. Unknown text seems middling."""

    def seen(name: str) -> float:
        return GRADES.get(data[name], 3) + rng.gauss(leniency, _NOISE)

    if "review_output" in data:
        grade = min(5, max(1, round(seen("review_output"))))
        return [_item("review_grade", "review_output", "rating", rating=grade)]
    left, right = seen("review_left"), seen("review_right")
    choices = {
        "review_better": "Left" if left > right else "Right",
        "review_similar": "Alike" if abs(left - right) < 1.8 else "Different",
    }
    return [_item(name, "review_left", "choices", choices=[c]) for name, c in choices.items()]


def _item(name: str, target: str, tag: str, **value: Any) -> dict[str, Any]:
    return {"from_name": name, "to_name": target, "type": tag, "value": value}
