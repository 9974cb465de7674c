"""Drawn pictures, with each thing to paint over."""

import numpy as np
import shapely

from crowdqc_plugin.formats.brush import runs_of
from crowdqc_plugin.kinds.marked import Mark
from crowdqc_plugin.kinds.masks import Masks
from crowdqc_plugin.simulation.samples.scenes import HEIGHT, WIDTH, Outline, bounds, scene_sample


def _painted(outline: Outline) -> Mark:
    left, top, right, bottom = (max(0, round(side)) for side in bounds(outline))
    y, x = np.mgrid[top : min(bottom, HEIGHT), left : min(right, WIDTH)]
    grid = np.zeros((HEIGHT, WIDTH), bool)
    grid[y, x] = shapely.contains_xy(shapely.MultiPoint(outline).convex_hull, x + 0.5, y + 0.5)
    return {"runs": runs_of(grid.ravel())}


def _outline(mask: Mark) -> Outline:
    start, length = np.reshape(mask["runs"], (-1, 2)).T
    y, x = np.divmod(np.concatenate([start, start + length - 1]), WIDTH)
    hull = shapely.multipoints(np.column_stack([x, y]) + 0.5).convex_hull.simplify(1)
    return list(shapely.get_coordinates(hull).tolist())


SAMPLE = scene_sample(
    Masks(),
    "BrushLabels",
    "Masks of toys",
    "Pick a class, then paint over each ball, house and kite.",
    _painted,
    _outline,
)
