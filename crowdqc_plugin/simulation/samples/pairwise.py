"""Pairs of animals, of which the heavier is to be picked."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample

LIGHTEST_FIRST = (
    *("Ant", "Bee", "Sparrow", "Rat", "Rabbit", "Fox"),
    *("Sheep", "Lion", "Horse", "Hippopotamus", "Elephant", "Blue whale"),
)


def _task(rng: Random) -> tuple[dict[str, Any], dict[str, str]]:
    left, right = rng.sample(LIGHTEST_FIRST, 2)
    loser, winner = sorted((left, right), key=LIGHTEST_FIRST.index)
    return {"left": left, "right": right}, {"winner": winner, "loser": loser}


def _careless(rng: Random, data: dict[str, Any]) -> dict[str, str]:
    winner, loser = rng.sample([data["left"], data["right"]], 2)
    return {"winner": winner, "loser": loser}


SAMPLE = Sample(
    title="Which is heavier?",
    config="""<View>
  <Header value="Click the heavier animal."/>
  <Pairwise name="answer" toName="left,right"/>
  <Text name="left" value="$left"/>
  <Text name="right" value="$right"/>
</View>""",
    task=_task,
    careful=lambda rng, data, truth: truth,
    careless=_careless,
)
