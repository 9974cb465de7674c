"""Source sentences, their features, and a vocabulary test made from them."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from crowdqc_plugin.aggregation.text.words import words
from crowdqc_plugin.answers import Floats
from crowdqc_plugin.creative.rows import rows_of
from crowdqc_plugin.errors import CrowdqcError
from crowdqc_plugin.results import Columns

_WORDS_PER_DECOY = 6


def read_sentences(table: Any) -> dict[str, list[str]]:
    """The words of each sentence, from rows of `task` and `text`."""
    sentences: dict[str, list[str]] = {}
    for task, text in rows_of(table, "sentences", ("task", "text")):
        if sentences.setdefault(task, cut := words(text)) != cut:
            raise CrowdqcError(f"Task {task} has two different sentences.")
    if not sentences:
        raise CrowdqcError("There are no sentences.")
    return sentences


class Source:
    """Features are an intercept, length and log frequency, standardised on these sentences."""

    def __init__(self, table: Any) -> None:
        self.sentences = read_sentences(table)
        self.frequency = Counter(word for cut in self.sentences.values() for word in cut)
        self._word_scale = _scale(self._raw_words(list(self.frequency)))
        self._sentence_scale = _scale(self._raw_sentences(list(self.sentences.values())))

    def word_features(self, some: Sequence[str]) -> Floats:
        return _standardised(self._raw_words(some), *self._word_scale)

    def sentence_features(self, some: Sequence[Sequence[str]]) -> Floats:
        return _standardised(self._raw_sentences(some), *self._sentence_scale)

    def _raw_words(self, some: Sequence[str]) -> Floats:
        return np.column_stack([list(map(len, some)), np.log1p([self.frequency[w] for w in some])])

    def _raw_sentences(self, some: Sequence[Sequence[str]]) -> Floats:
        common = [np.log1p([self.frequency[word] for word in cut]).mean() for cut in some]
        return np.column_stack([list(map(len, some)), common])


def vocabulary_test(sentences: Any, size: int = 12, each: int = 4) -> Columns:
    """Rows of `task` and `word`, shuffled: the `each` hardest words of `size` sentences, which
    range from easy to hard, and some made-up words that catch people who claim everything.
    """
    if size < 1 or each < 1:
        raise CrowdqcError("A test needs at least one sentence and one word from each.")
    source = Source(sentences)
    tasks = sorted(source.sentences, key=source.sentences.__getitem__)
    features = source.sentence_features([source.sentences[task] for task in tasks])
    by_difficulty = np.argsort((features @ [0, 1, -1]).round(9), kind="stable")
    asked: dict[str, str] = {}
    for at in np.unique(np.linspace(0, len(tasks) - 1, size).round().astype(int)):
        task = tasks[by_difficulty[at]]
        fresh = {
            w for w in source.sentences[task] if w not in asked and not any(map(str.isdigit, w))
        }
        hardest = sorted(fresh, key=lambda word: (source.frequency[word], -len(word), word))
        asked |= dict.fromkeys(hardest[:each], task)
    if not asked:
        raise CrowdqcError("The sentences have no words to ask about.")
    rng = Random(0)
    decoys = _decoys(source, len(asked) // _WORDS_PER_DECOY, rng)
    asked |= {decoy: rng.choice(list(asked.values())) for decoy in decoys}
    shuffled = rng.sample(sorted(asked), len(asked))
    return {"task": [asked[word] for word in shuffled], "word": shuffled}


def _decoys(source: Source, count: int, rng: Random) -> list[str]:
    """The start of one long word on the end of another, joined at a letter that both have."""
    long = sorted(word for word in source.frequency if len(word) >= 7 and word.isalpha())
    made: dict[str, None] = {}
    for _ in range(50 * count if long else 0):
        start, end = rng.choice(long), rng.choice(long)
        joint = end.find(start[3], 2, -3)
        if joint > 0 and (decoy := start[:3] + end[joint:]) not in source.frequency:
            made[decoy] = None
    return list(made)[:count]


def _scale(raw: Floats) -> tuple[Floats, Floats]:
    deviation = raw.std(axis=0)
    return raw.mean(axis=0), np.where(deviation > 1e-9, deviation, 1)


def _standardised(raw: Floats, mean: Floats, deviation: Floats) -> Floats:
    return np.column_stack([np.ones(len(raw)), (raw - mean) / deviation])
