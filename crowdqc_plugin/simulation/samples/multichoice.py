"""Made-up hotel reviews, to be tagged with every topic that they raise."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample

REMARKS = {
    "Breakfast": ("Breakfast had run out by nine.", "The eggs at breakfast were excellent."),
    "Cleanliness": ("The bathroom was spotless.", "There was dust on every shelf."),
    "Location": ("It is two minutes from the station.", "It is a long way from the centre."),
    "Noise": ("Traffic kept us awake.", "The room was perfectly quiet."),
    "Price": ("It cost far too much.", "It was a bargain."),
    "Staff": ("The receptionist was very kind.", "Nobody at the desk would help us."),
}


def _task(rng: Random) -> tuple[dict[str, Any], list[str]]:
    topics = rng.sample(list(REMARKS), rng.randint(1, 4))
    remarks = " ".join(rng.choice(REMARKS[topic]) for topic in topics)
    return {"text": f"We stayed in room {rng.randrange(100, 999)}. {remarks}"}, sorted(topics)


def _careful(rng: Random, data: dict[str, Any], truth: list[str]) -> list[str]:
    overlooked = rng.choice(truth) if len(truth) == 4 and rng.random() < 0.2 else None
    return [topic for topic in truth if topic != overlooked]


SAMPLE = Sample(
    title="Hotel review topics",
    config=f"""<View>
  <Header value="Which topics does the review raise?"/>
  <Text name="text" value="$text"/>
  <Choices name="answer" toName="text" choice="multiple" required="true">
    {"".join(f'<Choice value="{topic}"/>' for topic in REMARKS)}
  </Choices>
</View>""",
    task=_task,
    careful=_careful,
    careless=lambda rng, data: sorted(rng.sample(list(REMARKS), rng.randint(1, 3))),
)
