"""Files that a lead uploads: gold, and a table about people."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from crowdqc_django.db import batches
from crowdqc_django.host import data
from crowdqc_django.host.accounts import User
from crowdqc_django.models import Annotator, Gold, Project
from crowdqc_django.models.workspace import Attributes, GoldFile
from crowdqc_django.services import gold
from crowdqc_django.services.ledger import locked, note_change, record
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.formats import gold_import, limits
from crowdqc_plugin.formats.files import File
from crowdqc_plugin.formats.gold_import import GoldMapping, Outline, Preview, TaskGold, Upload
from crowdqc_plugin.formats.notes import Notes
from crowdqc_plugin.formats.options import ReadOptions
from crowdqc_plugin.formats.tables import read_sheet
from crowdqc_plugin.formats.task_matching import ProjectTask
from crowdqc_plugin.insights.attributes import read_attributes

_KEPT_FOR = timedelta(days=1)
_MOST_ATTRIBUTES = 50


def received(file: "UploadedFile[bytes]", **how_to_read: str | None) -> Upload:
    name = file.name or "The file"
    limits.refuse_past(limits.UPLOAD_BYTES, file.size or 0, "bytes", name)
    return Upload(name, file.read(), **how_to_read)


def keep(project: Project, upload: Upload) -> GoldFile:
    project.gold_files.filter(at__lt=timezone.now() - _KEPT_FOR).only("pk").delete()
    return project.gold_files.create(name=upload.name, content=upload.content)


def kept(project: Project, file_id: int, **how_to_read: str | None) -> Upload:
    file = project.gold_files.filter(pk=file_id).first()
    if file is None:
        raise CrowdqcError("That upload is no longer kept. Upload the file again.")
    return Upload(file.name, bytes(file.content), **how_to_read)


def outline(project: Project, upload: Upload) -> Outline:
    return gold_import.outline_upload(upload, project.form, _first_tasks(project))


def data_fields(project: Project) -> list[str]:
    """What a file's rows could be matched on, apart from the task's id."""
    return list(dict.fromkeys(name for _, fields in _first_tasks(project) for name in fields))


def _first_tasks(project: Project) -> list[ProjectTask]:
    return list(islice(data.all_task_data(project.pk), 1000))


def preview(project: Project, upload: Upload, mapping: GoldMapping, overwrite: bool) -> Preview:
    rows = project.gold.filter(task__host_id__isnull=False).exclude(state=Gold.State.RETIRED)
    known = {
        task: TaskGold(results, explanation)
        for task, results, explanation in rows.values_list("task__number", "results", "explanation")
    }
    tasks = _tasks_to_match(project, upload, mapping)
    return gold_import.preview_upload(upload, mapping, project.form, tasks, known, overwrite)


def _tasks_to_match(
    project: Project, upload: Upload, mapping: GoldMapping
) -> Iterator[ProjectTask]:
    """Ids are looked up. Only matching on a data field has to read every task."""
    if mapping.data_field:
        yield from data.all_task_data(project.pk)
        return
    keys = {
        row.key for row in gold_import.preview_upload(upload, mapping, project.form, (), {}).rows
    }
    ids = sorted({int(key) for key in keys if key.isdecimal() and len(key) < 10})
    for some in batches(ids, 5000):
        yield from ((pk, task.data) for pk, task in data.tasks(project.pk, some).items())


def import_gold(project: Project, actor: User, upload: Upload, found: Preview) -> int:
    """Save the rows that a preview calls matched: all of them, or none. Says how many."""
    items = [
        gold.NewGold(task, new.accepted, new.explanation or None)
        for task, new in found.changes.items()
    ]
    with locked(project.pk) as held:
        for some in batches(items, gold.MOST_AT_ONCE):
            gold.put(held, actor, some, f"From {upload.name}.")
    return len(items)


def set_attributes(project_id: int, actor: User, upload: Upload) -> list[str]:
    """Replace what is known about people with a table's columns. Gives the warnings."""
    file, notes = File(upload.name, upload.content, upload.encoding), Notes()
    sheet = read_sheet(file, ReadOptions(sheet=upload.sheet))
    limits.refuse_past(_MOST_ATTRIBUTES + 1, len(sheet), "columns", upload.name)
    with locked(project_id) as project:
        people = list(project.annotators.filter(source=Annotator.Source.PERSON))
        emails = {who.user_id: who.email for who in people}
        columns = read_attributes(sheet, list(emails), emails, notes, upload.decimal)
        project.attributes.all().delete()
        Attributes.objects.bulk_create(
            Attributes(project=project, annotator=who, values=dict(zip(columns, row, strict=True)))
            for who, *row in zip(people, *columns.values(), strict=True)
        )
        record(project, actor, "attributes uploaded", upload.name, columns=list(columns))
        note_change(project)
    return notes.warnings
