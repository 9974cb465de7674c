"""Made-up market reports, whose goods are to be listed. The lead picks the kind `collection`."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample

GOODS = (
    "apricots",
    "artichokes",
    "asparagus",
    "baskets",
    "beetroot",
    "blankets",
    "broccoli",
    "candles",
    "cherries",
    "chestnuts",
    "courgettes",
    "cushions",
    "lanterns",
    "lavender",
    "mackerel",
    "marmalade",
    "mushrooms",
    "pancakes",
)


def _task(rng: Random) -> tuple[dict[str, Any], list[str]]:
    goods = rng.sample(GOODS, 6)
    text = "At dawn the stalls had {} and {}. Then came {}, {} and {}, and last of all the {}."
    return {"text": text.format(*goods)}, sorted(goods)


def _careful(rng: Random, data: dict[str, Any], truth: list[str]) -> list[str]:
    noticed = rng.sample(truth, len(truth) - (rng.random() < 0.3))
    return sorted(name.capitalize() if rng.random() < 0.1 else name for name in noticed)


SAMPLE = Sample(
    title="Market goods",
    config="""<View>
  <Header value="List everything that was on sale, one thing a line."/>
  <Text name="text" value="$text"/>
  <TextArea name="answer" toName="text" rows="6" editable="true" required="true"/>
</View>""",
    task=_task,
    careful=_careful,
    careless=lambda rng, data: sorted(rng.sample(GOODS, 3)),
)
