"""Drawn pictures, with the middle of each thing to click."""

from crowdqc_plugin.kinds.marked import Mark
from crowdqc_plugin.kinds.points import Points
from crowdqc_plugin.simulation.samples.scenes import Outline, bounds, scene_sample


def _middle(outline: Outline) -> Mark:
    left, top, right, bottom = bounds(outline)
    return {"x": (left + right) / 2, "y": (top + bottom) / 2}


SAMPLE = scene_sample(
    Points(),
    "KeyPointLabels",
    "Middles of toys",
    "Pick a class, then click the middle of each ball, house and kite.",
    _middle,
    lambda point: [[point["x"], point["y"]]],
)
