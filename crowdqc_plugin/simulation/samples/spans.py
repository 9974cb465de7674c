"""Made-up travel notes, with cities, days and prices to mark."""

import re
from random import Random
from typing import Any

from crowdqc_plugin.answers import Label
from crowdqc_plugin.kinds.spans import Spans
from crowdqc_plugin.simulation.samples import Sample

NAMES = {
    "City": (
        "Lisbon",
        "Nairobi",
        "Buenos Aires",
        "Osaka",
        "Cape Town",
        "Oslo",
        "New Delhi",
        "Lima",
    ),
    "Day": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "Price": ("40 euros", "125 dollars", "90 pounds", "310 euros", "75 dollars", "18 pounds"),
}
NOTES = (
    "The flight to {City} leaves early on {Day}, so pack the night before.",
    "We paid {Price} for a quiet room near the station in {City}.",
    "On {Day} the tour bus was full and everyone had to wait for the next one.",
    "A return ticket from {City} costs {Price} if you travel on {Day}.",
    "It rained for most of our stay, but the markets of {City} were worth the trip.",
    "They kept a deposit of {Price} and promised to send it back by {Day}.",
    "Our bags went on without us and turned up in {City} on {Day}.",
)
OPENINGS = (
    "",
    "Quick update. ",
    "A note for the next trip. ",
    "Good to know. ",
    "Before I forget: ",
)


def _task(rng: Random) -> tuple[dict[str, Any], Label]:
    text, spans = rng.choice(OPENINGS), []
    for part in re.split(r"[{}]", rng.choice(NOTES)):
        words = rng.choice(NAMES[part]) if part in NAMES else part
        if part in NAMES:
            spans.append({"start": len(text), "end": len(text) + len(words), "label": part})
        text += words
    return {"text": text}, spans


def _careful(rng: Random, data: dict[str, Any], truth: Label) -> Label:
    """Now and then the drag takes in the punctuation that follows."""
    text = data["text"]
    return [s | {"end": s["end"] + (text[s["end"]] in ".," and rng.random() < 0.2)} for s in truth]


def _careless(rng: Random, data: dict[str, Any]) -> Label:
    words = rng.sample(list(re.finditer(r"\w+", data["text"])), rng.randint(1, 2))
    spans = [{"start": w.start(), "end": w.end(), "label": rng.choice(list(NAMES))} for w in words]
    return Spans().parse(spans)


SAMPLE = Sample(
    title="Travel notes",
    config=f"""<View>
  <Header value="Pick a class, then select each city, weekday and price (with its currency)."/>
  <Labels name="answer" toName="text">{"".join(f'<Label value="{n}"/>' for n in NAMES)}</Labels>
  <Text name="text" value="$text"/>
</View>""",
    task=_task,
    careful=_careful,
    careless=_careless,
)
