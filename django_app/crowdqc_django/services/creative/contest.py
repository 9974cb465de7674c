"""From outputs and reviews to each task's winner. Nothing here writes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crowdqc_django.models import Project
from crowdqc_django.models.creative import Link, Style
from crowdqc_django.services.creative import layouts
from crowdqc_django.services.creative.entries import (
    Entries,
    Entry,
    Review,
    Reviews,
    counting,
    read_entries,
    read_reviews,
)
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.snapshot import Snapshot
from crowdqc_plugin.answers import Answers, Column, Gold, Label
from crowdqc_plugin.assessment import STATUSES, Assessment
from crowdqc_plugin.kinds.comparisons import Comparisons
from crowdqc_plugin.kinds.grades import Grades
from crowdqc_plugin.results import Columns, Consensus
from crowdqc_plugin.trust.estimate import Evidence


class Rating(NamedTuple):
    quality: float
    reviews: int


class Standing(NamedTuple):
    """How one task's outputs fare."""

    best: str | None
    """Its key; None while there are rivals and no review."""
    chance: float
    """That none of the outputs so far is better."""
    tied: bool
    reviews: int
    settled: bool
    """Whether the winner is sure enough, with every output read and not by one reviewer alone."""


@dataclass(frozen=True)
class Contest:
    link: Link
    source: Snapshot
    entries: Entries
    reviews: Reviews
    fit: Consensus
    """Its tasks are named by `Task.pk`, and its authors by `Entry.authors`."""
    rated: Mapping[tuple[int, tuple[int, ...]], Rating]
    """Each output, by task and authors."""
    standings: Mapping[int, Standing]

    def names(self, entry: Entry) -> list[str]:
        return sorted(str(self.source.people[code]) for code in entry.authors)


def hold_contest(project: Project, snapshot: Snapshot) -> Contest | None:
    """None unless the project has a text question under review."""
    link = links_of(project).review
    if link is None or link.question not in reviewable(project):
        return None
    entries, reviews = read_entries(snapshot, link.question), read_reviews(link)
    votes = _votes(link, entries, reviews)
    written = {task: [entry.authors for entry in own.values()] for task, own in entries.items()}
    kind = Grades if link.style == Style.GRADING else Comparisons
    fit = kind(written=written).aggregate(votes, {})
    table = fit.tables["outputs"]
    rows = zip(*(table[name] for name in ("task", "author", "quality", "reviews")), strict=True)
    rated = {(task, authors): Rating(*rating) for task, authors, *rating in rows}
    reviewers = Counter(task for task, _ in {*zip(votes.task, votes.worker, strict=True)})

    standings = {}
    for code, (task, count) in enumerate(zip(entries, votes.votes().tolist(), strict=True)):
        own = {key: rated[task, entry.authors] for key, entry in entries[task].items()}
        if len(own) == 1:
            standings[task] = Standing(next(iter(own)), 1, False, 0, True)
            continue
        best = next((key for key in own if entries[task][key].authors == fit.labels[code]), None)
        chance, tied = float(fit.confidence[code]), bool(fit.tied[code])
        if tied:
            # The first by key, so that it does not depend on who joined first.
            best = max(own, key=lambda key: own[key].quality)
        heard = reviewers[code] > 1 and all(rating.reviews for rating in own.values())
        settled = heard and not tied and chance >= project.target_confidence
        standings[task] = Standing(best, chance, tied, count, settled)
    return Contest(link, snapshot, entries, reviews, fit, rated, standings)


def reviewable(project: Project) -> list[str]:
    return [name for name, kind in project.form.questions.items() if kind.name == "text"]


def _votes(link: Link, entries: Entries, reviews: Reviews) -> Answers:
    """A person has one vote on an output or a pair, even if it was shown in two tasks."""
    code = {task: code for code, task in enumerate(entries)}
    votes = {
        (code[review.shown.source_task], review.reviewer, review.shown.unordered): label
        for review in counting(reviews, entries)
        if (label := _as_label(link, review, entries[review.shown.source_task]))
    }
    order = sorted(votes)
    task, worker = np.array([row[:2] for row in order], np.int64).reshape(-1, 2).T
    labels = Column.of(votes[row] for row in order)
    return Answers(list(entries), reviews.snapshot.people, task, worker, labels)


def _as_label(link: Link, review: Review, own: Mapping[str, Entry]) -> Label | None:
    """None for a blank, or an answer to a question that a lead has since rebuilt."""
    authors = [own[key].authors for key in review.shown.keys]
    if link.style == Style.GRADING:
        grade = review.labels.get(layouts.GRADE)
        return {"author": authors[0], "label": grade} if isinstance(grade, int | float) else None
    sides, side = (layouts.LEFT, layouts.RIGHT), review.labels.get(layouts.BETTER)
    if side not in sides:
        return None
    return {"left": authors[0], "right": authors[1], "label": authors[sides.index(side)]}


def assess_outputs(project: Project, contest: Contest, gold: Gold) -> Assessment:
    """The question under review, as the rest of a fit expects it.

    Authors are not meant to agree, so agreement says nothing of their trust.
    """
    source = contest.source
    answers = source.question(contest.link.question)[0]
    answers = answers.take(~source.paused[answers.worker])
    votes = answers.votes()
    rows = [
        (gold[code][0], 1.0, "gold", None, None)
        if code in gold
        else _verdict(project, contest, task.id, count)
        for code, (task, count) in enumerate(zip(source.tasks, votes.tolist(), strict=True))
    ]
    labels, confidence, statuses, authors, reviews = zip(*rows, strict=True) if rows else [()] * 5
    status = np.array([STATUSES.index(name) for name in statuses], np.int64)
    consensus = Consensus(
        labels=labels,
        confidence=np.array(confidence, float),
        tied=status == STATUSES.index("tie"),
        credit=np.full(len(answers), np.nan),
        task_details={"authors": authors, "reviews": reviews},
        tables={"authors": _authors(contest), "reviewers": _reviewers(contest)},
    )
    return Assessment(
        answers, consensus, votes, status, Evidence(*np.zeros((4, len(source.people))))
    )


def _verdict(project: Project, contest: Contest, task: int, outputs: int) -> tuple[Any, ...]:
    standing = contest.standings.get(task)
    if standing is None or standing.best is None:
        return None, 0.0, "unlabelled", None, None
    # Each output that is still to come is as likely to be the best as any that has.
    confidence = standing.chance * min(1, outputs / project.overlap)
    agreed = standing.settled and confidence >= project.target_confidence
    statuses = {"single": outputs == 1, "tie": standing.tied, "agreed": agreed, "uncertain": True}
    entry = contest.entries[task][standing.best]
    status = next(name for name, holds in statuses.items() if holds)
    return entry.text, confidence, status, contest.names(entry), standing.reviews


def _authors(contest: Contest) -> Columns:
    """Ability comes from the outputs that a person alone wrote."""
    table = contest.fit.tables["authors"]
    ability = dict(zip(table["author"], table["ability"], strict=True))
    outputs = Counter(code for _, authors in contest.rated for code in authors)
    wins = Counter(
        code
        for task, standing in contest.standings.items()
        if standing.best and standing.reviews and not standing.tied
        for code in contest.entries[task][standing.best].authors
    )
    codes = sorted(outputs)
    return _people(contest.source, codes) | {
        "ability": [ability.get((code,)) for code in codes],
        "outputs": [outputs[code] for code in codes],
        "wins": [wins[code] for code in codes],
    }


def _reviewers(contest: Contest) -> Columns:
    done = Counter(review.reviewer for review in contest.reviews.given)
    codes, details = sorted(done), contest.fit.worker_details
    return _people(contest.reviews.snapshot, codes) | {
        "reviews": [done[code] for code in codes],
        **{name: [details[name][code] for code in codes] for name in ("bias", "reliability")},
    }


def _people(snapshot: Snapshot, codes: list[int]) -> dict[str, Any]:
    people = [snapshot.people[code] for code in codes]
    return {"user": [person.user_id for person in people], "email": list(map(str, people))}
