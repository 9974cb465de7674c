"""Made-up support messages, to be sent to the right team."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample

MESSAGES = {
    "Billing": (
        "I was charged twice for the {item}.",
        "The invoice for the {item} shows the wrong amount.",
        "My card was declined when I paid for the {item}.",
        "The discount code was not taken off the price of the {item}.",
    ),
    "Delivery": (
        "The {item} has not arrived yet.",
        "The courier left the {item} at the wrong address.",
        "The tracking page for the {item} has not moved in a week.",
        "Could the {item} come on Friday instead?",
    ),
    "Faulty product": (
        "The {item} stopped working after two days.",
        "The {item} makes a loud buzzing noise.",
        "A part of the {item} came off the first time I used it.",
        "The {item} will not switch on.",
    ),
}
ITEMS = ("kettle", "desk lamp", "printer", "blender", "radio", "fan", "toaster", "drill", "monitor")
OPENINGS = ("Hello.", "Good morning.", "Hi there.", "Sorry to bother you.", "Please help.")


def _task(rng: Random) -> tuple[dict[str, Any], str]:
    team = rng.choice(list(MESSAGES))
    message = rng.choice(MESSAGES[team]).format(item=rng.choice(ITEMS))
    return {"text": f"{rng.choice(OPENINGS)} {message} Order {rng.randrange(10**4, 10**5)}."}, team


SAMPLE = Sample(
    title="Support messages",
    config=f"""<View>
  <Header value="Which team should get this message?"/>
  <Text name="text" value="$text"/>
  <Choices name="answer" toName="text" choice="single" required="true">
    {"".join(f'<Choice value="{team}"/>' for team in MESSAGES)}
  </Choices>
</View>""",
    task=_task,
    careful=lambda rng, data, truth: truth,
    careless=lambda rng, data: rng.choice(list(MESSAGES)),
)
