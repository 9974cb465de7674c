"""Drawn pictures, with a box to put round each thing."""

from crowdqc_plugin.kinds.boxes import Boxes
from crowdqc_plugin.kinds.marked import Mark
from crowdqc_plugin.simulation.samples.scenes import Outline, bounds, scene_sample


def _box(outline: Outline) -> Mark:
    left, top, right, bottom = bounds(outline)
    return {"x": left, "y": top, "width": right - left, "height": bottom - top}


SAMPLE = scene_sample(
    Boxes(),
    "RectangleLabels",
    "Boxes round toys",
    "Pick a class, then drag a tight box round each ball, house and kite.",
    _box,
    lambda box: [[box["x"], box["y"]], [box["x"] + box["width"], box["y"] + box["height"]]],
)
