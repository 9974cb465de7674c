"""What a fit says of each person, and writing it."""

from typing import Any

import numpy as np
from django.db.models import Max

from crowdqc_django.db import save_fields
from crowdqc_django.models import Annotator, Project
from crowdqc_django.models.workspace import TrustPoint
from crowdqc_django.services.fitting import Fit, trust_of
from crowdqc_plugin.trust.estimate import estimate_trust
from crowdqc_plugin.trust.flags import flags

_RECENT = 50
_FEWEST_TIMED = 5
_FEWEST_BETWEEN_POINTS = 20
_GROWTH_BETWEEN_POINTS = 1.05
_FIELDS = ("estimate", "trust", "low", "high", "rank", "at_risk", "flags")
_FULL_FIT_FIELDS = ("median_seconds", "credit", "compared", "breakdown")


class PeopleResults:
    def __init__(self, fit: Fit) -> None:
        log, self.fit = fit.snapshot.log, fit
        self.code = {person.pk: code for code, person in enumerate(fit.snapshot.people)}
        order = np.argsort(log.worker, kind="stable")
        ends = np.cumsum(np.bincount(log.worker, minlength=len(fit.snapshot.people)))
        own_rows = np.split(order, ends[:-1]) if len(ends) else []
        self.recent = [log.form.codes[rows[-_RECENT:]].tolist() for rows in own_rows]
        self.seconds = [_median(log.seconds[rows]) for rows in own_rows]
        self.crowd_seconds = _median(log.seconds)
        self.top_share = np.bincount(log.form.codes, minlength=1).max() / max(1, len(log.id))
        self.by_question = {name: estimate_trust(q.evidence) for name, q in fit.questions.items()}

    def write(self, project: Project) -> None:
        """Trust is worked out only now, under the lock, so that it has the latest gold in it."""
        people = [person for person in project.annotators.order_by("pk") if person.pk in self.code]
        codes = np.array([self.code[person.pk] for person in people], np.intp)
        trust = trust_of(project, people, self.fit.credit[codes], self.fit.compared[codes])
        working = [
            p.source == Annotator.Source.PERSON and p.answers > 0 and not p.pause for p in people
        ]
        ranks = trust.ranks(working)
        numbers = np.column_stack([trust.mean, trust.low, trust.high, ranks]).round(3).tolist()
        names = _FIELDS if self.fit.snapshot.partial else _FIELDS + _FULL_FIT_FIELDS
        changed = []
        for at, (person, code) in enumerate(zip(people, codes.tolist(), strict=True)):
            before = [getattr(person, name) for name in names]
            mean, low, high, rank = numbers[at]
            person.estimate, person.rank = (mean, rank) if person.answers else (None, None)
            shown = (mean, low, high) if trust.proven[at] else (None, None, None)
            person.trust, person.low, person.high = shown
            person.at_risk = bool(trust.at_risk[at])
            self._describe(person, code)
            if [getattr(person, name) for name in names] != before:
                changed.append(person)
        save_fields(changed, names)
        _extend_history(project, people)
        project.people = sum(working)

    def _describe(self, person: Annotator, code: int) -> None:
        if person.source == Annotator.Source.PERSON and (
            self.recent[code] or not self.fit.snapshot.partial
        ):
            person.flags = flags(
                self.seconds[code],
                self.crowd_seconds,
                self.recent[code],
                self.top_share,
                person.at_risk,
            )
        if self.fit.snapshot.partial:
            return
        person.median_seconds = self.seconds[code]
        person.credit = round(float(self.fit.credit[code]), 2)
        person.compared = round(float(self.fit.compared[code]), 2)
        rated = person.trust is not None
        person.breakdown = {name: self._on(name, code) for name in self.fit.questions if rated}

    def _on(self, question: str, code: int) -> dict[str, Any]:
        trust, details = (
            self.by_question[question],
            self.fit.questions[question].consensus.worker_details,
        )
        return {
            "trust": round(float(trust.mean[code]), 3) if trust.proven[code] else None,
            **{name: _rounded(column[code]) for name, column in details.items()},
        }


def _extend_history(project: Project, people: list[Annotator]) -> None:
    """Only the count of answers sets a point, because people are shown their own."""
    last = dict(project.trust_points.values_list("annotator").annotate(Max("answers")))

    def is_due(person: Annotator) -> bool:
        before = last.get(person.pk, 0)
        due = max(before + _FEWEST_BETWEEN_POINTS, before * _GROWTH_BETWEEN_POINTS)
        return bool(person.answers >= due)

    TrustPoint.objects.bulk_create(
        TrustPoint(
            project=project, annotator=p, answers=p.answers, trust=p.trust, low=p.low, high=p.high
        )
        for p in filter(is_due, people)
    )


def _median(seconds: Any) -> float | None:
    timed = seconds[~np.isnan(seconds)]
    return round(float(np.median(timed)), 2) if len(timed) >= _FEWEST_TIMED else None


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.3g}") if np.isfinite(value) else None
    return value
