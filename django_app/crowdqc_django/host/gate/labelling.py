"""An annotator's work in a controlled project: tasks, answers and drafts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from core.utils.params import bool_from_request
from django.db.models import QuerySet
from django.middleware.csrf import get_token
from rest_framework.exceptions import ValidationError
from tasks.models import AnnotationDraft

from crowdqc_django.host.gate import payloads
from crowdqc_django.host.gate.call import Call, Denied, reply
from crowdqc_django.models import Answer, Assignment, Check, Purpose
from crowdqc_django.services import stream
from crowdqc_django.services.stream import Refusal

_HISTORY = 100
_ANSWER_FIELDS = ("result", "lead_time", "draft_id")
_DRAFT_FIELDS = ("result", "lead_time")


@contextmanager
def _explained(call: Call, status: int) -> Iterator[None]:
    """Turns a refusal into a reply that the page's script shows as a notice."""
    try:
        yield
    except Refusal as refusal:
        context = {"reason": refusal.reason}
        if person := refusal.person:
            status = 403
            appeal = "open" if person.appeal_open else "kept" if person.appealed_at else "possible"
            context.update(
                appeal=appeal, reply=person.appeal_reply or "", csrf=get_token(call.request)
            )
        # The script asks for 200, because a browser logs any other status as an error.
        quiet = call.request.GET.get("quiet") == "1" and refusal.reason != "NOT_YOURS"
        raise Denied(str(refusal), 200 if quiet else status, context) from None


def next_task(call: Call) -> Any:
    with _explained(call, 404):
        task_id = stream.next_task(call.project_id, call.user.pk)
    return reply(payloads.task(call.project_id, task_id, call.user, []))


def next_task_action(call: Call) -> Any:
    if call.request.GET.get("id") != "next_task":
        raise Denied()
    return next_task(call)


def _own_answers(call: Call) -> QuerySet[Answer]:
    own = Answer.objects.filter(annotator__project=call.project_id, annotator__user_id=call.user.pk)
    return own.filter(annotation_id__isnull=False)


def _answers_on(call: Call, task_id: int) -> list[Answer]:
    own = _own_answers(call).filter(task__project=call.project_id, task__host_id=task_id)
    return list(own.order_by("pk"))


def _own_answer(call: Call, annotation_id: int) -> Answer:
    answer = _own_answers(call).filter(annotation_id=annotation_id).select_related("task").first()
    if answer is None:
        raise Denied("This annotation is not yours.")
    _admit(call, answer.task.number)
    return answer


def _admit(call: Call, task_id: int, paying: bool = False) -> None:
    with _explained(call, 403):
        stream.admit(call.project_id, call.user.pk, task_id, paying)


def history(call: Call) -> Any:
    handed = Assignment.objects.filter(
        annotator__project=call.project_id, annotator__user_id=call.user.pk
    )
    recent = handed.filter(task__host_id__isnull=False).order_by("-pk")[:_HISTORY]
    tasks = list(recent.values_list("task", "task__number"))
    answers = _own_answers(call).filter(task__in=[pk for pk, _ in tasks]).order_by("pk")
    given = dict(answers.values_list("task", "annotation_id"))
    return reply([{"taskId": n, "annotationId": given[pk]} for pk, n in tasks[::-1] if pk in given])


def read_task(call: Call) -> Any:
    _admit(call, task_id := call.kwargs["pk"])
    return reply(payloads.task(call.project_id, task_id, call.user, _answers_on(call, task_id)))


def list_answers(call: Call) -> Any:
    _admit(call, task_id := call.kwargs["pk"])
    return reply([payloads.annotation(a, task_id, call.user) for a in _answers_on(call, task_id)])


def read_answer(call: Call) -> Any:
    answer = _own_answer(call, call.kwargs["pk"])
    return reply(payloads.annotation(answer, answer.task.number, call.user))


def submit(call: Call) -> Any:
    return _write_answer(call, call.kwargs["pk"])


def edit_answer(call: Call) -> Any:
    answer = _own_answer(call, call.kwargs["pk"])
    if answer.skipped and "result" not in call.body and not _skipping(call):
        raise Denied("Send the result that is to replace the skip.", 400)
    return _write_answer(call, answer.task.number, answer)


def _write_answer(call: Call, task_id: int, edited: Answer | None = None) -> Any:
    skipping, body = _skipping(call), _checked_body(call, task_id, _ANSWER_FIELDS)
    if skipping and any(not answer.skipped for answer in _answers_on(call, task_id)):
        raise Denied("You have already answered this task. You can change the answer.", 400)
    try:
        _admit(call, task_id, paying=not skipping)
    except Denied as denial:
        if denial.context.get("reason") == "EXPIRED":
            _keep_as_draft(call, task_id, body)
            denial.detail += " Your work is kept as a draft."
        raise
    # An edit always carries a result, or a colleague's change would become the author's own.
    kept = {"result": edited.result} if edited else {}
    response = call.proceed(kept | body | {"was_cancelled": skipping})
    if response.status_code >= 300:
        return response
    stream.take_in(call.project_id, call.user.pk, task_id)
    answer = Answer.objects.filter(annotation_id=response.data["id"]).latest("pk")
    shown = payloads.annotation(answer, task_id, call.user) | _practice_feedback(answer)
    return reply(shown, response.status_code)


def _skipping(call: Call) -> bool:
    try:
        return any(
            bool_from_request(s, "was_cancelled", False) for s in (call.request.GET, call.body)
        )
    except ValidationError as error:
        raise Denied("was_cancelled must be true or false.", 400) from error


def _checked_body(call: Call, task_id: int, allowed: tuple[str, ...]) -> dict[str, Any]:
    """The fields that an annotator may set. Naming another author, task or project is refused."""
    own = {"completed_by": call.user.pk, "task": task_id, "project": call.project_id}
    for name, value in own.items():
        if any(str(given) != str(value) for given in call.values(name, call.body)):
            raise Denied(f"Only a lead can set {name}.")
    if call.body.get("ground_truth") not in (None, False, "false", "False"):
        raise Denied("Only a lead can set ground_truth.")
    body = {name: call.body[name] for name in allowed if call.body.get(name) is not None}
    result = body.get("result", [])
    if not isinstance(result, list) or not all(isinstance(item, dict) for item in result):
        raise Denied("result must be a JSON list of Label Studio items.", 400)
    return body


def _keep_as_draft(call: Call, task_id: int, body: Mapping[str, Any]) -> None:
    own = {"task_id": task_id, "user": call.user, "annotation": None}
    draft = AnnotationDraft.objects.filter(**own).first() or AnnotationDraft(**own)
    draft.result = body.get("result", [])
    draft.save()


def _practice_feedback(answer: Answer) -> dict[str, Any]:
    practice = Check.objects.filter(answer=answer, purpose=Purpose.PRACTICE, gold__practice=True)
    check = practice.select_related("gold", "project").first()
    if check is None:
        return {}
    right = check.project.form.describe(check.gold.accepted[0])
    return {"practice": {"passed": check.passed, "answer": right, "why": check.gold.explanation}}


def undo_skip(call: Call) -> Any:
    """An answer was paid for and may be a gold score, so only a skip can be taken back."""
    answer = _own_answer(call, call.kwargs["pk"])
    if not answer.skipped:
        raise Denied("You can change your answer, but not delete it.")
    response = call.proceed({})
    stream.take_in(call.project_id, call.user.pk, answer.task.number)
    return response


def list_drafts(call: Call) -> Any:
    _admit(call, call.kwargs["pk"])
    return reply(payloads.drafts(call.kwargs["pk"], call.user))


def start_draft(call: Call) -> Any:
    _admit(call, task_id := call.kwargs["pk"])
    if (
        "annotation_id" in call.kwargs
        and _own_answer(call, call.kwargs["annotation_id"]).task.number != task_id
    ):
        raise Denied("That annotation is on another task.", 400)
    return call.proceed(_checked_body(call, task_id, _DRAFT_FIELDS))


def own_draft(call: Call) -> Any:
    own = AnnotationDraft.objects.filter(pk=call.kwargs["pk"], user=call.user)
    task_id = own.values_list("task_id", flat=True).first()
    if task_id is None:
        raise Denied("This draft is not yours.")
    _admit(call, task_id)
    return call.proceed(_checked_body(call, task_id, _DRAFT_FIELDS))
