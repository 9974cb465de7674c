"""Consensus on things that people find and outline: boxes, points, polygons, masks, intervals."""
