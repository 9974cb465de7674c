"""Accuracy against cost, as one SVG that needs no other file."""

from collections.abc import Iterator, Sequence
from html import escape
from math import ceil, floor
from typing import NamedTuple

from crowdqc_plugin.simulation.compare import Comparison, Point

WIDTH, HEIGHT = 820, 460
LEFT, RIGHT, TOP, BOTTOM = 70, 620, 70, 400
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#009e73", "#e69f00", "#cc79a7", "#d55e00", "#56b4e9")
_CENTRED = 'text-anchor="middle"'
_BASELINE = 'stroke="#333" fill="#333" stroke-dasharray="6 4"'


class _Axis(NamedTuple):
    ticks: range
    start: int
    end: int

    @classmethod
    def over(cls, values: Sequence[float], start: int, end: int) -> "_Axis":
        span = max(values) - min(values)
        step = next(step for step in (1, 2, 5, 10, 20, ceil(span)) if span <= 10 * step)
        low = floor(min(values) / step) * step
        return cls(
            range(low, max(low + step, ceil(max(values) / step) * step) + 1, step), start, end
        )

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def plot(found: Comparison) -> str:
    points = [point for curve in found.policies.values() for point in curve]
    x = _Axis.over([point.cost for point in points], LEFT, RIGHT)
    # Policies that leave tasks unanswered start far down, and would squeeze the part that matters.
    lowest = min(p.accuracy for name in ("auto", found.baseline_name) for p in found.policies[name])
    y = _Axis.over([100 * max(lowest, point.accuracy) for point in points], BOTTOM, TOP)
    middle = (LEFT + RIGHT) / 2
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img"'
        ' font-family="system-ui, sans-serif" font-size="13" fill="#222">',
        "<title>Accuracy against labels bought, for each policy</title>",
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        f'<clipPath id="above"><rect width="{WIDTH}" height="{BOTTOM + 4}"/></clipPath>',
        _text(LEFT, 28, "Accuracy against cost", 'font-size="18" font-weight="600"'),
        _text(LEFT, 48, f"A replay of {found.tasks:,} tasks, with {found.gold} more as gold"),
        _text(middle, BOTTOM + 44, "Labels bought for each task, gold included", _CENTRED),
        *_grid(x, y),
    ]
    for row, (name, curve) in reversed(list(enumerate(found.policies.items()))):
        colour = _COLOURS[row % len(_COLOURS)]
        paint = _BASELINE if name == found.baseline_name else f'stroke="{colour}" fill="{colour}"'
        key = TOP + 6 + 24 * row
        parts += [
            f'<g clip-path="url(#above)" {paint} stroke-width="{3 if name == "auto" else 1.6}">',
            *_curve(name, curve, x, y),
            f'<path d="M{RIGHT + 24} {key}h28"/></g>',
            _text(RIGHT + 60, key + 4, name),
        ]
    return "\n".join([*parts, "</svg>\n"])


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def _grid(x: _Axis, y: _Axis) -> Iterator[str]:
    for tick in y.ticks:
        yield f'<path d="M{LEFT} {y.at(tick)}H{RIGHT}" stroke="#e2e2e2"/>'
        yield _text(LEFT - 10, y.at(tick) + 4, f"{tick}%", 'text-anchor="end"')
    for tick in x.ticks:
        yield f'<path d="M{x.at(tick)} {BOTTOM}v5" stroke="#888"/>'
        yield _text(x.at(tick), BOTTOM + 21, str(tick), _CENTRED)


def _curve(name: str, curve: Sequence[Point], x: _Axis, y: _Axis) -> Iterator[str]:
    places = [(x.at(point.cost), y.at(100 * point.accuracy)) for point in curve]
    yield f'<polyline fill="none" points="{" ".join(f"{a},{b}" for a, b in places)}"/>'
    for (a, b), point in zip(places, curve, strict=True):
        hint = escape(f"{name}: {point.accuracy:.1%} for {point.cost:.1f} labels a task")
        yield f'<circle cx="{a}" cy="{b}" r="3.5" stroke="none"><title>{hint}</title></circle>'
