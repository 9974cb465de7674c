"""Tasks that would make good gold."""

from collections import Counter
from itertools import groupby
from operator import itemgetter

from django.db.models import Count, F, QuerySet, TextField
from django.db.models.functions import Cast

from crowdqc_django.models import Answer, Project, Task
from crowdqc_django.selectors.gold_book import gold_book

_POOL = 2000
_FEWEST_VOTES = 3


def undecided(project: Project) -> QuerySet[Task]:
    """Tasks that a lead has not dealt with, even if the results do not show it yet."""
    return project.tasks.filter(
        is_gold=False, host_id__isnull=False, decision__isnull=True, asked__lte=F("attempts")
    )


def gold_candidates(project: Project, count: int = 20) -> list[Task]:
    """Certain labels, those that caught somebody out first, evening out the classes of the gold."""
    sure = undecided(project).filter(status="agreed", votes__gte=_FEWEST_VOTES, gold__isnull=True)
    # Under a budget a task gets many votes, or less than full confidence, if someone disagreed.
    likely = sure.order_by("-votes", "confidence", "pk").values_list("consensus", "pk")[:_POOL]
    answers = Answer.objects.filter(task__in=[pk for _, pk in likely], stands=True)
    different = Count(Cast("labels", TextField()), distinct=True)
    unanimous = {task for task, n in answers.values_list("task").annotate(n=different) if n == 1}
    pool = sorted(likely, key=lambda row: row[1] in unanimous)
    ranked = sorted((label, rank, pk) for rank, (label, pk) in enumerate(pool))
    have = gold_balance(project)
    turns = sorted(
        (turn, rank, pk)
        for label, same in groupby(ranked, itemgetter(0))
        for turn, (_, rank, pk) in enumerate(same, start=have[label])
    )
    chosen = [pk for _, _, pk in turns[:count]]
    tasks = Task.objects.in_bulk(chosen)
    return [tasks[pk] for pk in chosen]


def gold_balance(project: Project) -> Counter[str]:
    """How much of the gold that tests people has each answer."""
    book = gold_book(project)
    return Counter(book.form.describe(e.labels) for e in book.entries.values() if not e.practice)
