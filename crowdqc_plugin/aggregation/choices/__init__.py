"""Methods for single-choice questions."""

from collections.abc import Sequence

import numpy as np

from crowdqc_plugin.answers import Answers, Gold, Label
from crowdqc_plugin.results import Consensus

METHODS = ("auto", "majority")


def fit_choices(
    answers: Answers, gold: Gold, known: Sequence[Label], method: str, start: Consensus | None
) -> Consensus:
    """One skill for each person, each answer judged by the other answers on its task."""
    golden = [label for accepted in gold.values() for label in accepted]
    classes = sorted({*known, *answers.label.values, *golden}, key=str)
    index = {label: code for code, label in enumerate(classes)}
    given = np.array([index[v] for v in answers.label.values], np.intp)[answers.label.codes]
    size, width = len(answers.tasks), max(2, len(classes))
    task, worker, votes = answers.task, answers.worker, answers.votes()
    shared = votes[task] > 1
    skill = np.full(len(answers.workers), 0.75)
    for _ in range(1 if method == "majority" else 20):
        weight = np.log(skill * (width - 1) / (1 - skill))[worker]
        score = np.zeros((size, width))
        np.add.at(score, (task, given), weight)
        for code, accepted in gold.items():
            score[code, index[accepted[0]]] += 50
        chances = np.exp(score - score.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        right = chances[task, given]
        seen = np.bincount(worker, shared, len(skill))
        skill = (np.bincount(worker, right * shared, len(skill)) + 3) / (seen + 4)
    top = chances.max(axis=1)
    best = chances.argmax(axis=1).tolist()
    return Consensus(
        labels=[classes[code] if count else None for code, count in zip(best, votes, strict=True)],
        confidence=np.where(votes > 0, top, 0),
        tied=(np.isclose(chances, top[:, None]).sum(axis=1) > 1) & (votes > 0),
        credit=np.where(shared, right, np.nan),
        classes=classes,
        probabilities=chances[:, : len(classes)],
    )
