"""Made-up progress bars, whose fill is to be estimated."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample


def _task(rng: Random) -> tuple[dict[str, Any], int]:
    percent = rng.randint(2, 98)
    bar = "█" * round(percent / 2)
    return {"text": f"Upload {rng.randrange(10**4, 10**5)}\n{bar:░<50}"}, percent


SAMPLE = Sample(
    title="Progress bars",
    config="""<View>
  <Header value="About what percentage of the bar is filled?"/>
  <Text name="text" value="$text"/>
  <Number name="answer" toName="text" min="0" max="100" required="true"/>
</View>""",
    task=_task,
    careful=lambda rng, data, truth: min(100, max(0, round(rng.gauss(truth, 2)))),
    careless=lambda rng, data: rng.randint(0, 100),
)
