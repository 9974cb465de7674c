"""What predicts a person's accuracy: their attributes, and their own confidence."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdqc_plugin.answers import Floats
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.insights.statistics import Finding, pearson, spearman, two_sided, varies

MOST_CATEGORIES = 12


@dataclass(frozen=True)
class Term:
    name: str
    coefficient: float
    error: float
    p: float


@dataclass(frozen=True)
class Regression:
    intercept: Term
    terms: list[Term]
    r2: float
    adjusted_r2: float
    people: int
    dropped: list[str]
    """Columns that are constant, or that the ones before them already determine."""


def regress(accuracy: Floats, attributes: Mapping[str, Sequence[Any]]) -> Regression:
    """Least squares over the people who have an accuracy and every attribute.

    Numbers enter as they are. Anything else is a category, compared with the commonest one.
    """
    rows = [
        row
        for row in np.flatnonzero(~np.isnan(accuracy)).tolist()
        if not any(is_missing(values[row]) for values in attributes.values())
    ]
    y = accuracy[rows]
    if not varies(y):
        raise CrowdqcError("It needs several rated people whose accuracy differs.")
    names, dropped, design = ["intercept"], [], np.ones((len(y), 1))
    for attribute, values in attributes.items():
        for name, column in _columns(attribute, [values[row] for row in rows]):
            wider = np.column_stack([design, column])
            if wider.shape[1] >= len(y) and varies(column):
                raise CrowdqcError(f"{len(y)} rated people are too few for this many attributes.")
            if varies(column) and np.linalg.matrix_rank(_unit(wider)) == wider.shape[1]:
                names, design = [*names, name], wider
            else:
                dropped.append(name)
    inverse = np.linalg.pinv(_unit(design)) / np.linalg.norm(design, axis=0)[:, None]
    coefficients, freedom = inverse @ y, len(y) - len(names)
    unexplained = float(((y - design @ coefficients) ** 2).sum())
    errors = np.sqrt(max(unexplained, 1e-24) / freedom * (inverse**2).sum(axis=1))
    intercept, *terms = (
        Term(name, value, error, two_sided(value / error, freedom))
        for name, value, error in zip(names, coefficients.tolist(), errors.tolist(), strict=True)
    )
    r2 = 1 - unexplained / float(y.var() * len(y))
    return Regression(intercept, terms, r2, 1 - (1 - r2) * (len(y) - 1) / freedom, len(y), dropped)


def is_missing(value: Any) -> bool:
    return value is None or value == "" or (isinstance(value, float) and not np.isfinite(value))


def is_numeric(values: Sequence[Any]) -> bool:
    known = (value for value in values if not is_missing(value))
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in known)


def _unit(design: Floats) -> Floats:
    """Columns of length 1, so that an attribute's unit cannot make it look redundant."""
    scaled: Floats = design / np.linalg.norm(design, axis=0)
    return scaled


def _columns(name: str, values: Sequence[Any]) -> Iterator[tuple[str, Floats]]:
    if is_numeric(values):
        yield name, np.array(values, float)
        return
    texts = np.array([str(value) for value in values])
    counts = Counter(texts.tolist())
    base, *others = sorted(counts, key=lambda text: (-counts[text], text))
    if not others:
        yield name, np.ones(len(texts))
    for other in others[:MOST_CATEGORIES]:
        yield f"{name}: {other} against {base}", (texts == other).astype(float)
    if rare := others[MOST_CATEGORIES:]:
        yield f"{name}: the rest against {base}", np.isin(texts, rare).astype(float)


@dataclass(frozen=True)
class ConfidenceCheck:
    pearson: Finding | None
    spearman: Finding | None
    gap: float
    """How far predicted accuracy exceeds actual accuracy, on average."""


def check_confidence(predicted: Floats, actual: Floats) -> ConfidenceCheck | None:
    """Whether people who feel surer are right more often. Both are for each person."""
    known = ~np.isnan(predicted + actual)
    if not known.any():
        return None
    x, y = predicted[known], actual[known]
    return ConfidenceCheck(pearson(x, y), spearman(x, y), float((x - y).mean()))
