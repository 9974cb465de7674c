"""From a snapshot to labels, evidence and a plan. Nothing here writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdqc_django.models import Annotator, Project
from crowdqc_django.services import thresholds
from crowdqc_django.services.creative.contest import Contest, assess_outputs, hold_contest
from crowdqc_django.services.creative.links import links_of
from crowdqc_django.services.creative.routing import review_plan
from crowdqc_django.services.snapshot import Snapshot
from crowdqc_plugin.answers import Floats
from crowdqc_plugin.assessment import STATUSES, Assessment, assess
from crowdqc_plugin.budget.costs import apply_costs
from crowdqc_plugin.budget.plan import Plan, plan_work
from crowdqc_plugin.trust.estimate import Evidence, Trust, estimate_trust


@dataclass(frozen=True)
class Fit:
    snapshot: Snapshot
    questions: Mapping[str, Assessment]
    credit: Floats
    compared: Floats
    """Each worker's agreement with others, averaged over the questions."""
    plan: Plan
    contest: Contest | None = None


def fit_project(project: Project, snapshot: Snapshot) -> Fit:
    rules, questions = project.rules, {}
    if contest := hold_contest(project, snapshot):
        # Outputs are not meant to agree, so each task gets a set number.
        rules = replace(rules, policy="fixed")
    for name, kind in project.form.questions.items():
        accepted = {t: [g[name] for g in gold if name in g] for t, gold in snapshot.gold.items()}
        gold = {task: labels for task, labels in accepted.items() if labels}
        if contest and name == contest.link.question:
            found = assess_outputs(project, contest, gold)
        else:
            found = assess(kind, snapshot.question(name)[0], gold, rules, snapshot.paused)
        questions[name] = _with_decisions(found, name, snapshot)
    if not questions:
        nothing = np.zeros(len(snapshot.people))
        return Fit(snapshot, {}, nothing, nothing, _one_answer_each(snapshot))
    credit, compared = np.mean([found.evidence.agreement for found in questions.values()], axis=0)
    if snapshot.partial:
        # The last full fit knows more of anyone whom the window has seen less of.
        stored = np.array([(p.credit, p.compared) for p in snapshot.people], float).reshape(-1, 2).T
        credit, compared = np.where(stored[1] > compared, stored, [credit, compared])
    plan = plan_work(
        list(questions.values()), trust_of(project, snapshot.people, credit, compared), rules
    )
    if links_of(project).reviewing:
        plan = review_plan(project, snapshot, plan)
    final = {
        name: thresholds.apply(project, name, apply_costs(found, rules))
        for name, found in questions.items()
    }
    return Fit(snapshot, final, credit, compared, plan, contest)


def trust_of(
    project: Project, people: Sequence[Annotator], credit: Floats, compared: Floats
) -> Trust:
    """Gold comes from people's checks, which also remember blanks and deleted answers."""
    score, seen = np.array([(p.gold_score, p.gold_seen) for p in people], float).reshape(-1, 2).T
    earns = [p.source in (Annotator.Source.PERSON, Annotator.Source.MODEL) for p in people]
    floor = min((kind.trust_floor for kind in project.form.questions.values()), default=0)
    return estimate_trust(Evidence(score, seen, credit * earns, compared * earns, floor=floor))


def _with_decisions(found: Assessment, name: str, snapshot: Snapshot) -> Assessment:
    labels, status = list(found.consensus.labels), found.status.copy()
    confidence = found.consensus.confidence.copy()
    for task, decided in snapshot.decided.items():
        if name in decided and task not in snapshot.gold:
            labels[task], confidence[task], status[task] = (
                decided[name],
                1,
                STATUSES.index("decided"),
            )
    consensus = replace(found.consensus, labels=labels, confidence=confidence)
    return replace(found, consensus=consensus, status=status)


def _one_answer_each(snapshot: Snapshot) -> Plan:
    """With no question to score, nothing can call for a second answer."""
    wanted = np.array([task.attempts == 0 for task in snapshot.tasks], np.int64)
    return Plan(wanted.astype(float), wanted)
