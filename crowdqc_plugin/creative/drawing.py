"""A similarity map as one self-contained SVG picture."""

from html import escape

import numpy as np

from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats.notes import shortened
from crowdqc_plugin.results import Columns

# The Okabe-Ito palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000", "#999")
_CORNER, _SIZE = np.array([50, 70]), np.array([500, 370])
_LEGEND_ROWS = 9
_STAR = "M0-11 3-4 11-3 5 2 7 10 0 6-7 10-5 2-11-3-3-4Z"


def draw_map(columns: Columns) -> str:
    """Every point carries its name as a tooltip. Names are printed where there is room."""
    if "x" not in columns:
        raise CrowdqcError("Drawing a map needs votes on similarity, in a column named similar.")
    points = np.column_stack([columns["x"], -np.array(columns["y"])])
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (_SIZE / np.maximum(high - low, 1e-6)).min()
    points = (_CORNER + _SIZE / 2 + (points - (low + high) / 2) * scale).round(1)
    names = ["".join(filter(str.isprintable, name)) for name in columns["output"]]
    best = columns.get("best", [False] * len(names))
    order = sorted(range(len(names)), key=lambda at: best[at])
    marks = [
        _mark(points[at, 0], points[at, 1], columns["cluster"][at], best[at], names[at])
        for at in order
    ]
    ranked = "best" in columns
    return "\n".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 510" role="img"'
            ' font-family="system-ui, sans-serif" font-size="13" fill="#222">',
            "<title>Map of the outputs</title>",
            '<rect width="860" height="510" fill="#fff"/>',
            '<text x="20" y="28" font-size="16" font-weight="600">Similar outputs lie close'
            f" together{'. A star marks the best of each cluster' * ranked}</text>",
            '<rect x="20" y="44" width="560" height="422" rx="6" fill="#fafafa" stroke="#ddd"/>',
            '<text x="300" y="490" text-anchor="middle">less preferred ← → more preferred</text>'
            * ranked,
            *marks,
            *_labels(points.tolist(), names, sorted(order, key=lambda at: not best[at])),
            *_legend(columns, names),
            "</svg>\n",
        ]
    )


def _mark(x: float, y: float, cluster: int, star: bool, name: str) -> str:
    tag, shape = ("path", f'd="{_STAR}"') if star else ("circle", 'r="5"')
    paint = f'fill="{_COLOURS[(cluster - 1) % len(_COLOURS)]}" stroke="#fff"'
    title = f"<title>{escape(name)} (cluster {cluster})</title>"
    return f'<{tag} {shape} transform="translate({x} {y})" {paint}>{title}</{tag}>'


def _labels(points: list[list[float]], names: list[str], order: list[int]) -> list[str]:
    taken = [(x, y, 10.0) for x, y in points]
    labels = []
    for at in order[:60]:
        text = shortened(names[at], 18)
        (x, y), width = points[at], 6.5 * len(text)
        for a, b in ((x + 14 + width / 2, y), (x - 14 - width / 2, y), (x, y - 18), (x, y + 18)):
            clear = all(abs(a - u) > (width + w) / 2 or abs(b - v) > 12 for u, v, w in taken)
            if clear and a - width / 2 > 22 and a + width / 2 < 578:
                taken.append((a, b, width))
                place = f'x="{a:.1f}" y="{b + 4:.1f}" text-anchor="middle" font-size="11"'
                labels.append(f"<text {place}>{escape(text)}</text>")
                break
    return labels


def _legend(columns: Columns, names: list[str]) -> list[str]:
    clusters, rows = list(columns["cluster"]), []
    for cluster in range(1, min(max(clusters), _LEGEND_ROWS) + 1):
        y, name, size = 20 + 46 * cluster, names[clusters.index(cluster)], clusters.count(cluster)
        lead = "Best" if "best" in columns else "Such as"
        rows += [
            _mark(610, y, cluster, "best" in columns, name),
            f'<text x="628" y="{y}" font-weight="600">Cluster {cluster} ({size})</text>',
            f'<text x="628" y="{y + 17}">{lead}: {escape(shortened(name, 24))}</text>',
        ]
    return rows
