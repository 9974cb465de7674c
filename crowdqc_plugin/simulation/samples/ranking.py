"""Lists of animals, to be put in order of weight."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample
from crowdqc_plugin.simulation.samples.pairwise import LIGHTEST_FIRST

LENGTH = 5


def _task(rng: Random) -> tuple[dict[str, Any], list[str]]:
    animals = rng.sample(LIGHTEST_FIRST, LENGTH)
    data = {"animals": [{"id": animal, "title": animal} for animal in animals]}
    return data, sorted(animals, key=LIGHTEST_FIRST.index, reverse=True)


def _careful(rng: Random, data: dict[str, Any], truth: list[str]) -> list[str]:
    order, at = list(truth), rng.randrange(LENGTH - 1)
    if rng.random() < 0.3:
        order[at], order[at + 1] = order[at + 1], order[at]
    return order


SAMPLE = Sample(
    title="Animals by weight",
    config="""<View>
  <Header value="Drag the animals into order, heaviest first."/>
  <List name="animals" value="$animals" title="Animals"/>
  <Ranker name="answer" toName="animals"/>
</View>""",
    task=_task,
    careful=_careful,
    careless=lambda rng, data: rng.sample([animal["id"] for animal in data["animals"]], LENGTH),
)
