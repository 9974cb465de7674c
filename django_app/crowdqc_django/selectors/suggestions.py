"""Tasks that would make good gold."""

from collections import Counter

from crowdqc_django.models import Project, Task
from crowdqc_django.selectors.gold_book import gold_book

_POOL = 2000
_FEWEST_VOTES = 3


def gold_candidates(project: Project, count: int = 20) -> list[Task]:
    """Certain labels, those that caught somebody out first, evening out the classes of the gold."""
    sure = project.tasks.filter(
        status="agreed", is_gold=False, host_id__isnull=False, votes__gte=_FEWEST_VOTES
    )
    # Under a budget, a task gets many votes only if someone disagreed.
    pool = list(sure.filter(gold__isnull=True).order_by("-votes", "-confidence", "pk")[:_POOL])
    book = gold_book(project)
    have = Counter(book.form.describe(entry.labels) for entry in book.entries.values())
    chosen: list[Task] = []
    while pool and len(chosen) < count:
        # Where most people voted alike but not all, the confidence is high but not the highest.
        task = min(pool, key=lambda t: (have[t.consensus], -t.votes, t.confidence or 0))
        pool.remove(task)
        chosen.append(task)
        have[task.consensus] += 1
    return chosen
