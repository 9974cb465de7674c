"""Made-up shop listings, to be filed in a catalogue."""

from random import Random
from typing import Any

from crowdqc_plugin.simulation.samples import Sample

CATALOGUE = {
    "Clothing": {"Coats": ("raincoat", "parka"), "Shoes": ("pair of boots", "pair of sandals")},
    "Garden": {"Plants": ("rose bush", "fern"), "Tools": ("spade", "rake")},
    "Kitchen": {
        "Appliances": ("toaster", "blender"),
        "Cookware": ("frying pan", "saucepan"),
        "Tableware": ("teacup", "soup bowl"),
    },
}
STATES = ("New", "Barely used", "Second-hand", "Small", "Large")


def _any_path(rng: Random) -> list[str]:
    department = rng.choice(list(CATALOGUE))
    return [department, rng.choice(list(CATALOGUE[department]))]


def _task(rng: Random) -> tuple[dict[str, Any], list[str]]:
    path = _any_path(rng)
    product = rng.choice(CATALOGUE[path[0]][path[1]])
    return {"text": f"{rng.choice(STATES)} {product}, listing {rng.randrange(10**4, 10**5)}."}, path


def _branch(department: str) -> str:
    shelves = "".join(f'<Choice value="{shelf}"/>' for shelf in CATALOGUE[department])
    return f'<Choice value="{department}">{shelves}</Choice>'


SAMPLE = Sample(
    title="Shop listings",
    config=f"""<View>
  <Header value="Where in the catalogue does this belong?"/>
  <Text name="text" value="$text"/>
  <Taxonomy name="answer" toName="text" leafsOnly="true" maxUsages="1" required="true">
    {"".join(map(_branch, CATALOGUE))}
  </Taxonomy>
</View>""",
    task=_task,
    careful=lambda rng, data, truth: truth,
    careless=lambda rng, data: _any_path(rng),
)
