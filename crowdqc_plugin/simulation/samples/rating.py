"""Made-up product reviews, to be rated by how pleased they sound."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample
from crowdqc_plugin.simulation.samples.choice import ITEMS

VERDICTS = (
    ("is the worst thing I have ever bought", "broke at once and ruined my week"),
    ("is rather disappointing", "works, but badly"),
    ("is neither good nor bad", "is about average"),
    ("is good, with one small flaw", "does its job well"),
    ("is perfect in every way", "is the best I have ever owned"),
)


def _task(rng: Random) -> tuple[dict[str, Any], int]:
    stars = rng.randint(1, 5)
    verdict = f"The {rng.choice(ITEMS)} {rng.choice(VERDICTS[stars - 1])}."
    return {"text": f"Review {rng.randrange(10**4, 10**5)}: {verdict}"}, stars


SAMPLE = Sample(
    title="Review ratings",
    config="""<View>
  <Header value="How pleased is this customer?"/>
  <Text name="text" value="$text"/>
  <Rating name="answer" toName="text" maxRating="5" required="true"/>
</View>""",
    task=_task,
    careful=lambda rng, data, truth: min(5, max(1, truth + rng.choice((-1, *[0] * 8, 1)))),
    careless=lambda rng, data: rng.randint(1, 5),
)
