"""Drawn pictures, with each thing to outline."""

from crowdqc_plugin.kinds.polygons import Polygons
from crowdqc_plugin.simulation.samples.scenes import scene_sample

SAMPLE = scene_sample(
    Polygons(),
    "PolygonLabels",
    "Outlines of toys",
    "Pick a class, then click round the edge of each ball, house and kite.",
    lambda outline: {"points": outline},
    lambda polygon: polygon["points"],
)
