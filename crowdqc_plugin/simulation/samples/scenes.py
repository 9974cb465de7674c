"""Small drawn pictures of kites, balls and houses, shared by the samples of image regions."""

from base64 import b64encode
from collections.abc import Callable
from math import cos, sin, tau
from random import Random
from typing import Any

from crowdqc_plugin.answers import Label
from crowdqc_plugin.kinds.marked import Mark, Marked
from crowdqc_plugin.simulation.samples import Sample

WIDTH, HEIGHT, CELL = 480, 320, 160
Outline = list[list[float]]

# Each class's colour, and its outline within a square from -1 to 1.
THINGS: dict[str, tuple[str, list[tuple[float, float]]]] = {
    "Ball": ("#e4572e", [(cos(tau * i / 20), sin(tau * i / 20)) for i in range(20)]),
    "House": ("#3d5a98", [(0, -1), (1, -0.1), (1, 1), (-1, 1), (-1, -0.1)]),
    "Kite": ("#d99a00", [(0, -1), (0.8, -0.3), (0, 1), (-0.8, -0.3)]),
}


def scene_sample(
    kind: Marked,
    tag: str,
    title: str,
    instruction: str,
    mark_of: Callable[[Outline], Mark],
    outline_of: Callable[[Mark], Outline],
) -> Sample:
    """`mark_of` gives the region for a thing's outline, and `outline_of` the reverse."""

    def label(things: list[tuple[str, Outline]]) -> Label:
        size = {"image": [WIDTH, HEIGHT]}
        return kind.parse([mark_of(outline) | size | {"label": name} for name, outline in things])

    def task(rng: Random) -> tuple[dict[str, Any], Label]:
        things = _scatter(rng, CELL / 2 - 55)
        return {"image": _picture(things)}, label(things)

    def careful(rng: Random, data: dict[str, Any], truth: Label) -> Label:
        return label([(mark["label"], _shaken(rng, outline_of(mark))) for mark in truth])

    classes = "".join(f'<Label value="{n}" background="{c}"/>' for n, (c, _) in THINGS.items())
    config = f"""<View>
  <Header value="{instruction}"/>
  <{tag} name="answer" toName="image">{classes}</{tag}>
  <Image name="image" value="$image" maxWidth="720px"/>
</View>"""
    return Sample(title, config, task, careful, lambda rng, data: label(_scatter(rng, CELL / 2)))


def _scatter(rng: Random, stray: float) -> list[tuple[str, Outline]]:
    """One to three things, each at most `stray` from the middle of its own cell."""
    cells = [(x, y) for x in range(CELL // 2, WIDTH, CELL) for y in range(CELL // 2, HEIGHT, CELL)]
    things = []
    for x, y in rng.sample(cells, rng.randint(1, 3)):
        name, radius = rng.choice(list(THINGS)), rng.uniform(30, 48)
        across = min(max(x + rng.uniform(-stray, stray), radius), WIDTH - radius)
        down = min(max(y + rng.uniform(-stray, stray), radius), HEIGHT - radius)
        corners = [(across + radius * u, down + radius * v) for u, v in THINGS[name][1]]
        things.append((name, [[round(u, 1), round(v, 1)] for u, v in corners]))
    return things


def _shaken(rng: Random, outline: Outline) -> Outline:
    across, down = rng.gauss(0, 1.5), rng.gauss(0, 1.5)
    return [[x + rng.gauss(across, 1), y + rng.gauss(down, 1)] for x, y in outline]


def _picture(things: list[tuple[str, Outline]]) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#eaf4fb"/>',
        *(_drawing(name, outline) for name, outline in things),
        "</svg>",
    ]
    return "data:image/svg+xml;base64," + b64encode("".join(parts).encode()).decode()


def _drawing(name: str, outline: Outline) -> str:
    left, top, right, bottom = bounds(outline)
    x, y, radius = (left + right) / 2, (top + bottom) / 2, (bottom - top) / 2
    trim = {
        "Ball": "M-1 0Q0 .6 1 0M0-1Q.6 0 0 1",
        "House": "M-1-.1H1M-.25 1V.3H.25V1",
        "Kite": "M0-1V1M-.8-.3H.8",
    }
    points = " ".join(f"{u},{v}" for u, v in outline)
    return (
        f'<polygon points="{points}" fill="{THINGS[name][0]}"/><path d="{trim[name]}" fill="none" '
        f'stroke="#fff" stroke-width=".06" transform="translate({x:g} {y:g}) scale({radius:g})"/>'
    )


def bounds(outline: Outline) -> tuple[float, float, float, float]:
    """Left, top, right and bottom."""
    xs, ys = zip(*outline, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
