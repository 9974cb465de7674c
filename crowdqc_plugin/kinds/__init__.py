"""The kinds of answer. A kind is a module here that defines `KIND`, and a line in `TAGS`."""

from importlib import import_module

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.kinds.base import Kind

# Each kind with the Label Studio tags that it may score. The first to accept a control gets it.
TAGS: dict[str, tuple[str, ...]] = {
    "choice": ("Choices",),
    "multichoice": ("Choices",),
    "hierarchy": ("Taxonomy",),
    "rating": ("Rating", "Choices"),
    "number": ("Number",),
    "pairwise": ("Pairwise",),
    "ranking": ("Ranker",),
    "spans": ("Labels", "HyperTextLabels", "ParagraphLabels", "TimeSeriesLabels"),
    "boxes": ("RectangleLabels", "Rectangle"),
    "points": ("KeyPointLabels", "KeyPoint"),
    "polygons": ("PolygonLabels", "Polygon"),
    "masks": ("BrushLabels", "Brush"),
    "text": ("TextArea",),
    "collection": ("TextArea",),
    "grades": (),
    "comparisons": (),
}


def kind_named(name: str) -> type[Kind]:
    if name not in TAGS:
        raise CrowdqcError(f"Unknown kind {name!r}. Use one of {', '.join(TAGS)}.")
    kind: type[Kind] = import_module(f"{__name__}.{name}").KIND
    return kind
