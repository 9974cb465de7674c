"""Rank translators by a vocabulary test, and say who can handle which sentence."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from crowdqc_plugin.aggregation.reviews.translators import Parameters, Trials, fit_translators
from crowdqc_plugin.aggregation.tallies import codes_of, shown
from crowdqc_plugin.aggregation.text.words import plain
from crowdqc_plugin.answers import Floats
from crowdqc_plugin.creative.rows import rows_of, yes_or_no
from crowdqc_plugin.creative.vocabulary import Source, read_sentences
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.results import Columns

PASS_LEVEL = 0.5


@dataclass(frozen=True)
class Screening:
    source: Source
    workers: list[str]
    parameters: Parameters
    bluffing: list[bool]
    """Who claimed to know most of the made-up words, and at least two."""
    warnings: list[str]

    def ranking(self, level: float = PASS_LEVEL) -> Columns:
        """Ablest first. To pass, someone must be expected to translate this share of the source
        sentences acceptably, and must not be bluffing.
        """
        if not 0 <= level <= 1:
            raise CrowdqcError(f"The pass level is a share from 0 to 1, not {level}.")
        at, bluffing = self.parameters, np.array(self.bluffing)
        difficulty = self._difficulty(self.source.sentences)
        expected = np.array([expit(ability - difficulty).mean() for ability in at.ability])
        order = np.lexsort((-at.ability.round(4), bluffing))
        return {
            "worker": [self.workers[code] for code in order],
            "ability": shown(at.ability[order]),
            "vocabulary": shown(at.vocabulary[order]),
            "acceptable": shown(expected[order]),
            "bluffing": bluffing[order].tolist(),
            "passed": ((expected >= level) & ~bluffing)[order].tolist(),
        }

    def predict(self, sentences: Any) -> Columns:
        """For rows of `task` and `text`: each honest translator's chance, best first."""
        new = read_sentences(sentences)
        order = [
            c
            for c in np.argsort(-self.parameters.ability.round(4), stable=True)
            if not self.bluffing[c]
        ]
        chance = expit(self.parameters.ability[order] - self._difficulty(new)[:, None])
        return {
            "task": [task for task in new for _ in order],
            "worker": [self.workers[code] for code in order] * len(new),
            "chance": shown(chance.ravel()),
        }

    def examine(self, reports: Any) -> "Screening":
        """Judge newcomers on this fit's scale. Nobody's result depends on who sits with them."""
        return _screen(self.source, reports, {}, self.parameters)

    def _difficulty(self, sentences: dict[str, list[str]]) -> Floats:
        features = self.source.sentence_features(list(sentences.values()))
        difficulty: Floats = features @ self.parameters.sentence_weights
        return difficulty


def screen_translators(sentences: Any, reports: Any, grades: Any = None) -> Screening:
    """`sentences` has `task`, `text`. `reports` has `task`, `worker`, `word`, `label` (known?).
    `grades` has `task`, `worker`, `label` (was the translation acceptable?).
    """
    rows = [] if grades is None else rows_of(grades, "grades", ("worker", "task"), ("label",))
    if rows and not any(label for _, _, label in rows):
        raise CrowdqcError("The grades need a column named label, with yes or no.")
    graded = {(worker, task): yes_or_no(label, "A grade") for worker, task, label in rows if label}
    return _screen(Source(sentences), reports, graded, None)


def screen_newcomers(sentences: Any, reports: Any) -> Screening:
    """With no fit to go by: all words and sentences count alike, and each person stands alone."""
    nobody, even = np.zeros(0), np.zeros(3)
    return _screen(Source(sentences), reports, {}, Parameters(nobody, nobody, nobody, even, even))


def _screen(
    source: Source, reports: Any, graded: dict[tuple[str, str], bool], held: Parameters | None
) -> Screening:
    rows = rows_of(reports, "reports", ("worker", "task", "word"), ("label",))
    said = {
        (w, t, plain(word)): yes_or_no(label, "A report") for w, t, word, label in rows if label
    }
    real = {key: known for key, known in said.items() if key[2] in source.frequency}
    if not real:
        raise CrowdqcError("No report has a word from the sentences and a label of yes or no.")
    trial = codes_of([*graded, *(key[:2] for key in real)])
    if unknown := sorted({task for _, task in trial} - source.sentences.keys()):
        raise CrowdqcError(f"Task {unknown[0]} is not among the sentences.")
    worker = codes_of((key[0] for key in (*said, *graded)), key=str)
    task = codes_of(task for _, task in trial)
    features = source.sentence_features([source.sentences[name] for name in task])
    trials = Trials(
        translators=len(worker),
        translator=np.array([worker[name] for name, _ in trial]),
        sentence_features=features[[task[name] for _, name in trial]],
        grade=np.array([graded.get(key, np.nan) for key in trial], float),
        trial=np.array([trial[key[:2]] for key in real]),
        word_features=source.word_features([key[2] for key in real]),
        known=np.array(list(real.values()), float),
    )
    decoys = Counter((key[0], known) for key, known in said.items() if key not in real)
    bluffing = [decoys[name, True] > max(1, decoys[name, False]) for name in worker]
    ungraded = (
        "With no grades, the model cannot be sure which reports mean able and which unable. "
        "The ranking rests on vocabulary, and the pass level is a guess: grade a few translations."
    )
    warnings = [] if graded or held else [ungraded]
    return Screening(source, list(worker), fit_translators(trials, held), bluffing, warnings)
