"""Translator screening as a project's entry exam: a vocabulary test in a project of its own."""

from itertools import islice
from typing import Any, Literal

from crowdqc_django.host import data
from crowdqc_django.models import Annotator, Answer, Project
from crowdqc_django.models.creative import Candidate, Link
from crowdqc_django.services.creative import layouts
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.ledger import locked
from crowdqc_plugin.creative.screening import screen_newcomers
from crowdqc_plugin.creative.vocabulary import vocabulary_test
from crowdqc_plugin.errors import CrowdqcError

ADVICE = (
    "Tick a word only if you could translate it. Some of these words are made up, so do not guess."
    " You have one attempt."
)
_MOST_SENTENCES = 2000
_FEWEST_WORDS = 12


def make_test(project: Project, field: str, level: float) -> dict[str, Any]:
    """From the sentences in one field of the project's tasks."""
    if not 0 <= level <= 1:
        raise CrowdqcError(f"The pass level is a share from 0 to 1, not {level}.")
    values = ((pk, layouts.field_value(task, field)) for pk, task in data.all_task_data(project.pk))
    texts = (
        (pk, text) for pk, text in values if isinstance(text, str) and any(map(str.isalpha, text))
    )
    chosen = dict(islice(texts, _MOST_SENTENCES))
    if not chosen:
        raise CrowdqcError(f"No task has a sentence in {field!r} to make the exam from.")
    sentences = {"task": list(chosen), "text": list(chosen.values())}
    words = vocabulary_test(sentences)
    if len(words["word"]) < _FEWEST_WORDS:
        raise CrowdqcError(
            f"The sentences give only {len(words['word'])} words to ask about, and a fair exam "
            f"needs {_FEWEST_WORDS}. Import more tasks first."
        )
    return {"sentences": sentences, "words": dict(words), "level": level}


def mark_papers(link: Link) -> None:
    """Judge each person's first answer on its own, so that no result depends on who else sat."""
    marked = Candidate.objects.filter(project=link.project_id).values("user_id")
    papers = Answer.objects.filter(
        project=link.project_id, skipped=False, annotator__user_id__isnull=False
    ).exclude(annotator__user_id__in=marked)
    first = {a.annotator: a for a in papers.select_related("annotator").order_by("-created_at")}
    if not first:
        return
    exam, test = Project.objects.get(pk=link.project_id), Link.objects.get(pk=link.pk).test
    candidates = [_marked(exam, test, person, paper) for person, paper in first.items()]
    with locked(exam.pk):
        Candidate.objects.bulk_create(candidates, ignore_conflicts=True)


def _marked(exam: Project, test: Any, person: Annotator, paper: Answer) -> Candidate:
    ticked = exam.form.read(paper.original, {}).labels.get(layouts.KNOWN) or []
    words = test["words"]["word"]
    reports = test["words"] | {
        "worker": ["candidate"] * len(words),
        "label": ["yes" if word in ticked else "no" for word in words],
    }
    screening = screen_newcomers(test["sentences"], reports)
    result = {name: column[0] for name, column in screening.ranking(test["level"]).items()}
    real = [word for word in words if word in screening.source.frequency]
    return Candidate(
        project=exam,
        user_id=person.user_id or 0,
        email=person.email,
        known=round(sum(word in ticked for word in real) / len(real), 3),
        **{name: result[name] for name in ("ability", "bluffing", "passed")},
    )


def outcome(project: Project, person: Annotator) -> Literal["passed", "failed", "open"]:
    """Everyone passes where there is no exam."""
    if (link := links_of(project).exam) is None:
        return "passed"
    sat = Candidate.objects.filter(project=link.project_id, user_id=person.user_id or 0).first()
    if sat is None:
        return "open"
    return "passed" if sat.passed else "failed"


def invitation(project: Project) -> str:
    link = links_of(project).exam
    exams = Project.objects.filter(pk=link.project_id if link else 0)
    return (
        f"First take the short vocabulary test in the project “{exams.first()}”. "
        "Your tasks will appear here once it has been marked."
    )
