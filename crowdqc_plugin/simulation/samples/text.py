"""Made-up delivery notes in capitals, to be typed out."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample

THINGS = ("parcel", "envelope", "crate", "blue folder", "spare key", "sample box", "toolkit")
SPOTS = (
    "behind the green gate",
    "with the porter at reception",
    "under the bench in the yard",
    "inside the bicycle shed",
    "on the top shelf of the garage",
    "next to the loading ramp",
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
ENDINGS = ("and ring twice", "and send a photo", "if nobody answers", "unless it is raining")
FILLERS = ("ok", "done", "cannot read this", "the note is fine", "leave it there", "see above")


def _task(rng: Random) -> tuple[dict[str, Any], str]:
    thing, spot, day, ending = map(rng.choice, (THINGS, SPOTS, DAYS, ENDINGS))
    note = f"Leave the {thing} {spot} before {rng.randrange(8, 18)}:30 on {day}, {ending}."
    return {"text": note.upper()}, note


def _careful(rng: Random, data: dict[str, Any], truth: str) -> str:
    typed = truth.split()
    at = rng.randrange(len(typed))
    if rng.random() < 0.4:
        typed[at] = typed[at][0] + typed[at][2:]
    text = " ".join(typed)
    return text.lower().rstrip(".") if rng.random() < 0.2 else text


SAMPLE = Sample(
    title="Delivery notes",
    config="""<View>
  <Header value="Type out this note with ordinary capitals."/>
  <Text name="text" value="$text"/>
  <TextArea name="answer" toName="text" rows="2" maxSubmissions="1" editable="true"
            required="true"/>
</View>""",
    task=_task,
    careful=_careful,
    careless=lambda rng, data: " ".join(rng.sample(FILLERS, 2)),
)
