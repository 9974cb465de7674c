"""What a person's gold answers say about them. Nothing here writes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from django.db.models import QuerySet, Sum

from crowdqc_django.db import batches
from crowdqc_django.host import accounts
from crowdqc_django.models import Annotator, Check, Gold, Project, Purpose
from crowdqc_django.selectors import roles
from crowdqc_django.selectors.gold_book import Entry, answer_key, gold_book
from crowdqc_plugin.trust.pausing import Bar, GoldAnswer, Tally, Verdict, judge, set_bar

RETRAINING_EXAM = 5
"""Questions in the exam after retraining, where the project has no entry exam."""

_FREE_SKIPS = 2
_PRIOR_ANSWERS = 2


def counted(checks: QuerySet[Check]) -> QuerySet[Check]:
    """The checks that measure accuracy."""
    active = checks.filter(gold__state=Gold.State.ACTIVE, skipped=False)
    return active.exclude(purpose=Purpose.PRACTICE)


def bar_for(project: Project, person: Annotator | None = None) -> Bar:
    peers = project.annotators.filter(pause="", gold_seen__gt=0).exclude(
        pk=person.pk if person else 0
    )
    tallies = [Tally(*row) for row in peers.values_list("gold_passed", "gold_seen")]
    return set_bar(tallies, gold_book(project).chance, project.rules)


def among_good_people(gold: Gold, bar: Bar) -> Tally:
    """How a gold task has fared, counting paused people who do well on the other gold.

    Without them, wrong gold would hide by pausing everyone who misses it.
    """
    paused = gold.checks.filter(skipped=False).exclude(annotator__pause="")
    rows = paused.values_list("passed", "annotator__gold_passed", "annotator__gold_seen")
    fair = (bar.good + bar.chance) / 2
    marks = [mark for mark, passed, seen in rows if seen > 1 and passed - mark > fair * (seen - 1)]
    return Tally(gold.passed + sum(marks), gold.seen + len(marks))


def record_elsewhere(project: Project, person: Annotator) -> Tally | None:
    others = Annotator.objects.filter(
        user_id=person.user_id, project__organization_id=project.organization_id
    )
    total = others.exclude(pk=person.pk).aggregate(passed=Sum("gold_passed"), seen=Sum("gold_seen"))
    return Tally(total["passed"], total["seen"]) if total["seen"] else None


def checks_since_resume(person: Annotator, purposes: Sequence[str]) -> list[Check]:
    checks = person.checks.filter(purpose__in=purposes, gold__state=Gold.State.ACTIVE)
    if person.judged_from:
        checks = checks.filter(at__gt=person.judged_from)
    return list(checks.select_related("gold").defer("gold__results").order_by("at", "pk"))


def gold_history(person: Annotator, checks: Sequence[Check]) -> Iterator[GoldAnswer]:
    """Checks as the pause rule sees them.

    Skipping is free, but someone who skips gold far more often than other tasks has found a way
    to spot it, and those skips are misses.
    """
    skipped = sum(check.skipped for check in checks)
    other_skips = max(0, person.skips - skipped)
    other_tasks = max(1, person.answers + person.skips - len(checks))
    excused = _FREE_SKIPS + 2 * len(checks) * other_skips / other_tasks
    for check in checks:
        excused -= check.skipped
        if check.skipped and excused >= 0:
            continue
        own = not (person.pause or check.skipped)
        others = Tally(check.gold.passed - (own and check.passed), check.gold.seen - own)
        given = None if check.skipped else answer_key(check.given)
        yield GoldAnswer(check.passed, others, given, answer_key(check.gold.accepted[0]))


def verdict_on(project: Project, person: Annotator) -> Verdict:
    history = list(gold_history(person, checks_since_resume(person, [Purpose.TEST])))
    # A resume is a clean slate, whatever happened elsewhere.
    prior = None if person.judged_from else record_elsewhere(project, person)
    return judge(history, bar_for(project, person), project.rules, prior)


def exam_size(project: Project, person: Annotator) -> int:
    return project.exam_size or RETRAINING_EXAM * person.retraining


def exam_outcome(
    project: Project, person: Annotator, gold_left: bool = True
) -> Literal["passed", "failed", "open"]:
    """A skip is a miss. Once the gold runs out, the attempt under way is marked as it stands."""
    size = exam_size(project, person)
    marks = [check.passed for check in checks_since_resume(person, [Purpose.EXAM])] if size else []
    attempts = [some for some in batches(marks, size or 1) if len(some) == size or not gold_left]
    if not size or (not marks and not gold_left):
        return "passed"
    prior = record_elsewhere(project, person)
    if any(_exam_score(attempt, prior) >= project.exam_pass - 1e-9 for attempt in attempts):
        return "passed"
    return "failed" if len(attempts) >= project.exam_attempts or not gold_left else "open"


def _exam_score(marks: Sequence[bool], prior: Tally | None) -> float:
    """A record in other projects counts as two more answers, where that helps."""
    plain = sum(marks) / len(marks)
    if prior is None:
        return plain
    weight = min(_PRIOR_ANSWERS, prior.seen / 10)
    return max(plain, (sum(marks) + weight * prior.passed / prior.seen) / (len(marks) + weight))


def unseen_gold(
    project: Project,
    person: Annotator,
    met: set[int],
    practice: bool = False,
    joined: Mapping[int | None, datetime] | None = None,
) -> dict[int, Entry]:
    """The gold that a person has not `met` and, unless the lead allows it, could not have read."""
    entries = gold_book(project).entries
    unseen = {pk: e for pk, e in entries.items() if pk not in met and e.practice == practice}
    if practice or project.test_exposed_gold:
        return unseen
    if joined is None and any(entry.readable_until for entry in unseen.values()):
        joined = accounts.joined_at([person.user_id])
    since = (joined or {}).get(person.user_id)
    return {
        pk: entry
        for pk, entry in unseen.items()
        if not (since and entry.readable_until and since < entry.readable_until)
        and not (person.knows_gold_until and entry.known_at < person.knows_gold_until)
    }


class Replayed(NamedTuple):
    person: Annotator
    after: int
    """How many gold answers it took."""
    reason: str


def testable_people(project: Project) -> QuerySet[Annotator]:
    people = project.annotators.filter(pause="", gold_seen__gt=0)
    return people.exclude(user_id__in=roles.lead_ids(project))


def replay_rule(project: Project) -> list[Replayed]:
    """Whom the pause rule would stop if every gold answer on record counted."""
    caught = []
    for person in testable_people(project):
        checks = checks_since_resume(person, [Purpose.TEST, Purpose.HISTORY])
        history, bar = list(gold_history(person, checks)), bar_for(project, person)
        for length, answer in enumerate(history, start=1):
            if not answer.passed and (verdict := judge(history[:length], bar, project.rules)).pause:
                caught.append(Replayed(person, length, verdict.reason))
                break
    return caught
