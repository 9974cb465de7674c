"""Writing what a source's fit found. Each step compares first, so it is safe to repeat."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random

from django.db.models import QuerySet

from crowdqc_django.db import batches, save_fields
from crowdqc_django.host import creation, data
from crowdqc_django.models import Mode, Project, Task
from crowdqc_django.models.creative import Link, Output, Recusal, Showing
from crowdqc_django.services import enrolment
from crowdqc_django.services.creative import layouts
from crowdqc_django.services.creative.contest import Contest
from crowdqc_django.services.creative.entries import Shown
from crowdqc_django.services.creative.routing import Want, wanted_reviews
from crowdqc_django.services.ledger import locked, note_change

_BATCH = 500
_CLOSED = Want(0, 0)
_RATING = ("authors", "quality", "reviews", "best")


def feed(link: Link, contest: Contest | None) -> None:
    """Open, close and add review tasks. With no contest, nothing is under review."""
    wants = wanted_reviews(contest) if contest else {}
    Link.objects.filter(pk=link.pk).update(seen=contest.reviews.snapshot.changes if contest else 0)
    with _feeding(link) as review:
        if review.mode != Mode.CONTROL or data.project(review.pk) is None:
            wants = {}
        showings = _showings(review.showings.all())
        _update(review, showings, wants)
        if contest is None:
            Link.objects.filter(pk=link.pk).update(seen=review.changes)
            return
        _recuse(review, contest, showings)
    for some in batches(sorted(wants.keys() - showings.keys()), _BATCH):
        # A task and its recusals commit together, so that no author can be handed it in between.
        with _feeding(link) as review:
            known = _showings(review.showings.filter(source_task__in={s.source_task for s in some}))
            _recuse(
                review, contest, _add(review, contest, [s for s in some if s not in known], wants)
            )


@contextmanager
def _feeding(link: Link) -> Iterator[Project]:
    """Locks the review project. Its source need not hear again of the changes made here."""
    with locked(link.project_id) as review:
        before = review.changes
        yield review
        Link.objects.filter(pk=link.pk, seen=before).update(seen=review.changes)


def _showings(rows: QuerySet[Showing]) -> dict[Shown, Showing]:
    live = rows.filter(task__host_id__isnull=False)
    return {Shown(row.source_task, row.left, row.right).unordered: row for row in live}


def _update(
    review: Project, showings: Mapping[Shown, Showing], wants: Mapping[Shown, Want]
) -> None:
    changed = []
    for shown, row in showings.items():
        if (want := wants.get(shown, _CLOSED)) != (row.wanted, row.value):
            row.wanted, row.value = want
            changed.append(row)
    if changed:
        save_fields(changed, Want._fields)
        note_change(review)


def _add(
    review: Project, contest: Contest, new: Sequence[Shown], wants: Mapping[Shown, Want]
) -> dict[Shown, Showing]:
    link = contest.link
    sources = Task.objects.filter(pk__in={shown.source_task for shown in new})
    number = dict(sources.values_list("pk", "host_id"))
    found = data.tasks(link.source_id or 0, [n for n in number.values() if n])
    sides, rows = {}, []
    for shown in new:
        if source := found.get(host_id := number[shown.source_task] or 0):
            keys = Random(f"{review.secret} {shown}").sample(shown.keys, len(shown.keys))
            sides[shown] = Shown(shown.source_task, *keys)
            texts = [contest.entries[shown.source_task][key].text for key in keys]
            rows.append(layouts.review_data(link, host_id, source.data, texts))
    created = creation.create_tasks(review.pk, rows)
    numbers = [pk for pk, _, _ in created]
    # SQLite may have given a new task the id of one whose deletion is not known here yet.
    stale = review.tasks.filter(host_id__in=numbers)
    enrolment.retire(review, list(stale.values_list("pk", flat=True)))
    enrolment.enrol(review, created)
    task = dict(review.tasks.filter(host_id__in=numbers).values_list("number", "pk"))
    added = {
        shown: Showing(
            project=review, task_id=task[n], **sides[shown]._asdict(), **wants[shown]._asdict()
        )
        for shown, n in zip(sides, numbers, strict=True)
    }
    Showing.objects.bulk_create(added.values())
    return added


def _recuse(review: Project, contest: Contest, showings: Mapping[Shown, Showing]) -> None:
    needed = {
        (row.task_id, user_id)
        for shown, row in showings.items()
        for key in shown.keys
        if (entry := contest.entries.get(shown.source_task, {}).get(key))
        for user_id in entry.writers
    }
    later = review.recusals.filter(task__gte=min(needed, default=(0, 0))[0])
    new = needed - set(later.values_list("task", "user_id"))
    Recusal.objects.bulk_create(Recusal(project=review, task_id=t, user_id=u) for t, u in new)


def store_outputs(project: Project, contest: Contest | None) -> None:
    """Keep each output's rating for the lead. The source must be locked."""
    stored = {(row.task_id, row.key): row for row in project.outputs.defer("text")}
    new, changed = [], []
    for output in _outputs(project, contest) if contest else ():
        before = stored.pop((output.task_id, output.key), None)
        if before is None:
            new.append(output)
        elif any(getattr(before, name) != getattr(output, name) for name in _RATING):
            output.pk = before.pk
            changed.append(output)
    for some in batches([row.pk for row in stored.values()], _BATCH):
        Output.objects.filter(pk__in=some).delete()
    save_fields(changed, _RATING)
    Output.objects.bulk_create(new)


def _outputs(project: Project, contest: Contest) -> list[Output]:
    outputs = []
    for task, own in contest.entries.items():
        for key, entry in own.items():
            quality, reviews = contest.rated[task, entry.authors]
            outputs.append(
                Output(
                    project_id=project.pk,
                    link_id=contest.link.pk,
                    task_id=task,
                    key=key,
                    text=entry.text,
                    authors=contest.names(entry),
                    quality=round(quality, 2) if reviews else None,
                    reviews=reviews,
                    best=key == contest.standings[task].best,
                )
            )
    return outputs
